import type { Frame, FrameRow, Ink } from '../../protocol/frame';
import { indexOfColumn } from '../reading/columns';
import { linesOf } from '../reading/rows';

export const BAR = '┃';
/** The column of the bar beside a message, a prompt and, in a session, the input box. */
export const BAR_COLUMN = 2;
const SIDE_BAR = { cols: 42, shownAbove: 120 };

export const inkAt = (row: FrameRow | undefined, index: number): Ink | undefined =>
  row?.inks?.findLast(([start]) => start <= index);

/** The rows without the side bar that a wide session has. */
export function mainColumnOf(frame: Frame): string[] {
  const lines = linesOf(frame);
  const edge = frame.cols - SIDE_BAR.cols;
  const hasSideBar =
    frame.cols > SIDE_BAR.shownAbove && lines.slice(-4).some((line) => /• Open ?Code \S+$/.test(line.slice(edge - 8)));
  return hasSideBar ? lines.map((line) => line.slice(0, indexOfColumn(line, edge)).trimEnd()) : lines;
}
