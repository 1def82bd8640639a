import { entriesOf, headOf, isAside, paragraphOf, textOf, type Entry } from '../reading/entries';
import { waitsOutLimit } from '../reading/errors';
import type { Conversation } from '../reading/readings';
import { block, flat } from '../reading/rows';

const PROMPT = /^[❯>]$/;
const SPINNER = /^[·✢✳✶✻✽*]$/;
const BULLET = /^[●⏺]$/;
const TURN_END = /^\S+ for \d+[hms]/;
const RESULT = /^ {2}⎿ +/;
const FOLDED_TOOLS = /^ {2}(Ran|Read|Searched|Listed|Called|Edited|Wrote|Fetched) .{0,40}\d/;
const FAILURE =
  /^(API Error|You['’]ve hit your|(Claude )?usage limit reached|Credit balance|Invalid API key|Not logged in)/i;

const isTurnEnd = (entry: Entry): boolean =>
  SPINNER.test(entry.mark) && TURN_END.test(headOf(entry)) && !headOf(entry).includes('…');
const isSpinner = (entry: Entry): boolean =>
  SPINNER.test(entry.mark) && !isTurnEnd(entry) && /…|retrying|attempt \d/i.test(flat(paragraphOf(entry)));
const isTool = (entry: Entry): boolean =>
  BULLET.test(entry.mark) && paragraphOf(entry).some((line) => RESULT.test(line));
const isQueued = (entry: Entry): boolean => entry.lines.some((line) => /^ {2}⎿ +Queued/.test(line));

/** The note under an entry that ends it, such as "Interrupted". */
function closingNote({ lines }: Entry): string {
  const start = lines.findLastIndex((line) => RESULT.test(line));
  const note = paragraphOf({ lines: lines.slice(start) });
  return start < 0 || lines.slice(start + note.length).some(Boolean) ? '' : flat(note).slice(2);
}

function failureOf(last: Entry, before?: Entry): string | undefined {
  // Of a limit's two notices, only the first names the time zone.
  if (last.mark === '∷') return (before && PROMPT.test(before.mark) && failureOf(before)) || flat(paragraphOf(last));
  // Under a tool call the same words are that tool's output.
  return PROMPT.test(last.mark) && FAILURE.test(closingNote(last)) ? closingNote(last) : undefined;
}

function toolsOf(entry: Entry): string[] {
  const folded = entry.lines.filter((line, y) => FOLDED_TOOLS.test(line) && !entry.lines[y - 1] && !entry.lines[y + 1]);
  return [
    ...(isTool(entry) ? [headOf(entry)] : []),
    ...(PROMPT.test(entry.mark) ? folded.map((line) => line.trim()) : []),
  ];
}

function turnOf(entries: Entry[]): Conversation['turn'] {
  const start = entries.findLastIndex((entry) => PROMPT.test(entry.mark) && !isQueued(entry));
  const [asked, replies] = [entries[start], entries.slice(start + 1)];
  if (!asked && !replies.some((entry) => BULLET.test(entry.mark) || isTurnEnd(entry))) return undefined;
  const said = replies.findLast(({ mark }) => !mark || BULLET.test(mark));
  const words = asked?.lines.findIndex((line) => !line || RESULT.test(line)) ?? -1;
  return {
    prompt: asked && block(words < 0 ? asked.lines : asked.lines.slice(0, words)),
    tools: entries.slice(Math.max(0, start)).flatMap(toolsOf),
    answer: said && !isTool(said) ? textOf(said) : undefined,
  };
}

export function readConversation(lines: string[], cols: number): Conversation {
  const entries = entriesOf(lines.map((line) => (isAside(line, cols) ? '' : line)));
  // Messages that wait their turn may stand below the spinner.
  const newest = entries.findLastIndex(({ mark }) => !PROMPT.test(mark));
  const spinner = entries[newest];
  if (spinner && isSpinner(spinner)) {
    const [notice, turn] = [flat(paragraphOf(spinner)), turnOf(entries.slice(0, newest))];
    return /retrying/i.test(notice) && waitsOutLimit(notice) ? { failure: notice, turn } : { work: 'a spinner', turn };
  }
  // Scrolled back, the screen shows some earlier turn.
  if (/Jump to bottom|\d new messages?\b/.test(flat(lines.slice(-3)))) return {};
  const [last, before] = entries.filter((entry) => !isTurnEnd(entry)).reverse();
  return {
    failure: last && failureOf(last, before),
    ended: entries.slice(-1).some((entry) => isTurnEnd(entry) || closingNote(entry).startsWith('Interrupted')),
    turn: turnOf(entries),
  };
}
