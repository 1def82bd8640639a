import { LIMITS } from '../../protocol/limits';
import type { TranscriptRecord } from '../../protocol/transcript';
import { blocksAfter, blocksBefore, entriesIn } from './blocks';
import { textBytesOf, textOf } from './format';
import { type Snapshot, takeSnapshot } from './snapshot';
import { type Place, walk } from './walk';

// The person's view: unlike the reader's, it includes what was recorded under a shield.

export interface PageSize {
  records: number;
  bytes: number;
}

export const PAGE_SIZE: PageSize = { records: LIMITS.transcriptPageRecords, bytes: LIMITS.transcriptPageBytes };

export interface PageItem extends Place {
  /** Undefined for a damaged one. */
  record: TranscriptRecord | undefined;
}

/** The records between two offsets. The last page also has the screen. */
export interface Page {
  items: PageItem[];
  from: number;
  to: number;
  hasEarlier: boolean;
  hasLater: boolean;
}

export interface Hit extends Place {
  record: TranscriptRecord;
}

export async function pageFrom(snapshot: Snapshot, offset: number, size: PageSize): Promise<Page> {
  const items: PageItem[] = [];
  const fits = budget(size);
  const from = Math.min(Math.max(offset, snapshot.start), snapshot.end);
  const hasEarlier = await hasRecordBefore(snapshot, from);
  for await (const block of blocksAfter(snapshot.segments, from)) {
    for (const entry of entriesIn(block)) {
      if (!fits(entry.record)) return { items, from, to: entry.offset, hasEarlier, hasLater: true };
      items.push(entry);
    }
  }
  const to = snapshot.end;
  items.push(...snapshot.screen.map((record, row) => ({ offset: to, row, record })));
  for (let i = 0; i < snapshot.damagedAtEnd; i++) items.push({ offset: to, record: undefined });
  return { items, from, to, hasEarlier, hasLater: false };
}

/** Where the page that ends at `offset` starts. */
export async function startBefore(snapshot: Snapshot, offset: number, size: PageSize): Promise<number> {
  const fits = budget(size);
  let start = offset;
  for await (const block of blocksBefore(snapshot.segments, offset)) {
    for (const entry of [...entriesIn(block)].reverse()) {
      if (!fits(entry.record)) return start;
      start = entry.offset;
    }
  }
  return snapshot.start;
}

/** Every record that holds `text`, sends and notes too, oldest first and a batch at a time. */
export async function* findAll(folder: string, text: string, signal: AbortSignal): AsyncGenerator<Hit[]> {
  const snapshot = await takeSnapshot(folder);
  for (let cursor: string | undefined, more = true; more;) {
    const hits: Hit[] = [];
    const fits = budget(PAGE_SIZE);
    const take = (record: TranscriptRecord, place: Place): boolean => {
      if (!textOf(record).includes(text)) return true;
      if (!fits(record)) return false;
      hits.push({ ...place, record });
      return true;
    };
    const scanMs = LIMITS.transcriptFlushMs;
    ({ cursor, more } = await walk(snapshot, cursor, { withShielded: true, holding: text, scanMs, signal, take }));
    yield hits;
  }
}

async function hasRecordBefore(snapshot: Snapshot, offset: number): Promise<boolean> {
  const blocks = blocksBefore(snapshot.segments, offset);
  const { done } = await blocks.next();
  await blocks.return(undefined);
  return !done;
}

/** Asked about each record in turn. The first always fits, so that paging always moves. */
function budget(size: PageSize): (record: TranscriptRecord | undefined) => boolean {
  let [records, bytes] = [0, 0];
  return (record) => {
    bytes += record ? textBytesOf(record) : 0;
    return ++records === 1 || (records <= size.records && bytes <= size.bytes);
  };
}
