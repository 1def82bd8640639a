import type { Frame } from '../../protocol/frame';
import type { ScreenPrompt } from '../adapter';
import { optionOf } from '../reading/optionKinds';
import { numberedList, pointedList, selectedOf, type OptionList } from '../reading/options';
import { block, cursorIsBelow, flat, isRule, lastFilled, range, rowAbove, startsAtEdge, unwrap } from '../reading/rows';

const QUESTION = /^(Ask\b|← |[☐☒] |Review your answers)/;
const PERMISSION = /Do you want to|Would you like to|Ready to code\?|Enter plan mode\?/;
const STARTUP =
  /^(Trust this folder|Accessing workspace|Detected a custom API key|Make auto mode|WARNING|New MCP server)/;
/** The person opened it, and nothing waits for it. */
const MENU = /^(Select (model|IDE)|Theme|Settings|Resume|Rewind|Permissions|Hooks|Manage|Agents|Memory|Help|Export)/;
/** Only Claude's dialogs have these. They count where the top of a dialog is out of sight. */
const HINT = /tab to amend|esc to cancel|enter to (confirm|select)/i;

const isDashes = (line: string): boolean => line.startsWith('╌');

function kindOf(body: string, below: string, numbered: boolean): ScreenPrompt['kind'] | undefined {
  if (STARTUP.test(body)) return 'startup';
  if (QUESTION.test(body)) return 'question';
  if (/tab to amend/i.test(below) || (numbered && PERMISSION.test(body))) return 'permission';
  if (MENU.test(body)) return undefined;
  return /to navigate · enter to select/i.test(below) ? 'question' : 'startup';
}

/** It stands between two dashed lines, and behind a bar if it takes several rows. */
function commandOf(body: string[]): string | undefined {
  const close = rowAbove(body, body.length, isDashes);
  const open = rowAbove(body, close, isDashes);
  const barred = body[close - 1]?.startsWith(' │');
  if (close < 0 || !(/^(Bash|PowerShell) command/.test(flat(body)) || (open < 0 && barred))) return undefined;
  return block(body.slice(open + 1, close).map((line) => (barred ? line.slice(2) : line))) || undefined;
}

/** Whether the list is a dialog's, and not an answer's. A real one waits behind a draft, or has the input box's place. */
function isLive(list: OptionList, lines: string[], below: string[], boxTop: number | undefined): boolean {
  if (boxTop !== undefined) return !below.some(startsAtEdge) && /Send or clear/.test(flat(below));
  const pointer = lines[list.options[selectedOf(list) ?? -1]?.y ?? -1] ?? '';
  return /^ {1,3}❯ /.test(pointer) && !below.some((line) => startsAtEdge(line) && !isDashes(line));
}

/** `boxTop` is where the input box starts, if one shows. */
export function readPrompt(frame: Frame, lines: string[], boxTop?: number): ScreenPrompt | undefined {
  const end = boxTop ?? lines.length;
  const counted = numberedList(lines, end);
  const pointed = pointedList(lines, end, '❯');
  const numbered = counted && (!pointed || pointed.top < counted.end) ? counted : undefined;
  const list = numbered ?? pointed;
  if (!list || cursorIsBelow(frame, lastFilled(lines))) return undefined;
  const below = lines.slice(list.end, end);
  if (!isLive(list, lines, below, boxTop)) return undefined;
  const top = rowAbove(lines, list.top, (line) => startsAtEdge(line) && !isDashes(line));
  const framed = top < 0 ? boxTop === undefined && HINT.test(flat(below)) : isRule(lines[top] ?? '', frame.cols);
  const fenced = top < 0 && lines.slice(0, list.top).some(isDashes);
  const welcome = /^Welcome to Claude Code/.test(flat(lines)) && boxTop === undefined;
  if (!framed && !fenced && !welcome) return undefined;

  const body = lines.slice(top + 1, list.top);
  const kind = welcome ? 'startup' : kindOf(flat(body), flat(below), !!numbered);
  if (!kind) return undefined;
  const command = commandOf(body);
  const options = list.options.map(({ parts, column }) =>
    optionOf(unwrap(kind === 'question' ? parts.slice(0, 1) : parts, frame.cols - column - 1), kind),
  );
  return {
    kind,
    text: block(body.filter((line) => !isDashes(line))),
    ...(command && { command }),
    options,
    selected: selectedOf(list),
    answeredBy: numbered && kind !== 'startup' ? 'digit' : 'upDown',
    answerable: list.whole && options.length > 1 && boxTop === undefined,
    rows: range(top + 1, list.end),
  };
}
