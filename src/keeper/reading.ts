import { until } from '../protocol/emitter';
import { LIMITS } from '../protocol/limits';
import type { CommandOutput, ParamsOf, Reading, ResultOf } from '../protocol/link';
import { fitBytes } from '../protocol/text';
import { Excerpt, type Place } from '../screen/excerpt';
import { type Position, withoutBlankEnd } from '../screen/screen';
import type { Session } from './session';

function readFrom(session: Session, { to, ...place }: Place & { to?: Position }, commands: number): Reading {
  const excerpt = new Excerpt(session.screen, place, LIMITS.replyTextBytes, to);
  const text = fitBytes(excerpt.text, LIMITS.replyTextBytes);
  const truncated = text.length < excerpt.text.length || !excerpt.complete;
  const cursor = session.cursors.format({ ...excerpt.placeAt(text.length), commands, to: truncated ? to : undefined });
  return { text, cursor, truncated, skipped: excerpt.skipped };
}

function placeOfLastLines({ screen }: Session, wanted: number | undefined): Place {
  const { first, lines, returned, alternate } = screen.live();
  if (alternate) {
    // All of the normal screen counts as seen, so that only the program's own is read.
    const unwanted = alternate.slice(0, Math.max(0, alternate.length - (wanted ?? Infinity)));
    return { from: { line: first, offset: 0 }, seen: { first, lines, alternate: unwanted } };
  }
  const line = wanted === undefined ? first - returned : first + withoutBlankEnd(lines).length - wanted;
  return { from: { line: Math.max(0, line), offset: 0 } };
}

export function read(session: Session, { lines, since }: ParamsOf<'read'>): ResultOf<'read'> {
  // A read tells no exit code, so a wait from its cursor still finds the command that `since` would.
  const cursor = since === undefined ? undefined : session.cursors.parse(since);
  const reading = readFrom(
    session,
    cursor ?? placeOfLastLines(session, lines),
    cursor?.commands ?? session.shell.count,
  );
  if (since === undefined && !reading.truncated) reading.text = reading.text.replace(/\n$/, '');
  return { ...reading, alternateScreen: session.screen.emulator.onAlternate };
}

export async function commandOutput(session: Session, since: string, signal: AbortSignal): Promise<CommandOutput> {
  const { shell, screen } = session;
  const before = session.cursors.parse(since);
  const command = () => shell.after(before.commands)?.command ?? shell.current;
  const output = (): Reading => {
    const { start, end } = command() ?? {};
    if (!start) return { text: '', cursor: since, truncated: false, skipped: 0 };
    return readFrom(session, { from: start, to: end }, before.commands);
  };

  // The start of a flood is taken while the history still has it.
  let head: Reading | undefined;
  const keepHead = screen.onLinesLeft(() => {
    const start = command()?.start;
    if (!head && start && screen.history.charsSince(start.line) > LIMITS.replyTextBytes * 2) head = output();
  });
  const over = () => Boolean(shell.after(before.commands) ?? session.exit) || shell.phase === 'incomplete';
  await until(session.onDidChange, over, signal);
  keepHead.dispose();

  const reading = head?.truncated ? head : output();
  const ended = shell.after(before.commands)?.command;
  if (!ended) return { ...reading, outcome: shell.phase === 'incomplete' ? 'incomplete' : 'running', exitCode: null };
  ended.unreported = false;
  const cursor = reading.truncated
    ? session.cursors.format({ ...session.cursors.parse(reading.cursor), commands: shell.count, to: ended.end })
    : session.cursors.format(session.now());
  return { ...reading, cursor, outcome: 'ended', exitCode: ended.exitCode };
}
