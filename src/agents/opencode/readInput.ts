import type { Frame } from '../../protocol/frame';
import type { InputBox } from '../adapter';
import { contentOf } from '../reading/input';
import { indentOf, lastFilled, range, rowAbove } from '../reading/rows';
import { BAR } from './readLayout';

const PLACEHOLDER = /^(Ask anything|Run a command)(…|\.{3})/;

export interface Composer {
  input: InputBox;
  top: number;
  bottom: number;
}

/** A dialog may leave the box in view, but it takes the cursor. */
export function readInput(frame: Frame, lines: string[]): Composer | undefined {
  const { x, y, visible } = frame.cursor;
  const bar = indentOf(lines[y] ?? '');
  const isBarred = (line: string): boolean => line[bar] === BAR && indentOf(line) === bar;
  const bottom = lines.findIndex((line, row) => row >= y && !isBarred(line));
  if (!visible || x < bar + 3 || bottom < y + 3) return undefined;
  // A theme with no backgrounds draws no corner.
  if (lines[bottom] && !lines[bottom].startsWith('╹', bar)) return undefined;

  // A list of completions has a bar on both sides, and sits right on the box.
  const isListed = (line = ''): boolean => isBarred(line) && line[bar + 2] !== ' ' && line.length > bar + 1;
  const top = rowAbove(lines, y, (line) => !isBarred(line) || isListed(line)) + 1;
  const inside = lines.map((line, row) => (row > top && row < bottom ? line.slice(bar + 1) : ''));
  const modeLine = rowAbove(inside, bottom, (line) => !line) + 1;
  if (top === y || modeLine === bottom || modeLine < y + 2) return undefined;
  const rows = range(top + 1, Math.max(y, lastFilled(inside, modeLine)) + 1);
  const content = contentOf(frame, lines, { rows, column: bar + 3, placeholder: PLACEHOLDER });
  const commandMode = inside[modeLine]?.trim() === 'Shell';
  return { top, bottom, input: { ...content, commandMode, completing: isListed(lines[top - 1]), rows } };
}
