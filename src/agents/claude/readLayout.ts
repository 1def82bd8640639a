import type { Frame } from '../../protocol/frame';
import { indexOfColumn } from '../reading/columns';
import { linesOf } from '../reading/rows';

const DIVIDER = '│';
const LEAST_PANE_COLS = 40;

/** The rows without the pane of changes that opens beside a wide conversation, and the width that is left. */
export function mainPaneOf(frame: Frame): { lines: string[]; cols: number } {
  const lines = linesOf(frame);
  // A table has such a line too, but never with nothing to its left.
  const cols = lines.map((line) => line.search(/\S/)).find((x, y) => x >= LEAST_PANE_COLS && lines[y]?.[x] === DIVIDER);
  if (cols === undefined) return { lines, cols: frame.cols };
  const cuts = lines.map((line) => {
    const index = indexOfColumn(line, cols);
    return [index, index - 1, index + 1].find((near) => line[near] === DIVIDER);
  });
  if (cuts.filter(Boolean).length < lines.length / 3) return { lines, cols: frame.cols };
  return { lines: lines.map((line, y) => line.slice(0, cuts[y]).trimEnd()), cols };
}
