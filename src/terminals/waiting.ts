import { setMaxListeners } from 'node:events';
import { until, withDeadline } from '../protocol/emitter';
import type { Condition, Watched } from '../protocol/link';
import { joinCursor, splitCursor } from './cursor';
import type { Terminal } from './terminal';
import type { Terminals } from './terminals';

export type Wait = (Condition | { until: 'exit' } | { until: 'settled' }) & { since?: string; timeoutMs: number };

/** Ends as soon as one target meets the condition. The cursor leaves each of the others where its own wait stood. */
export async function waitForAny(terminals: Terminals, targets: Terminal[], wait: Wait, signal: AbortSignal) {
  const ids = targets.map(({ id }) => id);
  const cursors = splitCursor(wait.since, ids);
  const decided = new AbortController();
  let winner: number | undefined;

  const outcomes = await withDeadline(wait.timeoutMs, signal, (deadline) => {
    deadline.addEventListener('abort', () => decided.abort());
    if (deadline.aborted) decided.abort();
    setMaxListeners(0, decided.signal);
    return Promise.all(
      targets.map(async (terminal, index) => {
        const { outcome, resume } = await waitForOne(terminals, terminal, wait, cursors[index], decided.signal);
        if (outcome.met) {
          winner ??= index;
          decided.abort();
        }
        // A second terminal that met it in the same moment must meet it again in the next wait.
        return { terminal, ...outcome, cursor: outcome.met && winner !== index ? resume : outcome.cursor };
      }),
    );
  });

  const { terminal, met, exitCode, match } = outcomes[winner ?? 0] as (typeof outcomes)[number];
  return {
    met,
    id: terminal.id,
    state: terminal.state,
    exitCode: exitCode ?? terminal.status?.exit?.code,
    match,
    cursor: joinCursor(outcomes.map((outcome) => [outcome.terminal.id, outcome.cursor])),
  };
}

async function waitForOne(
  terminals: Terminals,
  terminal: Terminal,
  wait: Wait,
  since: string | undefined,
  signal: AbortSignal,
): Promise<{ outcome: Watched; resume: string }> {
  const { id } = terminal;
  const now = (): Promise<string> => terminals.link.call('cursor', { id });
  if (wait.until !== 'exit' && wait.until !== 'settled') {
    const [resume, outcome] = await Promise.all([
      since ?? now(),
      terminals.link.call('watch', { ...wait, id, since }, signal),
    ]);
    return { outcome, resume };
  }
  const resume = since ?? (await now());
  const holds = (): boolean =>
    wait.until === 'exit' ? terminal.state === 'exited' : !['working', 'unknown'].includes(terminal.state);
  const met = await until(terminals.onDidChange, holds, signal);
  // A terminal that is being closed has no cursor any more.
  return { outcome: { met, cursor: met ? await now().catch(() => resume) : resume }, resume };
}
