import { LIMITS } from '../protocol/limits';
import type { AuditEntry, CountedEntry } from './auditFormat';

interface Tally {
  entry: CountedEntry;
  since: string;
  repeats: number;
}

/**
 * Turns repeated reads and refusals into counts, one period at a time. A caller that keeps varying its calls uses up
 * its share of the period, and is then counted by event and reason alone.
 */
export class AuditCounter {
  private readonly tallies = new Map<string, Tally>();
  private readonly bytesBy = new Map<string, number>();
  private bytes = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    /** Returns the bytes written, or undefined if it failed. */
    private readonly write: (entry: CountedEntry) => number | undefined,
    private readonly periodMs: number,
  ) {}

  count(entry: AuditEntry): void {
    this.timer ??= setTimeout(() => this.endPeriod(), this.periodMs).unref();
    const { event, by, tool, targets, reason } = entry;
    const exact = JSON.stringify([event, by, reason, tool, targets]);
    const withinShare = (this.bytesBy.get(by) ?? 0) < LIMITS.auditCountedBytesPerCaller;
    if (this.tallies.has(exact) || (withinShare && this.bytes < LIMITS.auditCountedBytes)) {
      return this.tally(exact, entry, entry);
    }
    const coarse = JSON.stringify([event, by, reason]);
    const brief = { event, by, tool, targets, reason };
    if (this.tallies.has(coarse) || this.bytes < 2 * LIMITS.auditCountedBytes) return this.tally(coarse, brief, entry);
    this.tally('', brief, entry);
  }

  /** Writes the counts so far. */
  endPeriod(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const { entry, since, repeats } of this.tallies.values()) {
      if (repeats > 0) this.write({ ...entry, count: repeats, since });
    }
    this.tallies.clear();
    this.bytesBy.clear();
    this.bytes = 0;
  }

  private tally(key: string, first: AuditEntry, entry: AuditEntry): void {
    const tally = this.tallies.get(key);
    if (tally) {
      tally.repeats++;
      tally.entry = merged(tally.entry, entry);
      return;
    }
    const since = new Date().toISOString();
    const written = this.write(first);
    // One that could not be written is counted instead, and charged all the same so that memory stays bounded.
    this.tallies.set(key, { entry: { ...first, detail: undefined }, since, repeats: written === undefined ? 1 : 0 });
    const bytes = written ?? LIMITS.auditDetailChars;
    this.bytes += bytes;
    this.bytesBy.set(first.by, (this.bytesBy.get(first.by) ?? 0) + bytes);
  }
}

/** Keeps what the two have in common, and the targets of both. */
function merged(counted: CountedEntry, entry: AuditEntry): CountedEntry {
  const same = (field: keyof AuditEntry): boolean => JSON.stringify(counted[field]) === JSON.stringify(entry[field]);
  if (same('event') && same('by') && same('tool') && same('reason') && same('targets')) return counted;
  const targets = [...new Set([...(counted.targets ?? []), ...(entry.targets ?? [])])].slice(0, LIMITS.terminals);
  return {
    event: same('event') ? entry.event : '*',
    by: same('by') ? entry.by : '*',
    tool: same('tool') ? entry.tool : '*',
    targets: targets.length > 0 ? targets : undefined,
    reason: same('reason') ? entry.reason : '*',
    varied: true,
  };
}
