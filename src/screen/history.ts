import { LIMITS } from '../protocol/limits';

/** Whole lines, each ending in a newline. Lines are numbered from 0 for the life of a terminal. */
export interface Lines {
  first: number;
  count: number;
  text: string;
  shielded: boolean;
}

/** Shared by the histories of one keeper. */
export class HistoryBudget {
  used = 0;
}

const CHUNK_CHARS = 16 * 1024;

/** The index in `text` at which its line number `line` starts. */
export function startOfLine(text: string, line: number): number {
  let index = 0;
  for (let passed = 0; passed < line; passed++) index = text.indexOf('\n', index) + 1;
  return index;
}

/** The newest lines that have left the screen. Those that left under a shield are counted and not kept. */
export class History {
  private chunks: Omit<Lines, 'shielded'>[] = [];
  private chars = 0;
  /** The number of the next line. */
  end = 0;
  /** Lines before this one were dropped to save memory. */
  start = 0;

  constructor(private readonly budget: HistoryBudget) {}

  append({ first, count, text, shielded }: Lines): void {
    this.end = first + count;
    if (shielded) return;
    const last = this.chunks.at(-1);
    if (last && last.first + last.count === first && last.text.length < CHUNK_CHARS) {
      last.text += text;
      last.count += count;
    } else {
      this.chunks.push({ first, count, text });
    }
    this.charge(text.length);
    while (this.overBudget()) this.dropOldest();
  }

  *from(line: number): Generator<{ first: number; text: string }> {
    const index = this.chunks.findLastIndex(({ first }) => first <= line);
    for (const { first, count, text } of this.chunks.slice(Math.max(0, index))) {
      if (first >= line) yield { first, text };
      else if (first + count > line) yield { first: line, text: text.slice(startOfLine(text, line - first)) };
    }
  }

  /** At least this much is kept from `line` on. */
  charsSince(line: number): number {
    const index = this.chunks.findLastIndex(({ first }) => first < line);
    return this.chunks.slice(index + 1).reduce((sum, { text }) => sum + text.length, 0);
  }

  dispose(): void {
    this.chunks = [];
    this.charge(-this.chars);
  }

  private overBudget(): boolean {
    const crowded = this.budget.used > LIMITS.allHistoryChars;
    return this.chars > (crowded ? LIMITS.historyFloorChars : LIMITS.historyChars);
  }

  private dropOldest(): void {
    const oldest = this.chunks.shift();
    if (!oldest) return;
    this.start = oldest.first + oldest.count;
    this.charge(-oldest.text.length);
  }

  private charge(chars: number): void {
    this.chars += chars;
    this.budget.used += chars;
  }
}
