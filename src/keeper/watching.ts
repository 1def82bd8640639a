import { until, withDeadline } from '../protocol/emitter';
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

type Outcome = Omit<Watched, 'cursor' | 'start'> & { cursor: Cursor };

export async function watch(
  session: Session,
  params: ParamsOf<'watch'>,
  patterns: Patterns,
  signal: AbortSignal,
): Promise<Watched> {
  const start = params.since === undefined ? startOfWait(session) : session.cursors.parse(params.since);
  const outcome = await (params.until === 'match'
    ? match(session, start, params.pattern, patterns, signal)
    : params.until === 'quiet'
      ? quiet(session, start, params.quietMs, signal)
      : command(session, start, signal));
  return { ...outcome, cursor: session.cursors.format(outcome.cursor), start: session.cursors.format(start) };
}

/** A quick command may be over before its sender asks. */
function startOfWait(session: Session): Cursor {
  const { shell } = session;
  const missed = !shell.current && shell.after(shell.count - 1)?.command.unreported;
  return { ...session.now(), commands: shell.count - (missed ? 1 : 0) };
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
    const excerpt = new Excerpt(session.screen, cursor, BATCH_CHARS);
    const found = await patterns.search({ pattern, text: excerpt.text, midLine: excerpt.startsMidLine });
    if (found) {
      const text = shorten(excerpt.text.slice(found.start, found.end), MATCH_CHARS);
      const commands = Math.max(cursor.commands, session.shell.countBefore(excerpt.positionAt(found.start).line));
      return { met: true, match: text, cursor: { ...excerpt.placeAt(found.end), commands } };
    }
    if (excerpt.text.length > OVERLAP_CHARS) {
      // Lines on screen can still change, so only those that have left it are passed for good.
      const line = Math.min(excerpt.positionAt(excerpt.text.length - OVERLAP_CHARS).line, searched.first);
      if (line > cursor.from.line) cursor = { ...cursor, from: { line, offset: 0 } };
    }
    const hasNews = (): boolean => !excerpt.complete || session.screen.live() !== searched;
    await until(session.onDidChange, () => session.exit !== null || hasNews(), signal);
    if (signal.aborted || !hasNews()) return { met: false, cursor };
  }
}

async function quiet(session: Session, cursor: Cursor, quietMs: number, signal: AbortSignal): Promise<Outcome> {
  for (;;) {
    const left = session.activeAt + quietMs - performance.now();
    if (left <= 0 || session.exit) return { met: true, cursor: { ...session.now(), commands: cursor.commands } };
    if (signal.aborted) return { met: false, cursor };
    await withDeadline(left, signal, (pause) => until(session.onDidChange, () => session.exit !== null, pause));
  }
}

async function command(session: Session, cursor: Cursor, signal: AbortSignal): Promise<Outcome> {
  const { shell } = session;
  const isOver = (): boolean => Boolean(shell.after(cursor.commands)) && shell.phase !== 'prompting';
  await until(session.onDidChange, () => isOver() || session.exit !== null, signal);

  const ended = shell.after(cursor.commands);
  if (!ended && !session.exit) return { met: false, cursor };
  const exitCode = ended ? ended.command.exitCode : session.exit?.code;
  return {
    met: true,
    exitCode: exitCode ?? undefined,
    cursor: { ...session.now(), commands: ended?.count ?? shell.count },
  };
}
