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
  const parts = splitCursor(wait.since, ids);
  // While others are still at work, an agent whose turn the caller has had would end every wait at once.
  const allHad = targets.every(({ sensed }, index) => sensed?.settling && sensed.settling === parts[index]?.settling);
  const decided = new AbortController();
  let winner: Terminal | undefined;

  const outcomes = await withDeadline(wait.timeoutMs, signal, (deadline) => {
    deadline.addEventListener('abort', () => decided.abort());
    if (deadline.aborted) decided.abort();
    setMaxListeners(0, decided.signal);
    return Promise.all(
      targets.map(async (terminal, index) => {
        const { cursor: since, settling: had } = parts[index] ?? {};
        const outcome = await waitForOne(
          terminals,
          terminal,
          wait,
          { since, had: allHad ? undefined : had },
          decided.signal,
        );
        if (outcome.met) {
          winner ??= terminal;
          decided.abort();
        }
        // A second terminal that met it in the same moment must meet it again in the next wait.
        const cursor = outcome.met && winner !== terminal ? outcome.start : outcome.cursor;
        const settling = winner === terminal && wait.until === 'settled' ? terminal.sensed?.settling : had;
        return { terminal, ...outcome, cursor, settling };
      }),
    );
  });

  const { terminal, exitCode, match } = outcomes[winner ? targets.indexOf(winner) : 0] as (typeof outcomes)[0];
  if (winner && wait.until === 'command') terminals.link.tell('reported', { id: terminal.id });
  return {
    terminal,
    met: winner !== undefined,
    exitCode: exitCode ?? terminal.status?.exit?.code,
    match,
    cursor: joinCursor(outcomes.map((outcome) => [outcome.terminal.id, outcome.cursor, outcome.settling])),
  };
}

async function waitForOne(
  terminals: Terminals,
  terminal: Terminal,
  wait: Wait,
  { since, had }: { since?: string; had?: string },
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
    : settled(terminals, terminal, { quietMs: wait.quietMs, had }, signal));
  // A terminal that is being closed has no cursor any more.
  return { met, start, cursor: met ? await now().catch(() => start) : start };
}

/** Of a program whose state is unknown, all that can be told is that it has gone quiet. */
async function settled(
  terminals: Terminals,
  terminal: Terminal,
  { quietMs, had }: { quietMs: number; had?: string },
  signal: AbortSignal,
): Promise<boolean> {
  const isNews = (): boolean => terminal.settled && (had === undefined || terminal.sensed?.settling !== had);
  const isOpaque = (): boolean => terminal.state === 'unknown' && !terminal.starting;
  while (await until(terminals.onDidChange, () => isNews() || isOpaque(), signal)) {
    if (isNews()) return true;
    const known = new AbortController();
    void until(terminals.onDidChange, () => !isOpaque(), signal).then(() => known.abort());
    const { met } = await terminals.link.call('watch', { id: terminal.id, until: 'quiet', quietMs }, known.signal);
    if (met && isOpaque()) return true;
    if (signal.aborted) return isNews();
  }
  return false;
}
