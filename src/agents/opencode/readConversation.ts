import type { Frame } from '../../protocol/frame';
import { waitsOutLimit } from '../reading/errors';
import type { Conversation } from '../reading/readings';
import { block, flat, lastFilled, rowAbove } from '../reading/rows';
import type { Composer } from './readInput';
import { BAR, BAR_COLUMN, inkAt } from './readLayout';

const TEXT_COLUMN = 5;
/** Closes each reply. It gets a time, or "interrupted", when the turn ends. */
const SIGNATURE = '     ▣ ';
const ENDED = / · (interrupted|\d[\d.]{0,8}(ms|s|m|h)( \d{1,2}[sm])?)$/;
const INLINE_TOOL = /^ {5}[$→←⚙✱%◈◇] \S/;
const PROGRESS = /[■⬝]{3}|\[⋯\]|esc (again to )?interrupt|\[retrying/;

interface Barred {
  top: number;
  end: number;
  lines: string[];
  /** The bar's colour, if the theme shows it. */
  colour: number | undefined;
}

function barredBlocks(frame: Frame, lines: string[]): Barred[] {
  const blocks: Barred[] = [];
  for (const [y, line] of lines.entries()) {
    if (line[BAR_COLUMN] !== BAR) continue;
    if (blocks.at(-1)?.end !== y)
      blocks.push({ top: y, end: y, lines: [], colour: inkAt(frame.rows[y], BAR_COLUMN)?.[1] });
    const last = blocks.at(-1) as Barred;
    last.lines.push(line.slice(TEXT_COLUMN));
    last.end = y + 1;
  }
  return blocks;
}

/** A toast lies over the top right corner for some seconds. */
function withoutToast(line: string): string {
  const bar = line.indexOf(BAR, BAR_COLUMN + 1);
  return bar >= 0 && line.endsWith(BAR) && bar < line.length - 1 ? line.slice(0, bar).trimEnd() : line;
}

function readTurn(frame: Frame, lines: string[]): Conversation {
  const signature = rowAbove(lines, lines.length, (line) => line.startsWith(SIGNATURE));
  const blocks = barredBlocks(frame, lines);
  // Prompts, tool output and errors are all barred. A prompt's bar has the colour of its reply's signature.
  const agent = inkAt(frame.rows[signature], TEXT_COLUMN)?.[1];
  const isTool = (each: Barred): boolean => /^[$#←→] /.test(flat(each.lines));
  const isPrompt = (each: Barred): boolean => (agent === undefined ? !isTool(each) : each.colour === agent);
  const newest = blocks.at(-1);
  if (newest && newest.top > signature && (signature < 0 ? !isTool(newest) : isPrompt(newest))) {
    // A later prompt may stay unanswered for good, if it was queued when the turn was interrupted.
    const work = blocks.length === 1 && signature < 0 ? 'a first prompt with no reply yet' : undefined;
    if (lastFilled(lines) < newest.end) return { work, turn: { prompt: block(newest.lines), tools: [] } };
  }
  const closed = signature === lastFilled(lines) || flat(lines.slice(signature)).length < frame.cols * 2;
  const end = signature >= 0 && closed && (newest?.top ?? 0) <= signature ? signature : lines.length;
  const ended = end === signature && ENDED.test(flat(lines.slice(signature, signature + 3).filter(Boolean)));
  const failed =
    !ended &&
    newest?.end === lastFilled(lines, end) + 1 &&
    !isTool(newest) &&
    failedBy(newest, blocks.at(-2), lines, agent);

  const asked = blocks.findLast((each) => each.top < end && isPrompt(each) && !(failed && each === newest));
  const start = asked?.end ?? 0;
  const tools = [
    ...blocks.filter((each) => each.top >= start && isTool(each)).map((each) => each.lines.find(Boolean) ?? ''),
    ...lines.slice(start, end).filter((line) => INLINE_TOOL.test(line)),
  ];
  const said = rowAbove(lines, end, (line) => line[BAR_COLUMN] === BAR || line.startsWith(SIGNATURE)) + 1;
  const words = lines.slice(said, end);
  const answer = block(words.slice(words.findIndex((line) => line && !INLINE_TOOL.test(line)) >>> 0));
  if (signature < 0 && !asked && !failed) return {};
  return {
    ended: ended || failed,
    failure: failed ? flat(newest.lines) : undefined,
    turn: { prompt: asked && block(asked.lines), tools: tools.map((tool) => tool.trim()), answer: answer || undefined },
  };
}

/** With no colours to go by, an error is a block that follows another with no signature between them. */
function failedBy(last: Barred, before: Barred | undefined, lines: string[], agent: number | undefined): boolean {
  if (agent !== undefined) return last.colour !== agent;
  return !!before && !lines.slice(before.end, last.top).some((line) => line.startsWith(SIGNATURE));
}

export function readConversation(frame: Frame, lines: string[], { top, bottom, input }: Composer): Conversation {
  // A list of completions lies over the conversation.
  const conversation = input.completing ? {} : readTurn(frame, lines.slice(0, top).map(withoutToast));
  // A long message overwrites part of the progress bar.
  const footer = flat(lines.slice(bottom + 1));
  if (!PROGRESS.test(footer)) return conversation;
  const notice = flat([footer.replace(/[■⬝]/g, ' ')]);
  return waitsOutLimit(notice) ? { ...conversation, failure: notice } : { ...conversation, work: 'a progress bar' };
}
