import type { Frame, Span } from '../../protocol/frame';

/** A screen's rows as text. Some CLIs pad with no-break spaces. */
export const linesOf = (frame: Frame): string[] =>
  frame.rows.map(({ text }) => text.replaceAll('\u00a0', ' ').trimEnd());

export const indentOf = (line: string): number => line.length - line.trimStart().length;

/** CLIs indent what a model or a tool wrote, so only their own marks stand in the first column. */
export const startsAtEdge = (line: string): boolean => line !== '' && !line.startsWith(' ');

/** A line from the left edge across the screen. It may carry a label. */
export const isRule = (line: string, cols: number): boolean =>
  line.startsWith('─') && line.endsWith('─') && line.length >= cols * 0.6;

export const range = (start: number, end: number): number[] =>
  Array.from({ length: Math.max(0, end - start) }, (_, index) => start + index);

/** The nearest row above `end` that passes, or -1. */
export function rowAbove(lines: string[], end: number, passes: (line: string, y: number) => unknown): number {
  for (let y = Math.min(end, lines.length) - 1; y >= 0; y--) if (passes(lines[y] ?? '', y)) return y;
  return -1;
}

export const lastFilled = (lines: string[], end = lines.length): number => rowAbove(lines, end, Boolean);

export const covers = (spans: Span[] | undefined, index: number): boolean =>
  spans?.some(([start, end]) => start <= index && index < end) ?? false;

/** A shell, pager or editor shows its cursor below what an agent left or what only looks like one. */
export const cursorIsBelow = ({ cursor }: Frame, y: number): boolean => cursor.visible && cursor.y > y;

/** Rows as one line, however they were wrapped. */
export const flat = (lines: string[]): string => lines.join(' ').replace(/\s+/g, ' ').trim();

/** Rows as paragraphs, without their common indent or runs of blank rows. */
export function block(lines: string[]): string {
  const indent = Math.min(...lines.filter(Boolean).map(indentOf));
  const kept = lines.filter((line, y) => line || lines[y - 1]);
  return kept
    .map((line) => line.slice(indent))
    .join('\n')
    .replace(/^\n/, '')
    .trimEnd();
}

/** Joins the rows of one label, which had `width` columns. A word longer than that was broken with no space. */
export function unwrap(parts: string[], width: number): string {
  return parts.reduce((joined, part, index) => {
    const before = parts[index - 1] ?? '';
    const word = before.length - before.lastIndexOf(' ') - 1 + `${part} `.indexOf(' ');
    const broken = (before.length >= width && word > width) || /\w[-/]$/.test(before.slice(-2));
    return joined + (broken || !joined ? '' : ' ') + part;
  }, '');
}
