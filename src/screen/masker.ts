import { LIMITS } from '../protocol/limits';

export const MASK = '[masked]';
const TOKEN = /^[0-9a-f]{64}$/;
const HEX_RUN = /[0-9a-f]{64,}/g;

/** Replaces exact values in text. They are held in memory alone. */
export class Masker {
  private readonly byOwner = new Map<string, string[]>();
  private tokens: string[] = [];
  private others: string[] = [];
  longest = 0;

  set(owner: string, values: string[]): void {
    // Text is masked a line at a time, so a key of several lines is masked as its lines.
    const lines = values.flatMap((value) => value.split('\n')).map((line) => line.trim());
    const usable = lines.filter((line) => line.length >= LIMITS.maskedValueMinChars);
    if (usable.length) this.byOwner.set(owner, usable);
    else this.byOwner.delete(owner);

    const all = [...new Set([...this.byOwner.values()].flat())].sort((a, b) => b.length - a.length);
    this.tokens = all.filter((value) => TOKEN.test(value));
    this.others = all.filter((value) => !TOKEN.test(value));
    this.longest = all[0]?.length ?? 0;
  }

  mask(text: string): string {
    // One pass finds every token, however many terminals there are.
    return maskEach(text, this.others).replace(HEX_RUN, (run) => maskEach(run, this.tokens));
  }
}

function maskEach(text: string, values: string[]): string {
  return values.reduce((masked, value) => masked.replaceAll(value, MASK), text);
}
