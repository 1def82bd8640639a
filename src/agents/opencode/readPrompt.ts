import type { Frame } from '../../protocol/frame';
import type { ScreenPrompt } from '../adapter';
import { optionOf } from '../reading/optionKinds';
import { numberedList } from '../reading/options';
import { block, cursorIsBelow, flat, lastFilled, range, rowAbove } from '../reading/rows';
import { BAR, BAR_COLUMN, inkAt } from './readLayout';

const BUTTONS = /^ {3}(Allow once {3}|Confirm {3}Cancel)/;
const LABELS = /Allow once|Allow always|Reject|Confirm|Cancel/g;
const INSIDE = BAR_COLUMN + 1;

/** The index of the one value that differs from all the others. */
function oddOneOut(values: (number | undefined)[]): number | undefined {
  const single = values.flatMap((value, index) => (values.indexOf(value) === values.lastIndexOf(value) ? [index] : []));
  return single.length === 1 ? single[0] : undefined;
}

/** The chosen button is filled with the bar's colour. */
function readPermission(frame: Frame, lines: string[], top: number, y: number): ScreenPrompt {
  const buttons = [...(lines[y] ?? '').matchAll(LABELS)];
  const fills = buttons.map(({ index }) => inkAt(frame.rows[y], INSIDE + index)?.[2]);
  const filled = fills.flatMap((fill, index) =>
    fill === (inkAt(frame.rows[y], BAR_COLUMN)?.[1] ?? NaN) ? [index] : [],
  );
  const selected = filled.length === 1 ? filled[0] : undefined;
  const body = lines.slice(top, y);
  const command = /# Shell command/.test(flat(body.slice(0, 3)))
    ? body.findIndex((line) => line.startsWith('  $ '))
    : -1;
  return {
    kind: 'permission',
    text: block(body),
    ...(command >= 0 && { command: block(body.slice(command)).slice(2) }),
    // "Confirm" is the second step of "Allow always".
    options: buttons.map(([label]) =>
      label === 'Confirm' ? { label, kind: 'always' } : optionOf(label, 'permission'),
    ),
    selected,
    answeredBy: 'leftRight',
    answerable: selected !== undefined && buttons.length === (buttons[0]?.[0] === 'Confirm' ? 2 : 3),
    rows: range(top, y + 1),
  };
}

function readQuestion(frame: Frame, lines: string[], top: number): ScreenPrompt {
  const list = numberedList(lines, lines.length);
  const options = list?.options ?? [];
  return {
    kind: 'question',
    text: block(lines.slice(top, list?.top ?? lastFilled(lines))),
    options: options.map(({ parts }) => optionOf(parts[0] ?? '', 'question')),
    selected: oddOneOut(options.map(({ y, column }) => inkAt(frame.rows[y], INSIDE + column)?.[2])),
    answeredBy: 'digit',
    answerable: !!list?.whole && !frame.cursor.visible,
    rows: range(top, list?.end ?? lastFilled(lines)),
  };
}

/** A prompt takes the input box's place, so it is the barred block that ends the screen. */
export function readPrompt(frame: Frame, screen: string[]): ScreenPrompt | undefined {
  const bottom = lastFilled(screen);
  if (screen[bottom]?.[BAR_COLUMN] !== BAR || cursorIsBelow(frame, bottom)) return undefined;
  const top = rowAbove(screen, bottom, (line) => line[BAR_COLUMN] !== BAR) + 1;
  const lines = screen.map((line, y) => (y >= top ? line.slice(INSIDE) : ''));
  if (flat(lines).endsWith('dismiss')) return readQuestion(frame, lines, top);
  const buttons = rowAbove(lines, bottom + 1, (line) => BUTTONS.test(line));
  if (buttons < 0 && !frame.cursor.visible && flat(lines).startsWith('△ Permission required')) {
    // On a short screen a long command pushes the buttons out.
    const shown = { text: block(lines.slice(top, bottom + 1)), rows: range(top, bottom + 1) };
    return { kind: 'permission', ...shown, options: [], answeredBy: 'leftRight', answerable: false };
  }
  // Where the cursor shows, a dialog lies over the prompt and has the keys.
  const permission = buttons < 0 ? undefined : readPermission(frame, lines, top, buttons);
  return permission && { ...permission, answerable: permission.answerable && !frame.cursor.visible };
}
