import type { Frame, FrameRow } from '../../protocol/frame';
import type { ScreenPrompt } from '../adapter';
import { optionOf } from '../reading/options';
import { block, cursorIsBelow, lastFilled, range, rowAbove } from '../reading/rows';

const BAR = 2;
const inkAt = (row: FrameRow | undefined, index: number) => row?.inks?.findLast(([start]) => start <= index);

export function readPrompt(frame: Frame, screen: string[]): ScreenPrompt | undefined {
  const bottom = lastFilled(screen);
  if (screen[bottom]?.[BAR] !== '┃' || cursorIsBelow(frame, bottom)) return undefined;
  const top = rowAbove(screen, bottom, (line) => line[BAR] !== '┃') + 1;
  const lines = screen.map((line, y) => (y >= top ? line.slice(BAR + 1) : ''));
  const y = rowAbove(lines, bottom + 1, (line) => /^ {3}(Allow once|Confirm) {3}/.test(line));
  if (y < 0) return undefined;
  const labels = [...(screen[y] ?? '').matchAll(/Allow once|Allow always|Reject|Confirm|Cancel/g)];
  const selected = labels.findIndex(({ index }) => inkAt(frame.rows[y], index)?.[2] === inkAt(frame.rows[y], BAR)?.[1]);
  const body = lines.slice(top, y);
  const command = body.findIndex((line) => line.startsWith('  $ '));
  return {
    kind: 'permission',
    text: block(body),
    ...(command >= 0 && { command: block(body.slice(command)).slice(2) }),
    options: labels.map(([label]) => (label === 'Confirm' ? { label, kind: 'always' } : optionOf(label, 'permission'))),
    selected: selected < 0 ? undefined : selected,
    answeredBy: 'leftRight',
    answerable: selected >= 0,
    rows: range(top, y + 1),
  };
}
