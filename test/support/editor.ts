import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { connectAs } from './client';
import { until } from './until';

export const command = (name, ...args) => vscode.commands.executeCommand(`termward.${name}`, ...args);

export const tabNamed = (name) =>
  until(() => vscode.window.terminals.find((tab) => tab.name.includes(`${name} · `)), `a tab for ${name}`);

/** Within a test, for the extension host: terminals and settings, all of which are undone after it. */
export function useEditor() {
  const undo = [];
  afterEach(async () => {
    for (const step of undo.splice(0).reverse()) await step();
  });

  const editor = {
    async open(request = undefined) {
      const { id } = await command('open', request);
      undo.push(() => command('close', id).catch(() => {}));
      return id;
    },
    /** A terminal whose program hands its token over, and a connection that calls with it. */
    async caller(mark = 'supervisor') {
      const file = path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'caller-')), 'env');
      const id = await editor.open({
        mark,
        command: ['sh', '-c', 'echo "$TERMWARD_SOCKET $TERMWARD_TOKEN" > "$0"; exec cat', file],
      });
      const [, socket, token] = await until(() => /^(.+) (\w{64})\n/.exec(fs.readFileSync(file, 'utf8')), 'its token');
      const client = await connectAs(socket, token);
      undo.push(() => client.socket.destroy());
      return Object.assign(client, {
        id,
        output: async (target, line) => (await client.call('terminal_run', { id: target, command: line })).output,
      });
    },
    async set(name, value) {
      const update = (to) => vscode.workspace.getConfiguration().update(name, to, true);
      undo.push(() => update(undefined));
      await update(value);
    },
    later: (step) => undo.push(step),
  };
  return editor;
}
