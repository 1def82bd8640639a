import type { Frame } from '../../protocol/frame';
import type { ScreenPrompt } from '../adapter';
import { optionOf } from '../reading/optionKinds';
import { numberedList, selectedOf } from '../reading/options';
import { block, cursorIsBelow, flat, lastFilled, range, rowAbove, unwrap } from '../reading/rows';

const inside = (line: string): string => line.replace(/^ ?│/, '').replace(/│$/, '').trimEnd();

/** The person opened it, and nothing waits for it. */
const MENU = /^(> )?(Select (Model|Theme|Editor)|Settings|Modify Trust Level|Rewind)/;

function kindOf(body: string, firstLabel: string): ScreenPrompt['kind'] | undefined {
  if (body.startsWith('Answer Questions')) return 'question';
  if (/^(\? (?!Get started)|Ready to start implementation)/.test(body) || firstLabel.startsWith('Allow once'))
    return 'permission';
  return MENU.test(body) ? undefined : 'startup';
}

export function readPrompt(frame: Frame, screen: string[]): ScreenPrompt | undefined {
  const bottom = lastFilled(screen);
  if (!/^ ?╰─/.test(screen[bottom] ?? '') || cursorIsBelow(frame, bottom)) return undefined;
  const top = rowAbove(screen, bottom, (line) => !/^ ?│/.test(line));
  const lines = screen.map((line, y) => (y > top && y < bottom ? inside(line) : ''));
  const list = numberedList(lines, bottom);
  const selected = list && selectedOf(list);
  if (!list || selected === undefined) return undefined;

  const body = lines.slice(top + 1, list.top);
  const kind = kindOf(flat(body), list.options[0]?.parts[0] ?? '');
  if (!kind) return undefined;
  const quoted = body.filter((line) => line.startsWith(' │')).map(inside);
  return {
    kind,
    text: block(body.filter((line) => !/^ [╭╰]─/.test(line)).map(inside)),
    ...(/Allow execution of/.test(flat(body)) && quoted.length > 0 && { command: block(quoted) }),
    options: list.options.map(({ parts, column }) =>
      optionOf(unwrap(kind === 'question' ? parts.slice(0, 1) : parts, frame.cols - column - 3), kind),
    ),
    selected,
    answeredBy: kind === 'startup' ? 'upDown' : 'digit',
    answerable: list.whole,
    rows: range(top + 1, list.end),
  };
}
