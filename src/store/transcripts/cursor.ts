import { createHash } from 'node:crypto';
import { Refusal } from '../../protocol/refusal';
import type { TranscriptRecord } from '../../protocol/transcript';
import { encodeRecord, isOutput } from './format';

const CURSOR = /^tr(\d{1,15})(?:\.([\w-]*)\.([\w-]*))?$/;
const PRINT_CHARS = 4;
/** Stands for a line that the caller may not see, since even a short hash would let it test guesses. */
const WITHHELD = '-'.repeat(PRINT_CHARS);

/**
 * How far a reader has come: an offset, and a fingerprint of each record after it that was read from the screen.
 * Such a record is not given again when it scrolls into a segment, unless it has changed.
 */
export class Cursor {
  /** The screen's next line, in this pass over it. */
  private row = 0;

  constructor(
    public offset: number,
    private readonly lines: string[] = [],
    /** Sends and notes, which may be stored ahead of the lines around them. */
    private readonly others = new Set<string>(),
  ) {}

  static parse(text: string): Cursor {
    const [, offset, lines = '', others = ''] = CURSOR.exec(text) ?? [];
    if (!offset || lines.length % PRINT_CHARS || others.length % PRINT_CHARS) {
      throw new Refusal('BadParams', 'That is not a transcript cursor. Pass one as it was returned, or leave it out.');
    }
    return new Cursor(Number(offset), printsIn(lines), new Set(printsIn(others)));
  }

  get remembersScreen(): boolean {
    return this.lines.length + this.others.size > 0;
  }

  /** Whether the next record was already read from the screen. */
  hasSeen(record: TranscriptRecord): boolean {
    if (!isOutput(record)) return this.others.has(printOf(record));
    return this.row < this.lines.length && this.lines[this.row] === printOf(record);
  }

  passStored(record: TranscriptRecord | undefined, end: number): void {
    this.offset = end;
    if (!record || !this.remembersScreen) return;
    if (isOutput(record)) this.lines.shift();
    else this.others.delete(printOf(record));
  }

  passOnScreen(record: TranscriptRecord, visible: boolean): void {
    if (!isOutput(record)) {
      if (visible) this.others.add(printOf(record));
      return;
    }
    this.lines[this.row] = visible ? printOf(record) : (this.lines[this.row] ?? WITHHELD);
    this.row++;
  }

  toString(): string {
    const screen = this.remembersScreen ? `.${this.lines.join('')}.${[...this.others].join('')}` : '';
    return `tr${this.offset}${screen}`;
  }
}

/** A line's time is left out: it is stamped again when it scrolls off. */
function printOf(record: TranscriptRecord): string {
  const content = isOutput(record) ? record.text : encodeRecord(record);
  return createHash('sha256').update(content).digest('base64url').slice(0, PRINT_CHARS);
}

function printsIn(text: string): string[] {
  return Array.from({ length: text.length / PRINT_CHARS }, (_, i) =>
    text.slice(i * PRINT_CHARS, (i + 1) * PRINT_CHARS),
  );
}
