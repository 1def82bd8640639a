import { Emitter } from '../protocol/emitter';
import { LIMITS } from '../protocol/limits';
import type { Exit, Launch, PtyDetail, PtyStatus, Typing } from '../protocol/link';
import { Refusal } from '../protocol/refusal';
import { fitBytes } from '../protocol/text';
import { placeAfter } from '../screen/excerpt';
import type { HistoryBudget } from '../screen/history';
import { Screen } from '../screen/screen';
import { Snapshots } from '../screen/snapshots';
import { type Cursor, Cursors } from './cursors';
import { type Keystrokes, keystrokesIn } from './keystrokes';
import { Pty } from './pty';
import { Recorder, type RecorderOptions } from './recorder';
import { ShellTracker } from './shellTracker';
import { ViewerFeed } from './viewerFeed';

/** Below the shortest limit that a kernel puts on a line (1,024 bytes on macOS). */
const KERNEL_LINE_BYTES = 1000;
/** How long a shell gets to come back from another terminal's Ctrl-C, which its program may also ignore. */
const INTERRUPT_MS = 1000;
const END_OF_FILE = '\x04';

export interface SessionOptions extends Omit<RecorderOptions, 'screen'> {
  budget: HistoryBudget;
  announce(status: PtyStatus): void;
}

const clamp = (value: number, most: number): number => Math.max(2, Math.min(Math.floor(value) || 0, most));

/** One terminal in the keeper: its program, its screen, and who has typed into it. */
export class Session {
  readonly screen: Screen;
  readonly shell: ShellTracker;
  readonly viewer: ViewerFeed;
  readonly recorder: Recorder;
  readonly cursors = new Cursors();
  exit: Exit | null = null;
  /** The last output, or input that has yet to cause some. */
  activeAt = performance.now();

  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;

  private readonly id: string;
  private readonly pty: Pty;
  private readonly clearLineKey?: string;
  /** fish switches bracketed paste off for a moment at each key binding. */
  private pastesAtPrompt = false;
  private readonly person = { inputs: 0, at: 0, draft: false, draftOutsideProgram: false };
  private unsent?: { by: string; atPrompt: boolean };
  private replies = '';
  private announced = '';
  private ending = false;

  constructor(
    launch: Launch,
    private readonly options: SessionOptions,
  ) {
    const size = { cols: clamp(launch.cols, LIMITS.columns), rows: clamp(launch.rows, LIMITS.rows) };
    this.id = launch.id;
    this.clearLineKey = launch.clearLineKey;
    this.screen = new Screen({ ...options, ...size, scrollback: clamp(launch.scrollback, LIMITS.scrollbackRows) });
    this.shell = new ShellTracker(this.screen, launch.nonce, launch.cwd);
    this.viewer = new ViewerFeed(new Snapshots(this.screen.emulator));
    this.recorder = new Recorder({ ...options, screen: this.screen });
    const { terminal } = this.screen.emulator;
    terminal.onData((reply) => (this.replies += reply));
    terminal.buffer.onBufferChange(({ type }) => {
      // The keys that a full-screen program took, such as the q that ends a pager, are not in the shell's line.
      if (type === 'alternate') this.person.draftOutsideProgram = this.person.draft;
      else this.person.draft &&= this.person.draftOutsideProgram;
    });
    this.pty = new Pty({ ...launch, ...size }, { data: (text) => this.print(text), exit: (code) => this.exited(code) });
  }

  get status(): PtyStatus {
    const { id, exit, shell } = this;
    const { cwd, phase, nonce } = shell;
    return { id, pid: this.pty.pid, cwd, phase, draft: this.person.draft, unsentBy: this.unsentBy(), exit, nonce };
  }

  get detail(): PtyDetail {
    const { modes } = this.screen.emulator.terminal;
    const now = performance.now();
    return {
      ...this.status,
      quietMs: Math.floor(now - this.activeAt),
      sincePersonMs: this.person.inputs ? now - this.person.at : null,
      personInputs: this.person.inputs,
      bracketedPaste: modes.bracketedPasteMode || this.pastesAtPrompt,
      clearLineKey: this.clearLineKey,
      applicationCursor: modes.applicationCursorKeysMode,
    };
  }

  now(): Cursor {
    return { ...placeAfter(this.screen.live()), commands: this.shell.count };
  }

  setShielded(shielded: boolean): void {
    this.screen.setShielded(shielded);
    if (shielded === this.recorder.shielded) return;
    this.recorder.shielded = shielded;
    this.recorder.saveSoon();
  }

