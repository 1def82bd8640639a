import type { Frame } from '../../protocol/frame';
import type { ScreenPrompt } from '../adapter';
import { numberedList, optionOf, selectedOf } from '../reading/options';
import { block, cursorIsBelow, flat, range, rowAbove, startsAtEdge, unwrap } from '../reading/rows';

const HEADING = /^ {2}(Would you like to|Do you want to|Field \d|Question \d|Folder access|Hooks need review)/;

export function readPrompt(frame: Frame, lines: string[]): ScreenPrompt | undefined {
  const list = numberedList(lines, lines.length);
  if (!list || list.options.length < 2 || cursorIsBelow(frame, list.end)) return undefined;
  const [selected, below] = [selectedOf(list), lines.slice(list.end)];
  if (selected === undefined || !lines[list.options[selected]?.y ?? -1]?.includes('› ')) return undefined;
  if (below.some(startsAtEdge) || !/\b(enter|esc)\b/i.test(flat(below))) return undefined;

  const edge = rowAbove(lines, list.top, startsAtEdge);
  const heading = lines.findIndex((line, y) => y > edge && y < list.top && HEADING.test(line));
  const top = heading < 0 ? edge + 1 : heading;
  const body = lines.slice(top, list.top);
  const kind = /^Question/.test(flat(body))
    ? 'question'
    : /^(Would you like|Do you want|Field)/.test(flat(body))
      ? 'permission'
      : 'startup';
  const command = body.findIndex((line) => line.startsWith('  $ '));
  return {
    kind,
    text: block(body.filter((line) => !/^ {2}Field \d/.test(line))),
    ...(command >= 0 && { command: block(body.slice(command)).slice(2) }),
    options: list.options.map(({ parts, column }) =>
      optionOf(unwrap(parts.map((part) => part.split('  ')[0] ?? '').filter(Boolean), frame.cols - column), kind),
    ),
    selected,
    answeredBy: kind === 'startup' ? 'upDown' : 'digit',
    answerable: list.whole,
    rows: range(top, list.end),
  };
}
