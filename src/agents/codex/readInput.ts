import type { Frame } from '../../protocol/frame';
import type { InputBox } from '../adapter';
import { contentOf } from '../reading/input';
import { covers, flat, isRule, range, rowAbove, startsAtEdge } from '../reading/rows';

const PLACEHOLDER = /^Ask Codex to do anything$/;
const COLUMN = 2;
/** Set against the right edge of a draft that is taller than the box. */
const SCROLL_ARROW = / [↑↓]$/;

/** The box has two rules, or a shade if the terminal has told Codex its background. */
function endOfBox(frame: Frame, lines: string[], first: number): number {
  const rule = lines.findIndex((line, y) => y > first && isRule(line, frame.cols));
  if (rule >= 0) return rule;
  const shaded = rowAbove(lines, lines.length, (_, y) => y >= first && covers(frame.rows[y]?.highlighted, 0));
  let end = Math.max(first, shaded) + 1;
  // Empty rows carry no looks, and the cursor may be on one.
  while (end <= frame.cursor.y && (shaded < 0 || !lines[end])) end++;
  while (shaded < 0 && lines[end]) end++;
  return end;
}

/** Earlier prompts and a menu's choice have the same mark, so the box is known by the cursor in it. */
export function readInput(frame: Frame, screen: string[]): { input: InputBox; top: number } | undefined {
  const first = rowAbove(screen, screen.length, (line) => startsAtEdge(line) && !isRule(line, frame.cols));
  const mark = /^([›»!])( |$)/.exec(screen[first] ?? '')?.[1];
  const rows = range(first, endOfBox(frame, screen, first));
  if (!mark || !frame.cursor.visible || !rows.includes(frame.cursor.y)) return undefined;
  if (screen[frame.cursor.y]?.startsWith('  reverse-i-search:')) return undefined;

  const lines = screen.map((line) => (line.length >= frame.cols - 1 ? line.replace(SCROLL_ARROW, '').trimEnd() : line));
  const content = contentOf(frame, lines, { rows, column: COLUMN, placeholder: PLACEHOLDER, suggests: true });
  const top = isRule(lines[first - 1] ?? '', frame.cols) ? first - 1 : first;
  const completing = content.text !== '' && listIsOpen(frame, lines, top, content.text);
  return { top, input: { ...content, commandMode: mark === '!', completing, rows } };
}

function listIsOpen(frame: Frame, lines: string[], top: number, text: string): boolean {
  if (/enter(\/tab)? (to )?insert/.test(flat(lines.slice(Math.max(0, top - 4), top)))) return true;
  const chosen = rowAbove(lines, top, (line) => line.startsWith('› '));
  return text.startsWith('/') && !!lines[chosen]?.startsWith('› /') && covers(frame.rows[chosen]?.highlighted, COLUMN);
}
