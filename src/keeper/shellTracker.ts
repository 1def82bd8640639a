import type { ShellPhase } from '../protocol/link';
import type { Position, Screen } from '../screen/screen';

const MARK_OSC = 7770;
const COMMANDS_KEPT = 64;

export interface Command {
  start?: Position;
  end?: Position;
  /** Null if the line ran nothing. */
  exitCode: number | null;
  /** Submitted by another terminal, and not reported by any wait or run yet. */
  unreported: boolean;
}

/** Follows a shell through the marks of its integration script. Marks without the nonce are only printed text. */
export class ShellTracker {
  private marked: ShellPhase;
  private interrupt?: NodeJS.Timeout;
  /** How many commands have ended. */
  count = 0;
  current?: Command;
  /** Where the cursor stood when the prompt had been drawn. */
  promptEnd?: Position;
  private readonly ended: Command[] = [];

  constructor(
    private readonly screen: Screen,
    readonly nonce: string | undefined,
    public cwd: string,
  ) {
    this.marked = nonce ? 'starting' : 'none';
    screen.emulator.terminal.parser.registerOscHandler(MARK_OSC, (body) => {
      const [given, mark, value] = body.split(';');
      if (given === nonce) this.take(mark, value);
      return true;
    });
  }

  get phase(): ShellPhase {
    return this.interrupt ? 'prompting' : this.marked;
  }

  /** What is typed before the shell has dealt with a Ctrl-C would be thrown away with the old line. */
  interrupted(patienceMs: number, gaveUp: () => void): void {
    if (this.marked === 'none' || this.marked === 'starting') return;
    clearTimeout(this.interrupt);
    this.interrupt = setTimeout(() => {
      this.interrupt = undefined;
      gaveUp();
    }, patienceMs);
  }

  /** The shell counts as busy from the Enter, so that no wait or run slips in before it has said so itself. */
  submitted(): void {
    if (this.marked !== 'ready' && this.marked !== 'incomplete') return;
    this.begin().unreported = true;
    this.marked = 'submitted';
  }

  /** The first command to end after `count` had, or the oldest still known. */
  after(count: number): { command: Command; count: number } | undefined {
    const firstKept = this.count - this.ended.length;
    const index = Math.max(0, count - firstKept);
    const command = this.ended[index];
    return command && { command, count: firstKept + index + 1 };
  }

  /** A command that ends the shell has the shell's own code. */
  exited(exitCode: number): void {
    if (!this.current) return;
    Object.assign(this.begin(), { exitCode, end: this.screen.position() });
    this.finish();
  }

  private take(mark: string | undefined, value: string | undefined): void {
    if (mark === 'start') {
      this.begin().start ??= this.screen.position();
    } else if (mark === 'end' && this.marked !== 'starting') {
      this.end(value);
    } else if (mark === 'ready' && this.marked !== 'running' && this.marked !== 'submitted') {
      // In those two, this is the old prompt being redrawn as its line is accepted.
      this.finish();
      if (this.marked !== 'ready') this.promptEnd = this.screen.position();
      this.marked = 'ready';
    } else if (mark === 'incomplete') {
      this.marked = 'incomplete';
    } else if (mark === 'cwd' && value) {
      this.cwd = Buffer.from(unescape(value), 'latin1').toString();
    }
  }

  private begin(): Command {
    this.marked = 'running';
    return (this.current ??= { exitCode: null, unreported: false });
  }

  private end(code: string | undefined): void {
    clearTimeout(this.interrupt);
    this.interrupt = undefined;
    // A shell reports a syntax error without a start.
    if (code && !this.current) this.begin();
    if (this.current) {
      if (code && /^-?\d+$/.test(code)) this.current.exitCode = Number(code);
      if (this.promptEnd) this.current.start ??= { line: this.promptEnd.line + 1, offset: 0 };
      this.current.end = this.screen.position();
    }
    this.marked = 'prompting';
  }

  private finish(): void {
    if (!this.current?.end) return;
    if (this.ended.push(this.current) > COMMANDS_KEPT) this.ended.shift();
    this.count++;
    this.current = undefined;
  }
}
