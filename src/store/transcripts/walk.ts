import { LIMITS } from '../../protocol/limits';
import type { TranscriptRecord } from '../../protocol/transcript';
import { blocksAfter, entriesIn } from './blocks';
import { Cursor } from './cursor';
import type { Snapshot } from './snapshot';

/** Where a record is: at an offset, or so many records into the screen that follows it. */
export interface Place {
  offset: number;
  row?: number;
}

export interface WalkOptions {
  withShielded: boolean;
  /** Stored records that cannot hold this text may be passed over unparsed. */
  holding?: string;
  scanMs?: number;
  signal?: AbortSignal;
  /** Returns false to stop before this record. */
  take(record: TranscriptRecord, place: Place): boolean;
}

export interface Walked {
  cursor: string;
  more: boolean;
  damaged: number;
}

export function isVisible(record: TranscriptRecord, withShielded: boolean): boolean {
  return withShielded || !record.shielded;
}

/** Offers each record after `from` that the caller may see and has not seen, oldest first. */
export async function walk(snapshot: Snapshot, from: string | undefined, options: WalkOptions): Promise<Walked> {
  const { withShielded, holding, scanMs = LIMITS.transcriptScanMs, signal } = options;
  const given = from === undefined ? undefined : Cursor.parse(from);
  const cursor = given && given.offset >= snapshot.start ? given : new Cursor(snapshot.start);
  const needle = holding ? Buffer.from(JSON.stringify(holding).slice(1, -1)) : undefined;
  const deadline = performance.now() + scanMs;
  let damaged = 0;
  const stop = (more: boolean): Walked => ({ cursor: cursor.toString(), more, damaged });
  const passes = (record: TranscriptRecord, place: Place): boolean =>
    !isVisible(record, withShielded) || cursor.hasSeen(record) || options.take(record, place);

  for await (const block of blocksAfter(snapshot.segments, cursor.offset)) {
    signal?.throwIfAborted();
    // Lines remembered from the screen are matched by position, so none may be skipped until they are used up.
    for (const { offset, end, record } of entriesIn(block, cursor.remembersScreen ? undefined : needle)) {
      if (!record) damaged++;
      else if (!passes(record, { offset })) return stop(true);
      cursor.passStored(record, end);
    }
    cursor.offset = block.offset + block.bytes.length;
    if (cursor.offset < snapshot.end && performance.now() >= deadline) return stop(true);
  }
  for (const [row, record] of snapshot.screen.entries()) {
    if (!passes(record, { offset: snapshot.end, row })) return stop(true);
    cursor.passOnScreen(record, isVisible(record, withShielded));
  }
  damaged += snapshot.damagedAtEnd;
  return stop(false);
}
