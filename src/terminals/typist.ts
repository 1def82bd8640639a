import { until, withDeadline } from '../protocol/emitter';
import { LIMITS } from '../protocol/limits';
import type { PtyDetail, Typing } from '../protocol/link';
import { Refusal } from '../protocol/refusal';
import type { Terminal } from './terminal';
import type { Terminals } from './terminals';

const BETWEEN_PROMPTS_MS = 3000;
const ATTEMPTS = 8;

export interface TypingJob {
  from: string;
  signal: AbortSignal;
  /** Does not wait for a shell that is between prompts. */
  urgent?: boolean;
  /** Says what to write to the terminal as it is now, or refuses. */
  compose(detail: PtyDetail): Pick<Typing, 'data' | 'record'>;
  /** Runs after the guards, in the same tick as the write, and may still refuse. */
  commit(detail: PtyDetail): void;
}

/** The one way in which a terminal types into another: one job at a time, and never across the person. */
export class Typist {
  private readonly lastJob = new WeakMap<Terminal, Promise<unknown>>();

  constructor(private readonly terminals: Terminals) {}

  /** Returns the keeper's cursor from just before the typing. */
  type(terminal: Terminal, job: TypingJob): Promise<string> {
    const result = (this.lastJob.get(terminal) ?? Promise.resolve()).then(() => this.attempt(terminal, job));
    const settled = result.catch(() => undefined);
    this.lastJob.set(terminal, settled);
    return result;
  }

  private async attempt(terminal: Terminal, job: TypingJob): Promise<string> {
    const { id } = terminal;
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      if (!job.urgent) await this.steady(terminal, job.signal);
      const [detail] = await this.terminals.link.call('inspect', { ids: [id] });
      if (!detail || detail.exit) {
        throw new Refusal('Exited', `The program in ${id} has ended. Read what it printed, or open another terminal.`);
      }
      if (!job.urgent && detail.phase !== terminal.status?.phase) continue;
      const typing = job.compose(detail);
      guardPerson(detail);
      job.commit(detail);
      const { personInputs, phase, bracketedPaste } = detail;
      const expect = { personInputs, phase, bracketedPaste };
      const cursor = await this.terminals.link.call('type', { id, from: job.from, ...typing, expect });
      if (cursor) return cursor;
    }
    throw new Refusal('Busy', `${id} kept changing while it was being checked, so nothing was typed. Try again.`);
  }

  /** While a shell starts, takes a line or draws its prompt, it is not yet known who would read the text. */
  private steady(terminal: Terminal, signal: AbortSignal): Promise<boolean> | undefined {
    const phase = () => terminal.status?.phase ?? 'none';
    const isSteady = (): boolean => !terminal.running || !['starting', 'submitted', 'prompting'].includes(phase());
    if (isSteady()) return undefined;
    const startLeft = Date.parse(terminal.record.openedAt) + LIMITS.shellStartMs - Date.now();
    const ms = phase() === 'starting' ? Math.max(0, startLeft) : BETWEEN_PROMPTS_MS;
    return withDeadline(ms, signal, (deadline) => until(this.terminals.onDidChange, isSteady, deadline));
  }
}

function guardPerson({ id, draft, sincePersonMs }: PtyDetail): void {
  if (draft) {
    throw new Refusal('DraftInLine', `The person has unsubmitted text in ${id}. Only their Enter or Ctrl-C clears it.`);
  }
  if (sincePersonMs !== null && sincePersonMs < LIMITS.userPresentMs) {
    throw new Refusal('UserPresent', `The person is typing in ${id}. Try again in a few seconds.`);
  }
}
