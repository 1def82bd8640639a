import type { Standing } from '../marks/marks';
import type { PtyStatus, ShellPhase } from '../protocol/link';

export type State = 'idle' | 'working' | 'blocked' | 'error' | 'exited' | 'unknown';

/** What is stored of a terminal, beside its transcript. */
export interface TerminalRecord extends Standing {
  name: string;
  /** `person` or a terminal's id. */
  openedBy: string;
  openedAt: string;
  /** The name of what it was started with, such as `bash`. */
  program: string;
  /** Whether it runs the person's default shell, and not a command. */
  defaultShell: boolean;
  /** The unmarked terminals that the person has let this watched one type into. */
  mayTypeInto: string[];
  /** Null once revoked. */
  tokenSha256: string | null;
}

const STATE_OF: Record<ShellPhase, State> = {
  none: 'unknown',
  starting: 'unknown',
  ready: 'idle',
  submitted: 'working',
  running: 'working',
  prompting: 'working',
  incomplete: 'blocked',
};

export class Terminal {
  closed: boolean;
  /** Somebody has asked to close it, so its exit is no news. */
  closing = false;

  constructor(
    public record: TerminalRecord,
    /** Missing for one that was closed before this host began. */
    public status?: PtyStatus,
  ) {
    this.closed = !status;
  }

  get id(): string {
    return this.record.id;
  }

  get running(): boolean {
    return !this.closed && !this.status?.exit;
  }

  get state(): State {
    return this.status && !this.status.exit ? STATE_OF[this.status.phase] : 'exited';
  }

  /** As it is named in a message. */
  get label(): string {
    return `${this.record.name} (${this.id})`;
  }
}
