import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { tabNamed, useEditor } from '../support/editor';
import { until } from '../support/until';

const PLATFORM = process.platform === 'darwin' ? 'osx' : 'linux';

describe('a terminal to live in', () => {
  const editor = useEditor();
  const workspace = () => vscode.workspace.workspaceFolders[0].uri.fsPath;
  const names = ['termward.termward', 'termward-tests.neighbour', 'vscode.git'];
  before(() => Promise.all(names.map((name) => vscode.extensions.getExtension(name).activate())));

  it("has the person's variables and those of other extensions, and none of an outer agent", async () => {
    await editor.set(`terminal.integrated.env.${PLATFORM}`, { MINE: '${workspaceFolder}/x' });
    const [boss, id] = [await editor.caller(), await editor.open()];
    const variables = '$MINE $NEIGHBOUR_EARLY $NEIGHBOUR_LATE $NEIGHBOUR_BOTH $TERM_PROGRAM $PWD';
    assert.equal(await boss.output(id, `echo ${variables}`), `${workspace()}/x early a:b once vscode ${workspace()}\n`);
    assert.equal(process.env.CLAUDECODE, 'outer');
    assert.equal(await boss.output(id, "env | grep -E '=outer$|^ELECTRON_RUN|^TERMWARD_(WORD|PROBE|NONCE)'"), '');
  });

  it("has git's askpass", async () => {
    const boss = await editor.caller();
    // Git's extension sets it some time after it has started.
    const check = 'test -x "$GIT_ASKPASS" -a -S "$VSCODE_GIT_IPC_HANDLE" && echo ready';
    await until(async () => (await boss.output(await editor.open(), check)) === 'ready\n', 'askpass', 30_000);
  });

  it('runs the default profile, with its arguments, variables and aliases, also once Termward has replaced it', async () => {
    fs.writeFileSync(path.join(os.homedir(), '.zshrc'), 'alias greet="echo zsh $FROM_PROFILE"\n');
    const profile = { path: ['/no/such/zsh', 'zsh'], args: ['-l'], env: { FROM_PROFILE: 'mine' } };
    await editor.set(`terminal.integrated.profiles.${PLATFORM}`, { mine: profile });
    await editor.set(`terminal.integrated.defaultProfile.${PLATFORM}`, 'mine');
    await editor.set('termward.shellProfile', undefined);
    const boss = await editor.caller();
    const greeting = (id) => boss.output(id, '[[ -o login ]] && greet');
    assert.equal(await greeting(await editor.open()), 'zsh mine\n');

    await vscode.commands.executeCommand('termward.makeDefault');
    assert.equal(
      vscode.workspace.getConfiguration('terminal.integrated').get(`defaultProfile.${PLATFORM}`),
      'Termward',
    );
    assert.equal(await greeting(await editor.open()), 'zsh mine\n');
  });

  it("tells VS Code's shell integration each command, its code and the folder", async () => {
    await editor.open({ name: 'integrated' });
    const tab = await tabNamed('integrated');
    await until(() => tab.shellIntegration?.cwd?.fsPath === workspace(), 'shell integration');
    const ended = new Promise((resolve) => {
      const subscription = vscode.window.onDidEndTerminalShellExecution(resolve);
      editor.later(() => subscription.dispose());
    });
    tab.sendText('(exit 3)');
    const { exitCode, execution } = await ended;
    assert.deepEqual([exitCode, execution.commandLine.value], [3, '(exit 3)']);
  });

  it('refuses to start without a credential that is named, and does not repeat a pasted key', async () => {
    await editor.set('termward.terminalCredentials', { API_KEY: 'secret:missing' });
    await assert.rejects(editor.open(), /API_KEY.*No such credential/);
    await editor.set('termward.terminalCredentials', { API_KEY: 'sk-pasted' });
    await assert.rejects(
      editor.open(),
      ({ message }) => /secret:<name>/.test(message) && !message.includes('sk-pasted'),
    );
  });

  it('is pointed to by termward in an ordinary terminal', async () => {
    const file = path.join(workspace(), 'ordinary.txt');
    const ordinary = vscode.window.createTerminal({
      shellPath: '/bin/sh',
      shellArgs: ['-c', `termward list > "$0" 2>&1; echo "code $?" >> "$0"`, file],
    });
    editor.later(() => ordinary.dispose());
    const text = await until(
      () => /code \d/.test(fs.readFileSync(file, 'utf8')) && fs.readFileSync(file, 'utf8'),
      'its answer',
    );
    assert.match(text, /Termward: New Terminal[^]*code 3/);
  });

  it('keeps the window answering through a flood, and stops at Ctrl-C', async () => {
    const [boss, id] = [await editor.caller(), await editor.open({ name: 'flood' })];
    const tab = await tabNamed('flood');
    const { cursor } = await boss.call('terminal_send', { id, text: 'seq 999999999999' });
    assert.ok(
      (await boss.call('terminal_wait', { ids: [id], until: 'match', pattern: '^\\d{7}$', since: cursor })).met,
    );
    assert.ok((await vscode.commands.getCommands()).includes('termward.open'));
    tab.sendText('\x03', false);
    assert.equal((await boss.call('terminal_wait', { ids: [id], until: 'command', since: cursor })).exitCode, 130);
  });
});
