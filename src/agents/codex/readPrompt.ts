import type { Frame } from '../../protocol/frame';
import type { ScreenPrompt } from '../adapter';
import { optionOf } from '../reading/optionKinds';
import { numberedList, selectedOf, type ListedOption } from '../reading/options';
import { block, cursorIsBelow, flat, range, rowAbove, startsAtEdge, unwrap } from '../reading/rows';

const HEADINGS: [ScreenPrompt['kind'], RegExp][] = [
  ['permission', /^ {2}(Would you like to|Do you want to|Field \d)/],
  ['question', /^ {2}(Question \d|Implement this plan)/],
  ['startup', /^ {2}(Folder access|Hooks need review|Welcome to Codex)/],
];
/** The person opened it, and nothing waits for it. */
const MENU_HINT = /enter (to )?select · esc (to go )?back|enter to confirm or esc to go back/;

/** A description stands in a column of its own, and both wrap. */
function labelOf({ parts, column }: ListedOption, cols: number): string {
  const own = parts.filter((part) => !part.startsWith(' '));
  return unwrap(
    own.map((part) => part.split('  ', 1)[0] ?? ''),
    cols - column,
  );
}

export function readPrompt(frame: Frame, lines: string[]): ScreenPrompt | undefined {
  const list = numberedList(lines, lines.length);
  if (!list || cursorIsBelow(frame, list.end)) return undefined;
  const [selected, below] = [selectedOf(list), lines.slice(list.end).filter((line) => line !== '↓')];
  const pointed = list.options[selected ?? -1];
  const signsIn = flat(lines).startsWith('Welcome to Codex');
  if (!pointed || !(signsIn ? /^[>›] / : /^ {0,2}› /).test(lines[pointed.y] ?? '') || below.some(startsAtEdge))
    return undefined;
  // A draft that starts with "1." has the same mark.
  if (frame.cursor.visible && frame.cursor.y >= list.top && lines[pointed.y]?.startsWith('›')) return undefined;

  const edge = rowAbove(lines, list.top, startsAtEdge);
  // A command may quote a heading, and so may the answer above the dialog. The dialog has two blank rows before it.
  const headings = range(edge + 1, list.top).filter((y) => HEADINGS.some(([, words]) => words.test(lines[y] ?? '')));
  const heading = headings.find((y) => !lines[y - 1] && !lines[y - 2]) ?? headings[0];
  const known = HEADINGS.find(([, words]) => words.test(lines[heading ?? -1] ?? ''))?.[0];
  if (!known && (MENU_HINT.test(flat(below)) || !/\benter\b/i.test(flat(below)))) return undefined;

  const labels = list.options.map((option) => (signsIn ? (option.parts[0] ?? '') : labelOf(option, frame.cols)));
  const kind = known ?? (labels[0]?.startsWith('Yes, proceed') ? 'permission' : 'startup');
  const options = labels.map((label) => optionOf(label, kind));
  const body = lines.slice(heading ?? edge + 1, list.top);
  const command = body.findIndex((line) => line.startsWith('  $ '));
  // On a short screen Codex cuts the list off with no sign, and a refusal always comes last.
  const cutOff =
    lines.includes('↓', list.end) || (kind === 'permission' && !options.some((each) => each.kind === 'deny'));
  return {
    kind,
    text: block(body.filter((line) => !/^ {2}Field \d/.test(line))),
    ...(command >= 0 && { command: block(body.slice(command)).slice(2) }),
    options,
    selected,
    answeredBy: kind === 'startup' ? 'upDown' : 'digit',
    answerable: list.whole && !cutOff,
    rows: range(heading ?? edge + 1, list.end),
  };
}
