import { entriesOf, headOf, isAside, paragraphOf, textOf, type Entry } from '../reading/entries';
import type { Conversation } from '../reading/readings';
import { block, flat } from '../reading/rows';

const TURN_END = /^ {2}Worked for [<\d]/;
const TOOL = /^ {2,6}▸ /;

const isStatus = (entry: Entry): boolean =>
  /^[•◦]$/.test(entry.mark) && /\(\d[\dhms ]{1,12}• (esc|\S*…)/.test(headOf(entry));

export function readConversation(lines: string[], cols: number): Conversation {
  const entries = entriesOf(lines.map((line) => (isAside(line, cols) ? '' : line)));
  const start = entries.findLastIndex(({ mark }) => mark === '›');
  const [asked, last] = [entries[start], entries.at(-1)];
  const replies = entries.slice(start + 1);
  const finished = TURN_END.test(last?.lines.findLast(Boolean) ?? '');
  const stopped = last?.mark === '■' ? flat(paragraphOf(last)) : undefined;
  const said = replies.findLast((entry) => (entry.mark === '•' || (!entry.mark && finished)) && !isStatus(entry));
  const rows = entries.slice(Math.max(0, start)).flatMap((entry) => entry.lines);
  return {
    work: !finished && !stopped && replies.some(isStatus) ? 'a status line with a timer' : undefined,
    failure: stopped && !/^Conversation interrupted/.test(stopped) ? stopped : undefined,
    ended: finished || !!stopped,
    turn: (asked ?? said) && {
      prompt: asked && block(paragraphOf(asked)),
      tools: rows.filter((line) => TOOL.test(line)).map((line) => line.replace(TOOL, '')),
      answer: textOf(said && { ...said, lines: said.lines.filter((line) => !TURN_END.test(line) && !TOOL.test(line)) }),
    },
  };
}
