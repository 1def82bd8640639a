import { entriesOf, paragraphOf, textOf } from '../reading/entries';
import type { Conversation } from '../reading/readings';
import { block, flat, rowAbove } from '../reading/rows';

export function readConversation(all: string[]): Conversation {
  const rule = rowAbove(all, all.length, (line) => line.startsWith('─'));
  const end = rule < 0 ? all.length : rule;
  const status = rowAbove(all, end, (line) => !line) + 1;
  const entries = entriesOf(all.slice(0, status));
  const start = entries.findLastIndex(({ mark }) => mark === '▄');
  const replies = entries.slice(start + 1);
  const last = replies.findLast(({ mark }) => mark !== 'ℹ');
  const asked = entries[start]?.lines.slice(1).map((line) => line.slice(3));
  return {
    work: /^[⠁-⣿] |\(esc to cancel/.test(flat(all.slice(status, end))) ? 'a spinner' : undefined,
    failure: last?.mark === '✕' ? flat(paragraphOf(last)) : undefined,
    turn: { prompt: asked && block(asked), tools: [], answer: textOf(replies.findLast(({ mark }) => mark === '✦')) },
  };
}
