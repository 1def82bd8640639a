import { entriesOf, headOf, isAside, paragraphOf, textOf, type Entry } from '../reading/entries';
import type { Conversation } from '../reading/readings';
import { block, flat } from '../reading/rows';

/** Below a plain answer, or as the head of a turn's folded tool calls. */
const TURN_END = /^[ ▸▾] Worked for [<\d]/;
const TOOL = /^ {4}▸ /;
const TIP = /^ {2}└ Tip: /;
const TOOL_HEAD = /^(Ran|Running|Edited|Added|Deleted|Called|Calling) /;
const TIMER = /\(\d{1,3}[hms][\dhms ]{0,8}(?:\)$|• |•?…$)/;

const isStatus = (entry: Entry): boolean =>
  /^[•◦]$/.test(entry.mark) && (TIMER.test(headOf(entry)) || /^Reconnecting/.test(headOf(entry)));
const isTool = (entry: Entry): boolean =>
  entry.mark === '•' && TOOL_HEAD.test(headOf(entry)) && /^( {2}[└│]| {4})/.test(entry.lines[1] ?? '');

function answerOf(entry: Entry | undefined): string | undefined {
  const end = entry?.lines.findIndex((line) => TURN_END.test(line) || TOOL.test(line) || TIP.test(line)) ?? -1;
  return textOf(entry && end >= 0 ? { ...entry, lines: entry.lines.slice(0, end) } : entry);
}

export function readConversation(lines: string[], cols: number): Conversation {
  const entries = entriesOf(lines.map((line) => (isAside(line, cols) ? '' : line)));
  const start = entries.findLastIndex(({ mark }) => mark === '›');
  const [asked, replies] = [entries[start], entries.slice(start + 1)];
  const last = replies.findLast(({ mark }) => mark !== '⚠');
  const stopped = last?.mark === '■' ? flat(paragraphOf(last)) : undefined;
  const closed = last?.lines.some((line, index) => index > 0 && TURN_END.test(line)) ?? false;
  const folded = replies.some((entry) => entry.mark !== '•' && TURN_END.test(entry.lines[0] ?? ''));
  const working = !closed && !stopped && replies.some(isStatus);
  const said = replies.findLast((entry) => (entry.mark ? entry.mark === '•' : closed) && !isStatus(entry));
  const calls = entries.slice(Math.max(0, start)).flatMap((entry) => {
    const running = entry.lines.filter((line) => TOOL.test(line)).map((line) => line.replace(TOOL, ''));
    return isTool(entry) ? [headOf(entry), ...running] : running;
  });
  const work = working ? 'a status line with a timer' : undefined;
  // Scrolled back, the screen shows some earlier turn.
  if (lines.slice(-3).some((line) => line.includes('↓ Back to bottom'))) return { work };
  return {
    work,
    failure: stopped && !/^Conversation interrupted/.test(stopped) ? stopped : undefined,
    ended: closed || folded || !!stopped,
    turn: (asked ?? said) && {
      prompt: asked && block(paragraphOf(asked)),
      tools: calls,
      answer: said && !isTool(said) ? answerOf(said) : undefined,
    },
  };
}