  resize(cols: number, rows: number): void {
    const size = { cols: clamp(cols, LIMITS.columns), rows: clamp(rows, LIMITS.rows) };
    const { terminal } = this.screen.emulator;
    if (size.cols === terminal.cols && size.rows === terminal.rows) return;
    this.screen.resize(size);
    this.pty.resize(size.cols, size.rows);
  }

  /** From the tab: the person's keys, and the tab's own reports. */
  input(input: string): void {
    const data = this.viewer.takeAcknowledgements(input);
    const keys = keystrokesIn(data);
    if (keys.typed) {
      this.person.inputs++;
      this.person.at = performance.now();
      this.person.draft = keys.leavesText ?? this.person.draft;
    }
    this.write(data, keys);
  }

  /** From another terminal. Returns the cursor just before it, or null if things are no longer as expected. */
  async type(typing: Typing): Promise<string | null> {
    const { from, expect } = typing;
    const long = !expect.bracketedPaste && Buffer.byteLength(typing.data) > KERNEL_LINE_BYTES;
    const data = long && (await this.pty.readsByLine()) ? inKernelLines(typing.data) : typing.data;

    const { personInputs, phase, bracketedPaste, exit } = this.detail;
    if (exit || personInputs !== expect.personInputs) return null;
    if (phase !== expect.phase || bracketedPaste !== expect.bracketedPaste) return null;
    const keys = keystrokesIn(data);
    if (!keys.interrupted && this.pty.unreadBytes > LIMITS.unreadInputBytes) {
      throw new Refusal('Busy', `${this.id} is not reading its input. Wait, or interrupt it with ctrl+c.`);
    }
    const cursor = this.cursors.format(this.now());
    this.recorder.sent(typing);
    if (keys.leavesText) this.unsent = { by: from, atPrompt: phase === 'ready' };
    this.write(data, keys, from);
    return cursor;
  }

  end(): void {
    this.ending = true;
    this.pty.end();
  }

  dispose(): void {
    this.viewer.detach();
    this.screen.dispose();
  }

  private write(data: string, keys: Keystrokes, from?: string): void {
    if (keys.interrupted) {
      this.pty.dropUnread();
      this.viewer.catchUp();
      if (from) this.shell.interrupted(INTERRUPT_MS, () => this.announce());
    }
    if (keys.entered) {
      if (from) this.shell.submitted();
      this.recorder.entered();
    }
    if (keys.leavesText === false) this.unsent = undefined;
    if (keys.typed) this.activeAt = performance.now();
    this.pty.write(data);
    this.announce();
  }

  private print(text: string): void {
    this.activeAt = performance.now();
    this.screen.write(text);
    this.pastesAtPrompt = this.shell.phase === 'ready' && this.detail.bracketedPaste;
    this.viewer.push(text, this.screen.emulator.atRest);
    const { replies } = this;
    this.replies = '';
    // A program that asks without reading the answers must not fill the memory with them.
    if (replies && this.pty.unreadBytes < LIMITS.sendBytes * 2) this.viewer.inTurn(() => this.pty.write(replies));
    this.recorder.printed(Date.now());
    this.announce();
  }

  private exited(code: number): void {
    this.exit = { code, at: Date.now() };
    this.shell.exited(code);
    this.viewer.finish();
    this.recorder.finish(this.ending ? 'closed' : `exited with code ${code}`);
    this.announce();
  }

  /** Keys sent while a command ran are in the line only if the shell has shown them after its prompt. */
  private unsentBy(): string | null {
    const { phase, promptEnd } = this.shell;
    if (!this.unsent || phase !== 'ready') return null;
    const { line, offset } = this.screen.live().cursor;
    return this.unsent.atPrompt || line !== promptEnd?.line || offset !== promptEnd.offset ? this.unsent.by : null;
  }

  private announce(): void {
    const { status } = this;
    const fingerprint = JSON.stringify(status);
    if (fingerprint !== this.announced) this.options.announce(status);
    this.announced = fingerprint;
    this.changed.fire();
  }
}

/** An end-of-file in the middle of a line hands the reader what it has so far, and is not itself delivered. */
function inKernelLines(data: string): string {
  const pieces: string[] = [];
  const text = data.replace(/\r$/, '');
  for (let start = 0; start < text.length; start += pieces.at(-1)?.length ?? 0) {
    pieces.push(fitBytes(text.slice(start, start + KERNEL_LINE_BYTES), KERNEL_LINE_BYTES));
  }
  // At the start of a line it would be a real end of file.
  const joined = pieces.reduce((all, piece) => all + (/[\r\n]$/.test(all.slice(-1)) ? '' : END_OF_FILE) + piece);
  return joined + data.slice(text.length);
}
