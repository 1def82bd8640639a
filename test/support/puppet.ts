import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';

const PUPPET = path.resolve('test/fixtures/puppet.cjs');

/** A socket for one puppet, and its controls once it has connected. */
export function awaitPuppet(address) {
  const server = net.createServer().listen(address).unref();
  return once(server, 'connection').then(([socket]) => {
    server.close();
    socket.unref().on('error', () => {});
    const waiting = [];
    const puppet = {
      keys: [],
      submitted: [],
      /** Resolves once it has drawn the change, and so has also reported all earlier input. */
      set(change = {}) {
        socket.write(`${JSON.stringify(change)}\n`);
        return change.exit ? once(socket, 'close') : new Promise((resolve) => waiting.push(resolve));
      },
    };
    const lines = readline.createInterface({ input: socket }).on('error', () => {});
    lines.on('line', (line) => {
      const { key, submitted, drawn } = JSON.parse(line);
      if (drawn) waiting.shift()();
      else if (key) puppet.keys.push(key);
      else puppet.submitted.push(submitted);
    });
    return puppet;
  });
}

/** Installs the puppet as `claude` in `folder`. Each start of it connects to `address`. */
export function installPuppet(folder, address) {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, 'claude'), `#!/bin/sh\nexec '${process.execPath}' '${PUPPET}' '${address}'\n`, {
    mode: 0o755,
  });
}

/** A supervisor, and a watched shell in which the puppet is recognised by its screen alone. */
export async function withPuppet(rig, first = {}) {
  const address = path.join(rig.sandbox.root, 'puppet.sock');
  const connected = awaitPuppet(address);
  const [boss, terminal] = [await rig.caller(), await rig.open({ mark: 'watched', size: { cols: 80, rows: 30 } })];
  const { id } = terminal;
  await boss.call('terminal_send', { id, text: `'${process.execPath}' '${PUPPET}' '${address}'` });
  const puppet = await connected;
  await puppet.set(first);
  await rig.until(() => terminal.sensed?.cli === 'claude', 'the puppet to be recognised');
  return {
    ...{ rig, boss, terminal, id, puppet },
    send: (text, more = {}) => boss.call('terminal_send', { id, text, ...more }),
    refusal: (text, more = {}) => boss.reason('terminal_send', { id, text, ...more }),
    keyRefusal: (keys, more = {}) => boss.reason('terminal_key', { id, keys, ...more }),
    turn: () => boss.call('terminal_turn', { id }),
    settled: (more = {}) => boss.call('terminal_wait', { ids: [id], until: 'settled', ...more }),
    async becomes(state, change) {
      await puppet.set(change);
      await rig.until(() => terminal.state === state, state);
    },
  };
}
