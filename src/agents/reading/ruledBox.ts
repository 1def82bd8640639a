import type { Frame } from '../../protocol/frame';
import { cursorIsBelow, isRule, rowAbove, startsAtEdge } from './rows';

export interface RuledBox {
  /** The rows of its two rules. */
  top: number;
  bottom: number;
  mark: string;
}

/** The lowest input box that is drawn between two rules and starts with one of `marks`. */
export function ruledBox(frame: Frame, lines: string[], marks: string): RuledBox | undefined {
  const bottom = rowAbove(lines, lines.length, (line) => isRule(line, frame.cols));
  const first = rowAbove(lines, bottom, startsAtEdge);
  const mark = lines[first]?.charAt(0);
  if (!mark || !marks.includes(mark) || !isRule(lines[first - 1] ?? '', frame.cols)) return undefined;
  return cursorIsBelow(frame, bottom - 1) ? undefined : { top: first - 1, bottom, mark };
}
