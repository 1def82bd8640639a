import type { Conversation } from '../reading/readings';
import { block, rowAbove } from '../reading/rows';

const isBarred = (line: string): boolean => line.startsWith('  ┃');

export function readConversation(lines: string[]): Conversation {
  const signature = rowAbove(lines, lines.length, (line) => line.startsWith('     ▣ '));
  if (signature < 0) return {};
  const barred = rowAbove(lines, signature, isBarred);
  return { turn: { tools: [], answer: block(lines.slice(barred + 1, signature)) || undefined } };
}
