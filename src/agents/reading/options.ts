import { indentOf, rowAbove } from './rows';

export interface ListedOption {
  y: number;
  /** The column at which its label starts. */
  column: number;
  pointed: boolean;
  /** Its first row from `column` on, and the rows that belong to it. */
  parts: string[];
}

export interface OptionList {
  options: ListedOption[];
  top: number;
  /** The row after the last option. */
  end: number;
  /** It starts at 1, and nothing says that it scrolls. */
  whole: boolean;
}

const NUMBERED = /^( {0,8})([❯›●>↑↓] {1,2})?(\d{1,2})\. +(?=\S)/;

function numbered(line: string) {
  const match = NUMBERED.exec(line);
  if (!match) return undefined;
  const [head, , mark = ''] = match;
  return { number: Number(match[3]), column: head.length, dot: head.indexOf('.'), mark: mark.trim() };
}

function partsOf(lines: string[], y: number, column: number, limit: number): string[] {
  const parts = [lines[y]?.slice(column) ?? ''];
  for (let next = y + 1; next < limit && lines[next] && indentOf(lines[next] ?? '') >= column - 1; next++) {
    parts.push(lines[next]?.slice(Math.min(column, indentOf(lines[next] ?? ''))) ?? '');
  }
  return parts;
}

/** The lowest list above `end` whose numbers count up in one column. */
export function numberedList(lines: string[], end: number): OptionList | undefined {
  const candidates = lines.slice(0, end).map(numbered);
  let y = rowAbove(lines, end, (_, row) => candidates[row]);
  const last = candidates[y];
  if (!last) return undefined;
  // A label's wrapped rest may look like an option, but stands further in.
  const outer = rowAbove(lines, y, (line) => !line || indentOf(line) < last.dot - 1);
  if ((candidates[outer]?.column ?? Infinity) < last.dot && last.mark === '') return numberedList(lines, outer + 1);

  const options: ListedOption[] = [];
  let [limit, expected, scrolls] = [end, last.number, false];
  for (let found = last; found.number === expected; expected--) {
    scrolls ||= /[↑↓]/.test(found.mark);
    const pointed = /[❯›●>]/.test(found.mark);
    options.unshift({ y, column: found.column, pointed, parts: partsOf(lines, y, found.column, limit) });
    limit = y;
    y = rowAbove(lines, y, (_, row) => Math.abs((candidates[row]?.dot ?? Infinity) - last.dot) <= 1);
    found = (expected > 1 && candidates[y]) || { ...last, number: -1 };
  }
  return listOf(options, expected === 0 && !scrolls);
}

/** The unnumbered rows around the lowest one that starts with `pointer`. Each label starts with a capital. */
export function pointedList(lines: string[], end: number, pointer: string): OptionList | undefined {
  const at = rowAbove(lines, end, (line) => indentOf(line) <= 3 && line.startsWith(` ${pointer} `, indentOf(line) - 1));
  if (at < 0) return undefined;
  const column = indentOf(lines[at] ?? '') + 2;
  const belongs = (y: number): boolean => y === at || (y < end && !!lines[y] && indentOf(lines[y] ?? '') >= column);
  const options: ListedOption[] = [];
  for (let y = rowAbove(lines, at, (_, row) => !belongs(row)) + 1; belongs(y); y++) {
    const [part, last] = [lines[y]?.slice(column) ?? '', options.at(-1)];
    const startsLabel = (/^(Yes|No)\b/.test(last?.parts[0] ?? '') ? /^(Yes|No)\b/ : /^\p{Lu}/u).test(part);
    if (last && y !== at && !startsLabel) last.parts.push(part);
    else options.push({ y, column, pointed: y === at, parts: [part] });
  }
  return listOf(options, true);
}

function listOf(options: ListedOption[], whole: boolean): OptionList {
  const last = options.at(-1);
  return { options, top: options[0]?.y ?? 0, end: last ? last.y + last.parts.length : 0, whole };
}

export function selectedOf({ options }: OptionList): number | undefined {
  const pointed = options.flatMap((option, index) => (option.pointed ? [index] : []));
  return pointed.length === 1 ? pointed[0] : undefined;
}
