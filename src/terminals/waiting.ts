import { setMaxListeners } from 'node:events';
import { until, withDeadline } from '../protocol/emitter';
import type { Condition, Watched } from '../protocol/link';
import { joinCursor, splitCursor } from './cursor';
import type { Terminal } from './terminal';
import type { Terminals } from './terminals';

export type Wait = (Condition | { until: 'exit' | 'settled' }) & { since?: string; quietMs: number; timeoutMs: number };

/** Ends as soon as one target meets the condition. The cursor leaves each of the others where its own wait stood. */
export async function waitForAny(terminals: Terminals, targets: Terminal[], wait: Wait, signal: AbortSignal) {
  const ids = targets.map(({ id }) => id);
  const cursors = splitCursor(wait.since, ids);
  const counted = wait.until === 'settled' && wait.since ? withNews(targets) : targets;
  const decided = new AbortController();
  let winner: Terminal | undefined;

  const outcomes = await withDeadline(wait.timeoutMs, signal, (deadline) => {
    deadline.addEventListener('abort', () => decided.abort());
    if (deadline.aborted) decided.abort();
    setMaxListeners(0, decided.signal);
    return Promise.all(
      targets.map(async (terminal, index) => {
        const outcome = await waitForOne(terminals, terminal, wait, cursors[index], decided.signal);
        if (outcome.met && counted.includes(terminal)) {
          winner ??= terminal;
          decided.abort();
        }
        // A second terminal that met it in the same moment must meet it again in the next wait.
        return { terminal, ...outcome, cursor: outcome.met && winner !== terminal ? outcome.start : outcome.cursor };
      }),
    );
  });

  const { terminal, exitCode, match } = outcomes[
    targets.indexOf(winner ?? (counted[0] as Terminal))
  ] as (typeof outcomes)[0];
  if (winner && wait.until === 'command') terminals.link.tell('reported', { id: terminal.id });
  return {
    terminal,
    met: winner !== undefined,
    exitCode: exitCode ?? terminal.status?.exit?.code,
    match,
    cursor: joinCursor(outcomes.map((outcome) => [outcome.terminal.id, outcome.cursor])),
  };
}

/** While other agents are still at work, one whose turn has been told already would end every wait at once. */
function withNews(targets: Terminal[]): Terminal[] {
  const others = targets.filter(({ sensed }) => !sensed?.told);
  return others.length ? others : targets;
}

async function waitForOne(
  terminals: Terminals,
  terminal: Terminal,
  wait: Wait,
  since: string | undefined,
  signal: AbortSignal,
): Promise<Watched> {
  const { id } = terminal;
  if (wait.until !== 'exit' && wait.until !== 'settled') {
    return terminals.link.call('watch', { ...(wait as Condition), id, since }, signal);
  }
  const now = (): Promise<string> => terminals.link.call('cursor', { id });
  const start = since ?? (await now());
  const met = await (wait.until === 'exit'
    ? until(terminals.onDidChange, () => terminal.state === 'exited', signal)
    : settled(terminals, terminal, wait.quietMs, signal));
  // A terminal that is being closed has no cursor any more.
  return { met, start, cursor: met ? await now().catch(() => start) : start };
}

/** Of a program whose state is unknown, all that can be told is that it has gone quiet. */
async function settled(
  terminals: Terminals,
  terminal: Terminal,
  quietMs: number,
  signal: AbortSignal,
): Promise<boolean> {
  const isOpaque = (): boolean => terminal.state === 'unknown' && !terminal.starting;
  while (await until(terminals.onDidChange, () => terminal.settled || isOpaque(), signal)) {
    if (terminal.settled) return true;
    const known = new AbortController();
    void until(terminals.onDidChange, () => !isOpaque(), signal).then(() => known.abort());
    const { met } = await terminals.link.call('watch', { id: terminal.id, until: 'quiet', quietMs }, known.signal);
    if (met && isOpaque()) return true;
    if (signal.aborted) return terminal.settled;
  }
  return false;
}
