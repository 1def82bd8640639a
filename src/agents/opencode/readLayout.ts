import type { Frame, FrameRow, Ink } from '../../protocol/frame';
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

const WIDE = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60]/u;

function indexOfColumn(line: string, column: number): number {
  let [index, cells] = [0, 0];
  for (const character of line) {
    if (cells >= column) break;
    index += character.length;
    cells += character > '\u10ff' && WIDE.test(character) ? 2 : 1;
  }
  return index;
}
