import { EventEmitter, once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { spawn } from 'node-pty';
import { Emulator } from '../src/screen/emulator';
import { Frames } from '../src/screen/frames';

export const KEYS = { enter: '\r', esc: '\x1b', up: '\x1b[A', down: '\x1b[B', right: '\x1b[C', left: '\x1b[D' };

const SHOW_MS = 30_000;
const QUIET_MS = 400;
/** A spinner never goes quiet. This is long enough for all of its frames. */
const ANIMATION_MS = 1800;

const squeezed = (text) => text.replace(/[\s│┃]/g, '');

/** Runs a CLI in a pty and keeps its output as asciicast events. It knows nothing of the readers that it is to test. */
export function startSession({ argv, cols, rows, cwd, env, background, reports }) {
  const emulator = new Emulator({ cols, rows }, 100, { rowLeaving() {}, clearing() {} });
  const frames = new Frames(emulator, (text) => text);
  const pty = spawn(argv[0], argv.slice(1), { name: 'xterm-256color', cols, rows, cwd, env });
  const [events, output, start] = [[], new EventEmitter(), Date.now()];
  const add = (code, data) => events.push([(Date.now() - start) / 1000, code, data]);
  const text = () => frames.take().rows.reduce((all, row) => `${all}${row.text}\n`, '');
  const nextOutput = (ms) => once(output, 'data', { signal: AbortSignal.timeout(ms) }).then(Boolean, () => false);

  emulator.terminal.onData((reply) => (reports || !reply.includes('7501')) && pty.write(reply));
  for (const code of [10, 11]) {
    const colour = (code === 11) === (background === 'light') ? 'ffff/ffff/ffff' : '1e1e/1e1e/1e1e';
    emulator.terminal.parser.registerOscHandler(code, (body) => {
      if (body === '?' && background !== 'nothing') pty.write(`\x1b]${code};rgb:${colour}\x1b\\`);
      return true;
    });
  }
  pty.onData((data) => {
    add('o', data);
    emulator.parse(data);
    output.emit('data');
  });

  const session = {
    events,
    text,
    has: (phrase) => squeezed(text()).includes(squeezed(phrase)),
    async shows(...phrases) {
      const deadline = Date.now() + SHOW_MS;
      while (!phrases.some(session.has)) {
        if (Date.now() > deadline) throw new Error(`The screen never showed "${phrases.join('" or "')}":\n${text()}`);
        await nextOutput(QUIET_MS);
      }
    },
    async settle() {
      const deadline = Date.now() + ANIMATION_MS;
      while ((await nextOutput(QUIET_MS)) && (Date.now() < deadline || frames.midUpdate));
    },
    async press(...keys) {
      for (const key of keys) {
        pty.write(KEYS[key] ?? key);
        await pause(200);
      }
    },
    async erase(count) {
      for (let left = count; left > 0; left--) {
        pty.write('\x7f');
        await pause(60);
      }
    },
    paste: (pasted) => session.press(`\x1b[200~${pasted}\x1b[201~`),
    /** Labels the screen, once it has settled, with what the scene is known to have brought about. */
    async mark(name, expected) {
      await session.settle();
      add('m', JSON.stringify({ name, ...expected }));
    },
    end: () => pty.kill('SIGKILL'),
  };
  return session;
}
