import { Emitter } from '../protocol/emitter';
import type { ShellPhase } from '../protocol/link';
import type { Position, Screen } from '../screen/screen';

const MARK_OSC = 7770;
const COMMANDS_KEPT = 64;
/** How long a shell gets to come back from a Ctrl-C, which its program may also ignore. */
const INTERRUPT_MS = 1000;
/** How long it gets to take up a line that was typed ahead, which the last command may also have read. */
const TYPED_AHEAD_MS = 250;

export interface Command {
  start?: Position;
  end?: Position;
  /** Null if the line ran nothing, or ended under a shield. */
  exitCode: number | null;
  /** Submitted by another terminal, and not reported by any wait or run yet. */
  unreported: boolean;
}

/** Follows a shell through the marks of its integration script. Marks without the nonce are only printed text. */
export class ShellTracker {
  /** How many commands have ended. */
  count = 0;
  current?: Command;
  /** Where the cursor stood when the prompt had been drawn. */
  promptEnd?: Position;
  shielded = false;

  private marked: ShellPhase;
  /** Runs while the marks may be behind what has been typed. */
  private doubt?: NodeJS.Timeout;
  private typedAhead = false;
  private readonly ended: Command[] = [];
  private readonly commandEnded = new Emitter();
  readonly onDidEndCommand = this.commandEnded.event;

  constructor(
    private readonly screen: Screen,
    readonly nonce: string | undefined,
    public cwd: string,
    private readonly doubtPassed: () => void,
  ) {
    this.marked = nonce ? 'starting' : 'none';
    screen.emulator.terminal.parser.registerOscHandler(MARK_OSC, (body) => {
      const [given, mark, value] = body.split(';');
      if (given === nonce) this.take(mark, value);
      return true;
    });
  }

  get phase(): ShellPhase {
    return this.doubt ? 'prompting' : this.marked;
  }

  /** Something other than an integrated shell's line editor may have the terminal. */
  get programRuns(): boolean {
    return this.marked === 'running' || this.marked === 'none' || this.marked === 'starting';
  }

  /** What is typed before the shell has dealt with a Ctrl-C would be thrown away with the old line. */
  interrupted(): void {
    const takenAsKey = this.programRuns && this.screen.emulator.terminal.modes.bracketedPasteMode;
    if (this.marked !== 'none' && this.marked !== 'starting' && !takenAsKey) this.doubtFor(INTERRUPT_MS);
  }

  /** The shell counts as busy from another terminal's Enter, so that no wait or run slips in before it says so. */
  entered({ byPerson }: { byPerson: boolean }): void {
    if (this.marked !== 'ready' && this.marked !== 'incomplete') this.typedAhead = true;
    else if (!byPerson) {
      this.begin().unreported = true;
      this.marked = 'submitted';
    }
  }

  /** The first command to end after `count` had, or the oldest still known. */
  after(count: number): { command: Command; count: number } | undefined {
    const firstKept = this.count - this.ended.length;
    const index = Math.max(0, count - firstKept);
    const command = this.ended[index];
    return command && { command, count: firstKept + index + 1 };
  }

  /** Where in some output a command is marked as ended by a signal, or -1. */
  indexOfKill(output: string): number {
    return this.nonce ? output.search(`\x1b\\]${MARK_OSC};${this.nonce};end;1(?:29|[3-5]\\d)\x07`) : -1;
  }

  reported(): void {
    for (const command of this.ended) command.unreported = false;
  }

  /** How many commands had ended before the output reached this line. */
  countBefore(line: number): number {
    return this.count - this.ended.filter(({ end }) => end && end.line >= line).length;
  }

  /** A command that ends the shell has the shell's own code. */
  exited(exitCode: number): void {
    this.doubtFor(undefined);
    if (!this.current) return;
    Object.assign(this.current, { exitCode, end: this.screen.position() });
    this.finish();
  }

  private take(mark: string | undefined, value: string | undefined): void {
    if (mark === 'start') {
      if (this.marked === 'ready') this.doubtFor(undefined);
      this.begin().start ??= this.screen.position();
    } else if (mark === 'end' && this.marked !== 'starting') {
      this.end(value);
    } else if (
      mark === 'ready' &&
      (this.marked === 'prompting' || this.marked === 'starting' || this.marked === 'incomplete')
    ) {
      // In any other phase, this is a prompt being redrawn.
      this.finish();
      this.promptEnd = this.screen.position();
      this.marked = 'ready';
      if (this.typedAhead) this.doubtFor(TYPED_AHEAD_MS);
    } else if (mark === 'incomplete') {
      this.marked = 'incomplete';
    } else if (mark === 'cwd' && value) {
      this.cwd = Buffer.from(unescape(value), 'latin1').toString();
    }
  }

  private doubtFor(ms: number | undefined): void {
    clearTimeout(this.doubt);
    this.doubt = undefined;
    if (ms === undefined) return;
    this.doubt = setTimeout(() => {
      this.doubt = undefined;
      this.typedAhead &&= this.marked !== 'ready';
      this.doubtPassed();
    }, ms);
  }

  private begin(): Command {
    this.marked = 'running';
    return (this.current ??= { exitCode: null, unreported: false });
  }

  private end(code: string | undefined): void {
    this.doubtFor(undefined);
    // A shell reports a syntax error without a start.
    if (code && !this.current) this.begin();
    if (this.current) {
      if (code && /^-?\d+$/.test(code)) this.current.exitCode = this.shielded ? null : Number(code);
      if (this.promptEnd) this.current.start ??= { line: this.promptEnd.line + 1, offset: 0 };
      this.current.end = this.screen.position();
    }
    this.marked = 'prompting';
    this.commandEnded.fire();
  }

  private finish(): void {
    if (!this.current?.end) return;
    if (this.ended.push(this.current) > COMMANDS_KEPT) this.ended.shift();
    this.count++;
    this.current = undefined;
  }
}
