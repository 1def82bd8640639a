import type { Frame } from '../../protocol/frame';
import type { InputBox } from '../adapter';
import { contentOf } from '../reading/input';
import { cursorIsBelow, indentOf, lastFilled, range, rowAbove, startsAtEdge } from '../reading/rows';

const COLUMN = 3;
const MARKED = /^ ([>!*])( |$)/;
const PLACEHOLDER = /^(Type your (message|shell command)|Press '(Esc|i)' for)/;
/** The box has half blocks for borders, or lines, or in 256 colours only a background. */
const BORDER = /^(▄{20}|▀{20}|─{20})/;
/** The mode line takes this many rows at most, and the footer too. */
const MODE_ROWS = 4;
const FOOTER_ROWS = 2;

export interface Composer {
  input: InputBox;
  /** The row of the rule above the mode line, or else the box's own top. */
  top: number;
}

function ruleAbove(lines: string[], border: number): number | undefined {
  const rule = rowAbove(lines, border, (line) => startsAtEdge(line) || MARKED.test(line));
  return lines[rule]?.startsWith('─') ? rule : undefined;
}

/** Earlier prompts are drawn just like the box, and it has the cursor only while the terminal has the focus. */
export function readInput(frame: Frame, lines: string[]): Composer | undefined {
  const first = rowAbove(lines, lines.length, (line) => MARKED.test(line));
  if (first < 0) return undefined;
  const stop = lines.findIndex((line, y) => y > first && line !== '' && indentOf(line) < COLUMN);
  const end = stop < 0 ? lines.length : stop;
  const hasCursor = frame.cursor.y >= first && frame.cursor.y < end && frame.cursor.x >= COLUMN;
  const rows = range(first, Math.max(lastFilled(lines, end), hasCursor ? frame.cursor.y : 0) + 1);
  const below = lines.slice(end).filter((line) => line && !BORDER.test(line));
  if (below.some((line) => startsAtEdge(line) || /^ [╭│]/.test(line)) || cursorIsBelow(frame, end - 1))
    return undefined;

  const content = contentOf(frame, lines, { rows, column: COLUMN, placeholder: PLACEHOLDER });
  const rule = ruleAbove(lines, first - 1);
  if (rule === undefined && !hasCursor && content.text) return undefined;
  const listed = below.length > FOOTER_ROWS || lines.slice(rule ?? first, first - 1).filter(Boolean).length > MODE_ROWS;
  const commandMode = lines[first]?.[1] === '!';
  return { top: rule ?? first - 1, input: { ...content, commandMode, completing: listed && !!content.text, rows } };
}
