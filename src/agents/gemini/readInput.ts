import type { Frame } from '../../protocol/frame';
import type { InputBox } from '../adapter';
import { contentOf } from '../reading/input';
import { range, rowAbove, startsAtEdge } from '../reading/rows';

const PLACEHOLDER = /^Type your (message|shell command)/;

/** An earlier prompt is drawn just like the input box, so the box is known by the cursor in it. */
export function readInput(frame: Frame, lines: string[]): { input: InputBox; top: number } | undefined {
  const top = rowAbove(lines, frame.cursor.y, startsAtEdge);
  const bottom = lines.findIndex((line, y) => y > frame.cursor.y && startsAtEdge(line));
  const mark = /^ ([>!*])( |$)/.exec(lines[top + 1] ?? '')?.[1];
  if (!mark || !/^(▄{20}|─{20})/.test(lines[top] ?? '') || !/^(▀{20}|─{20})/.test(lines[bottom] ?? ''))
    return undefined;
  const rows = range(top + 1, bottom);
  const content = contentOf(frame, lines, { rows, column: 3, placeholder: PLACEHOLDER });
  return { top, input: { ...content, commandMode: mark === '!', completing: false, rows } };
}
