import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Terminal } from '@xterm/headless';
import * as pty from 'node-pty';
import { withShellIntegration } from '../../src/terminals/shellIntegration';
import { createSandbox } from './sandbox';

const SCRIPTS = path.resolve('media/shell');
const WAIT_MS = 20_000;

/** `TERMWARD_TEST_SHELLS` names a folder to look in first, to try other versions. */
export function findShell(name, env) {
  return [process.env.TERMWARD_TEST_SHELLS, ...env.PATH.split(path.delimiter)]
    .filter(Boolean)
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file));
}

/** Gives each test of a suite (or with `shared` the whole suite) a sandbox in which to start the shell. */
export function useShell(name, { shared = false } = {}) {
  const [setUp, tearDown] = shared ? [before, after] : [beforeEach, afterEach];
  let program, shell;
  const context = {
    sandbox: undefined,
    async start({ args = [], files = {}, env = {}, ...options } = {}) {
      for (const [file, text] of Object.entries(files)) {
        fs.mkdirSync(path.dirname(path.join(context.sandbox.home, file)), { recursive: true });
        fs.writeFileSync(path.join(context.sandbox.home, file), `${text}\n`);
      }
      // Or fish would start a detached job that reads every man page into the sandbox.
      for (const folder of ['.local/share', '.cache']) {
        fs.mkdirSync(path.join(context.sandbox.home, folder, 'fish/generated_completions'), { recursive: true });
      }
      shell = new MarkedShell(context.sandbox, [program, ...args], env, options);
      await shell.ready();
      return shell;
    },
    /** A bash before 5.1, which has no array of prompt hooks. */
    oldBash: () => name === 'bash' && /version ([34]\.|5\.0)/.test(execFileSync(program, ['--version'])),
  };

  setUp(function () {
    context.sandbox = createSandbox();
    program = findShell(name, context.sandbox.env);
    if (program && process.platform !== 'win32') return;
    if (process.env.CI && process.platform !== 'win32') throw new Error(`${name} is not installed.`);
    console.log(
      `    Skipped: ${process.platform === 'win32' ? 'these need POSIX tools' : `${name} is not installed`}.`,
    );
    this.skip();
  });
  tearDown(async () => {
    await shell?.dispose();
    shell = undefined;
    context.sandbox.dispose();
  });
  return context;
}

/** An integrated shell in a real pty, with an emulator that answers its queries and collects its marks. */
export class MarkedShell {
  nonce = randomBytes(16).toString('hex');
  /** All that the shell wrote. */
  raw = '';
  /** Each true mark, with whether bracketed paste was on at that moment. */
  marks = [];
  /** The bodies of the OSC 633 sequences. */
  viewer = [];
  #events = new EventEmitter();
  #terminal = new Terminal({ cols: 200, rows: 50, allowProposedApi: true });
  #pty;
  #exited;
  #clearLineKey;

  constructor(sandbox, argv, env = {}, options = {}) {
    const scriptsDir = path.join(sandbox.root, `l'été $des scripts`);
    fs.cpSync(SCRIPTS, scriptsDir, { recursive: true });
    const launch = withShellIntegration(
      { argv, env: { ...sandbox.env, ...env } },
      { scriptsDir, nonce: this.nonce, ...options },
    );
    this.#clearLineKey = launch.clearLineKey ?? '';
    const { parser } = this.#terminal;
    parser.registerOscHandler(633, (body) => Boolean(this.viewer.push(body)));
    parser.registerOscHandler(7770, (body) => {
      if (!body.startsWith(`${this.nonce};`)) return true;
      this.marks.push({ text: body.slice(this.nonce.length + 1), paste: this.#terminal.modes.bracketedPasteMode });
      return true;
    });
    this.#pty = pty.spawn(launch.argv[0], launch.argv.slice(1), {
      name: 'xterm-256color',
      cols: this.#terminal.cols,
      rows: this.#terminal.rows,
      cwd: sandbox.workspace,
      env: launch.env,
    });
    this.#exited = new Promise((resolve) => this.#pty.onExit(resolve));
    this.#terminal.onData((reply) => this.#pty.write(reply));
    this.#pty.onData((data) =>
      this.#terminal.write(data, () => {
        this.raw += data;
        this.#events.emit('parsed');
      }),
    );
  }

  /** The text in front of the cursor. */
  get line() {
    const buffer = this.#terminal.buffer.active;
    return buffer.getLine(buffer.baseY + buffer.cursorY).translateToString(false, 0, buffer.cursorX);
  }

  async waitFor(check, what) {
    const signal = AbortSignal.timeout(WAIT_MS);
    while (!check()) {
      await once(this.#events, 'parsed', { signal }).catch(() => {
        throw new Error(`Gave up waiting for ${what} after ${JSON.stringify(this.raw.slice(-700))}`);
      });
    }
  }

  /** Types `keys`, and waits until the marks that follow, joined by spaces, match `pattern`. */
  async type(keys, pattern = /\bend\b.* ready/) {
    const from = { marks: this.marks.length, raw: this.raw.length, viewer: this.viewer.length };
    const marks = () => this.marks.slice(from.marks).map((mark) => mark.text);
    this.#pty.write(keys);
    await this.waitFor(() => pattern.test(marks().join(' ')), pattern);
    const raw = this.raw.slice(from.raw);
    const output = new RegExp(`${this.nonce};start\x07(.*)\x1b]7770;${this.nonce};end`, 's').exec(raw)?.[1];
    return {
      raw,
      marks: marks(),
      /** The `start` and `end` marks alone. */
      edges: marks().filter((mark) => /^(start|end)/.test(mark)),
      viewer: this.viewer.slice(from.viewer),
      output: output === undefined ? undefined : plain(output),
    };
  }

  ready() {
    return this.waitFor(() => this.marks.some((mark) => mark.text === 'ready'), 'the first prompt');
  }

  /** Enters a command as the keeper does: as a paste where the shell takes one. */
  run(command, pattern) {
    const { paste } = this.marks.findLast((mark) => mark.text === 'ready');
    return this.type(`${this.#clearLineKey}${paste ? `\x1b[200~${command}\x1b[201~` : command}\r`, pattern);
  }

  async exit(command = 'exit') {
    this.#pty.write(`${command}\r`);
    await this.#exited;
  }

  async dispose() {
    this.#pty.kill('SIGKILL');
    await this.#exited;
    this.#terminal.dispose();
  }
}

function plain(text) {
  return text.replace(/\x1b\].*?(\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]|\r/gs, '');
}
