import type { ScreenReading } from '../adapter';
import { resetTimeOf } from './resetTime';

const MESSAGE_CHARS = 1000;
const LIMIT = /limit|quota|usage|credits|exhausted/i;

export function errorOf(text: string, now: Date): NonNullable<ScreenReading['error']> {
  const message = text.slice(0, MESSAGE_CHARS);
  const resetsAt = LIMIT.test(message) ? resetTimeOf(message, now)?.toISOString() : undefined;
  return resetsAt ? { message, resetsAt } : { message };
}

/** A retry within minutes is work. One that is hours away, or names a usage limit, is that limit. */
export const waitsOutLimit = (notice: string): boolean =>
  /usage limit|retrying in (~?\d{1,4} ?(h|d|week)|\d{2,4}m\b)/i.test(notice);
