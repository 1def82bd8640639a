import { entriesOf, headOf, isAside, paragraphOf, textOf, type Entry } from '../reading/entries';
import type { Conversation } from '../reading/readings';
import { block, flat } from '../reading/rows';

const SPINNER_MARKS = /^[·✢✳✶✻✽*]$/;
const BULLETS = /^[●⏺]$/;
const TURN_END = /^\S+ for \d+[hms]/;
const TOOL_CALL = /^[\w:. -]{1,80}(\(| \(MCP\))/;

const isSpinner = (entry: Entry): boolean =>
  SPINNER_MARKS.test(entry.mark) && /…|retrying/i.test(flat(paragraphOf(entry)));
const isTurnEnd = (entry: Entry): boolean => SPINNER_MARKS.test(entry.mark) && TURN_END.test(headOf(entry));
const isTool = (entry: Entry): boolean =>
  entry.lines.some((line) => line.startsWith('  ⎿')) &&
  (TOOL_CALL.test(headOf(entry)) || !!entry.lines[1]?.startsWith('  ⎿'));

export function readConversation(lines: string[], cols: number): Conversation {
  const entries = entriesOf(lines.map((line) => (isAside(line, cols) ? '' : line)));
  // Messages that wait their turn stand below the spinner.
  const newest = entries.findLastIndex(({ mark }) => mark !== '❯');
  const working = !!entries[newest] && isSpinner(entries[newest]);
  const shown = working ? entries.slice(0, newest) : entries;
  const start = shown.findLastIndex(({ mark }) => mark === '❯');
  const replies = shown.slice(start + 1);
  const last = shown.findLast((entry) => !isTurnEnd(entry));
  const said = replies.filter(({ mark }) => !mark || BULLETS.test(mark));
  const asked = shown[start];
  return {
    work: working ? 'a spinner' : undefined,
    failure: last?.mark === '∷' ? flat(paragraphOf(last)) : undefined,
    ended: replies.slice(-1).some(isTurnEnd) || last?.lines.some((line) => /^ {2}⎿ +Interrupted/.test(line)),
    turn:
      asked || replies.some(isTurnEnd) || said.some(({ mark }) => mark)
        ? {
            prompt: asked && block(paragraphOf(asked)),
            tools: said.filter(isTool).map(headOf),
            answer: textOf(said.slice(-1).find((entry) => !isTool(entry))),
          }
        : undefined,
  };
}
