import type { Frame } from '../../protocol/frame';
import type { ScreenPrompt } from '../adapter';
import { optionOf } from '../reading/optionKinds';
import { numberedList, pointedList, selectedOf } from '../reading/options';
import { block, cursorIsBelow, flat, isRule, lastFilled, range, rowAbove, startsAtEdge, unwrap } from '../reading/rows';

const isDashes = (line: string): boolean => line.startsWith('╌');

/** `boxTop` is where the input box starts, if one shows. */
export function readPrompt(frame: Frame, lines: string[], boxTop?: number): ScreenPrompt | undefined {
  const end = boxTop ?? lines.length;
  const numbered = numberedList(lines, end);
  const list = numbered ?? pointedList(lines, end, '❯');
  if (!list || list.options.length < 2 || cursorIsBelow(frame, lastFilled(lines))) return undefined;
  const top = rowAbove(lines, list.top, (line) => startsAtEdge(line) && !isDashes(line));
  if (!isRule(lines[top] ?? '', frame.cols) && (top >= 0 || boxTop !== undefined)) return undefined;
  const below = lines.slice(list.end, end);
  const selected = selectedOf(list);
  if (below.some(startsAtEdge) || (boxTop === undefined ? selected === undefined : !/Send or clear/.test(flat(below))))
    return undefined;

  const body = lines.slice(top + 1, list.top);
  const kind = /^Ask\b/.test(flat(body))
    ? 'question'
    : numbered && /Do you want|Would you like/.test(flat(body))
      ? 'permission'
      : 'startup';
  const fences = range(0, body.length).filter((y) => isDashes(body[y] ?? ''));
  const isShell = /^(Bash|PowerShell) command/.test(flat(body)) && fences.length === 2;
  return {
    kind,
    text: block(body.filter((line) => !isDashes(line))),
    ...(isShell && { command: block(body.slice((fences[0] ?? 0) + 1, fences[1])) }),
    options: list.options.map(({ parts, column }) =>
      optionOf(unwrap(kind === 'question' ? parts.slice(0, 1) : parts, frame.cols - column - 1), kind),
    ),
    selected,
    answeredBy: numbered ? 'digit' : 'upDown',
    answerable: list.whole && boxTop === undefined,
    rows: range(top + 1, list.end),
  };
}
