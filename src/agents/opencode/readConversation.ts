import type { Frame } from '../../protocol/frame';
import { waitsOutLimit } from '../reading/errors';
import type { Conversation } from '../reading/readings';
import { block, flat, lastFilled, rowAbove } from '../reading/rows';
import type { Composer } from './readInput';
import { BAR, BAR_COLUMN, inkAt } from './readLayout';

const TEXT_COLUMN = 5;
/** Closes each reply. It gets a time, or "interrupted", when the turn ends. */
const isSignature = (line: string): boolean => line.startsWith('     ▣ ');
const ENDED = / · (interrupted|\d[\d.]{0,8}(ms|s|m|h)( \d{1,2}[sm])?)$/;
const INLINE_TOOL = /^ {5}[$→←⚙✱%◈◇] \S/;
const PROGRESS = /[■⬝]|attempt #|\[⋯\]|esc (again to )?interrupt|\[retrying/;

interface Barred {
  top: number;
  end: number;
  lines: string[];
  /** The bar's colour, if the theme shows it. */
  colour: number | undefined;
  /** The bar has the page's colour, as a tool's does. */
  hidden: boolean;
}

function barredBlocks(frame: Frame, lines: string[]): Barred[] {
  const blocks: Barred[] = [];
  for (const [y, line] of lines.entries()) {
    if (line[BAR_COLUMN] !== BAR) continue;
    const colour = inkAt(frame.rows[y], BAR_COLUMN)?.[1];
    const hidden = colour !== undefined && colour === inkAt(frame.rows[y], 0)?.[2];
    if (blocks.at(-1)?.end !== y) blocks.push({ top: y, end: y, lines: [], colour, hidden });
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

/** What stands before a reply's signature, or before the end of the screen while there is none. */
interface Reply {
  lines: string[];
  blocks: Barred[];
  /** The signature's colour. Prompts, tool output and errors are all barred, and a prompt's bar has this colour. */
  agent: number | undefined;
}

const isTool = ({ hidden, lines }: Barred): boolean => hidden || /^[$#←→] /.test(flat(lines));
const isPrompt = (each: Barred, agent: Reply['agent']): boolean =>
  agent === undefined ? !isTool(each) : each.colour === agent;

function errorIn({ lines, blocks, agent }: Reply): Barred | undefined {
  const [before, last] = [blocks.at(-2), blocks.at(-1)];
  if (!last || last.end <= lastFilled(lines) || isTool(last)) return undefined;
  if (agent !== undefined) return last.colour === agent ? undefined : last;
  // With no colours to go by, an error is a block that follows another with no signature between them.
  return before && !lines.slice(before.end, last.top).some(isSignature) ? last : undefined;
}

function turnOf({ lines, blocks, agent }: Reply): Conversation['turn'] {
  const asked = blocks.findLast((each) => isPrompt(each, agent));
  const start = asked?.end ?? 0;
  const tools = [
    ...blocks.filter((each) => each.top >= start && isTool(each)).map((each) => each.lines.find(Boolean) ?? ''),
    ...lines.slice(start).filter((line) => INLINE_TOOL.test(line)),
  ];
  const words = lines.slice(rowAbove(lines, lines.length, (line) => line[BAR_COLUMN] === BAR || isSignature(line)) + 1);
  const first = words.findIndex((line) => line && !INLINE_TOOL.test(line));
  return {
    prompt: asked && block(asked.lines),
    tools: tools.map((tool) => tool.trim()),
    answer: first < 0 ? undefined : block(words.slice(first)),
  };
}

function readTurn(frame: Frame, screen: string[]): Conversation {
  const signature = rowAbove(screen, screen.length, isSignature);
  const blocks = barredBlocks(frame, screen);
  const agent = inkAt(frame.rows[signature], TEXT_COLUMN)?.[1];
  const newest = blocks.at(-1);
  if (signature < 0 && !newest) return {};
  if (newest && newest.top > signature) {
    // A later prompt may stay unanswered for good, if it was queued when the turn was interrupted.
    const first = signature < 0 && newest.top <= 1 && isPrompt(newest, agent) && newest.end > lastFilled(screen);
    return {
      work: first ? 'a first prompt with no reply yet' : undefined,
      turn: turnOf({ lines: screen, blocks, agent }),
    };
  }
  const reply = { lines: screen.slice(0, signature), blocks, agent };
  const ended = ENDED.test(flat(screen.slice(signature)));
  const error = ended ? undefined : errorIn(reply);
  if (!error) return { ended, turn: turnOf(reply) };
  return { ended: true, failure: flat(error.lines), turn: turnOf({ ...reply, blocks: blocks.slice(0, -1) }) };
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
