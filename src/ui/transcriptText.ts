import { inertLines, oneLine, shorten } from '../protocol/text';
import type { TranscriptRecord } from '../protocol/transcript';
import { isOutput, textOf } from '../store/transcripts/format';
import type { Page } from '../store/transcripts/pages';
import { plainText } from './plainText';

export type LineKind = 'output' | 'shielded' | 'sent' | 'turn' | 'note' | 'damaged';

/** Each line starts with one of these. Output is indented past them, so it cannot pose as a send or a note. */
const MARGINS: Record<LineKind, string> = {
  output: '  ',
  shielded: '░ ',
  sent: '▶ ',
  turn: '● ',
  note: '◆ ',
  damaged: '▲ ',
};
const EXCERPT_CHARS = 200;
const EXCERPT_LEAD_CHARS = 40;
const NO_TIME = ' '.repeat('2000-01-01 00:00:00'.length);

export interface Line {
  kind: LineKind;
  text: string;
  /** The index of the page's item that it shows. */
  item?: number;
  /** Where the record's own text starts. */
  column: number;
}

export function renderPage({ items, hasEarlier, hasLater }: Page, withTimes: boolean): Line[] {
  const lines = items.flatMap(({ record }, item): Line[] => {
    if (!record) return [{ ...notice('damaged', 'A damaged record is left out here.'), item }];
    const kind = kindOf(record);
    const time = withTimes ? `${localTime(record.at)}  ` : '';
    const label =
      'from' in record ? `${oneLine(record.from)} sent: ` : 'turn' in record ? `${oneLine(record.turn)}: ` : '';
    const body = 'sent' in record && record.sent === null ? '(not recorded: echo was off)' : textOf(record);
    return inertLines(body)
      .split('\n')
      .map((text, index) => {
        const start = MARGINS[kind] + time + (index === 0 ? label : ' '.repeat(label.length));
        return { kind, text: start + text, item, column: start.length };
      });
  });
  if (hasEarlier) lines.unshift(notice('note', 'Earlier output is on the page before. Page with the buttons above.'));
  if (hasLater) lines.push(notice('note', 'Later output is on the next page. Page with the buttons above.'));
  if (lines.length > 0) return lines;
  return [notice('note', 'This transcript is empty: nothing has been recorded, or all of it has been pruned.')];
}

export function renderFailure(message: string): Line[] {
  return [notice('damaged', `This transcript cannot be read: ${oneLine(message)}`)];
}

export function documentText(lines: Line[]): string {
  return lines.map(({ text }) => `${text}\n`).join('');
}

/** Where `text` is in the lines that show `item`. */
export function locate(lines: Line[], item: number, text: string): { line: number; from: number; to: number } {
  const shown = inertLines(text);
  const holding = lines.findIndex((line) => line.item === item && line.text.includes(shown, line.column));
  const from = lines[holding]?.text.indexOf(shown, lines[holding].column);
  if (from !== undefined) return { line: holding, from, to: from + shown.length };
  const first = lines.findIndex((line) => line.item === item);
  return { line: Math.max(0, first), from: 0, to: 0 };
}

/** A search hit as a quick pick's row. */
export function describeHit(record: TranscriptRecord, text: string): { label: string; description: string } {
  const whole = textOf(record);
  const start = Math.max(0, whole.indexOf(text) - EXCERPT_LEAD_CHARS);
  const excerpt = start > 0 ? `…${whole.slice(start).replace(/^[\udc00-\udfff]/, '')}` : whole.trimStart();
  const source = 'from' in record ? ` · sent by ${record.from}` : 'note' in record ? ' · note' : '';
  return {
    label: plainText(shorten(excerpt, EXCERPT_CHARS).replaceAll('\t', ' ')),
    description: plainText(localTime(record.at) + source),
  };
}

function kindOf(record: TranscriptRecord): LineKind {
  if (isOutput(record)) return record.shielded ? 'shielded' : 'output';
  return 'note' in record ? 'note' : 'turn' in record ? 'turn' : 'sent';
}

function notice(kind: LineKind, text: string): Line {
  return { kind, text: MARGINS[kind] + text, column: MARGINS[kind].length };
}

function localTime(at: string): string {
  const time = new Date(at);
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
  return Number.isNaN(local.getTime()) ? NO_TIME : local.toISOString().slice(0, NO_TIME.length).replace('T', ' ');
}
