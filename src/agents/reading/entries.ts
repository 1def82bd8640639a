import { block, indentOf } from './rows';

/** One item of a conversation: a mark in the first column, and the rows that follow it. */
export interface Entry {
  /** Empty if the start has scrolled off. */
  mark: string;
  y: number;
  /** With a space in place of the mark. */
  lines: string[];
}

/** Some CLIs wrap their notices back to the first column, so a word there is no mark. */
const MARKED = /^(?:[^ -~\p{L}]|[*>!](?: |$))/u;

export function entriesOf(lines: string[]): Entry[] {
  const entries: Entry[] = [{ mark: '', y: 0, lines: [] }];
  for (const [y, line] of lines.entries()) {
    if (MARKED.test(line)) entries.push({ mark: line.charAt(0), y, lines: [` ${line.slice(1)}`] });
    else entries.at(-1)?.lines.push(line);
  }
  return entries.filter((entry) => entry.mark || entry.lines.some(Boolean));
}

export const headOf = (entry: Entry): string => entry.lines[0]?.trim() ?? '';

/** The rows before the first blank one. */
export function paragraphOf({ lines }: Pick<Entry, 'lines'>): string[] {
  const blank = lines.indexOf('');
  return blank < 0 ? lines : lines.slice(0, blank);
}

export const textOf = (entry: Entry | undefined): string | undefined => entry && (block(entry.lines) || undefined);

/** A hint that a CLI sets against the right edge. */
export const isAside = (line: string, cols: number): boolean => indentOf(line) > 8 && line.length >= cols - 3;
