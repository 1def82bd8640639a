import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../protocol/emitter';
import type { ParamsOf, Watched } from '../protocol/link';
import { shorten } from '../protocol/text';
import { Excerpt } from '../screen/excerpt';
import type { Cursor } from './cursors';
import type { Patterns } from './patterns';
import type { Session } from './session';

const BATCH_CHARS = 128 * 1024;
/** Searched again with the next batch, so that a match may span two. */
const OVERLAP_CHARS = 4096;
const MATCH_CHARS = 1024;

type Outcome = Omit<Watched, 'cursor'> & { cursor: Cursor };

export async function watch(
  session: Session,
  params: ParamsOf<'watch'>,
  patterns: Patterns,
  signal: AbortSignal,
): Promise<Watched> {
  const since = params.since === undefined ? undefined : session.cursors.parse(params.since);
  const outcome = await (params.until === 'match'
    ? match(session, since ?? session.now(), params.pattern, patterns, signal)
    : params.until === 'quiet'
      ? quiet(session, since ?? session.now(), params.quietMs, signal)
      : command(session, since, signal));
  return { ...outcome, cursor: session.cursors.format(outcome.cursor) };
}

async function match(
  session: Session,
  cursor: Cursor,
  pattern: string,
  patterns: Patterns,
  signal: AbortSignal,
): Promise<Outcome> {
  for (;;) {
    const searched = session.screen.live();
    const commands = session.shell.count;
    const excerpt = new Excerpt(session.screen, cursor, BATCH_CHARS);
    const found = await patterns.search({ pattern, text: excerpt.text });
    if (found) {
      const text = shorten(excerpt.text.slice(found.start, found.end), MATCH_CHARS);
      return { met: true, match: text, cursor: { ...excerpt.placeAt(found.end), commands } };
    }
    if (excerpt.text.length > OVERLAP_CHARS) {
      // Lines on screen can still change, so only those that have left it are passed for good.
      const { from, seen } = excerpt.placeAt(excerpt.text.length - OVERLAP_CHARS);
      const line = Math.min(from.line, searched.first);
      if (line > cursor.from.line) cursor = { ...cursor, seen, from: { line, offset: 0 } };
    }
    const hasNews = (): boolean => !excerpt.complete || session.screen.live() !== searched;
    await until(session.onDidChange, () => session.exit !== null || hasNews(), signal);
    if (signal.aborted || !hasNews()) return { met: false, cursor };
  }
}

async function quiet(session: Session, cursor: Cursor, quietMs: number, signal: AbortSignal): Promise<Outcome> {
  for (;;) {
    const left = session.activeAt + quietMs - performance.now();
    if (left <= 0) return { met: true, cursor: session.now() };
    if (signal.aborted) return { met: false, cursor };
    await delay(left, undefined, { signal }).catch(() => undefined);
  }
}

async function command(session: Session, since: Cursor | undefined, signal: AbortSignal): Promise<Outcome> {
  const { shell } = session;
  // A quick command may be over before its sender asks.
  const missed = !shell.current && shell.after(shell.count - 1)?.command.unreported;
  const cursor = since ?? { ...session.now(), commands: shell.count - (missed ? 1 : 0) };
  await until(session.onDidChange, () => Boolean(shell.after(cursor.commands) ?? session.exit), signal);

  const ended = shell.after(cursor.commands);
  if (!ended)
    return session.exit ? { met: true, exitCode: session.exit.code, cursor: session.now() } : { met: false, cursor };
  ended.command.unreported = false;
  return {
    met: true,
    exitCode: ended.command.exitCode ?? undefined,
    cursor: { ...session.now(), commands: ended.count },
  };
}
