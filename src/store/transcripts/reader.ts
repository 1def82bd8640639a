import { LIMITS } from '../../protocol/limits';
import { Refusal } from '../../protocol/refusal';
import { fitBytes } from '../../protocol/text';
import type { TranscriptRecord } from '../../protocol/transcript';
import { namesIn } from '../privateFiles';
import { blocksBefore, entriesIn } from './blocks';
import { Cursor } from './cursor';
import { isOutput, SCREEN_FILE, segmentsAmong, textBytesOf, textOf } from './format';
import { type Snapshot, takeSnapshot } from './snapshot';
import { isVisible, walk } from './walk';

/** What a hit costs in a reply besides its text, so that many short hits are bounded too. */
const HIT_BYTES = '{"at":"2000-01-01T00:00:00.000Z","text":""},'.length;

export interface ReadOptions {
  cursor?: string;
  /** Start this many records before the end. A cursor overrides it. */
  lastLines?: number;
  /** Bounds the records' text, with a newline each. The first record comes whole even if it is larger. */
  maxBytes: number;
  withShielded: boolean;
  scanMs?: number;
}

export interface TranscriptRead {
  records: TranscriptRecord[];
  cursor: string;
  more: boolean;
  damaged: number;
}

export interface SearchOptions {
  text: string;
  cursor?: string;
  withShielded: boolean;
  signal?: AbortSignal;
  scanMs?: number;
}

export interface TranscriptHits {
  hits: { at: string; text: string }[];
  /** Absent on the last page. A page that has one may still have no hits. */
  cursor?: string;
}

export function hasTranscript(folder: string): boolean {
  const names = namesIn(folder);
  return names.includes(SCREEN_FILE) || segmentsAmong(names).length > 0;
}

export async function readTranscript(folder: string, options: ReadOptions): Promise<TranscriptRead> {
  const { lastLines, maxBytes, withShielded, scanMs } = options;
  const snapshot = await takeSnapshot(folder);
  const from = options.cursor ?? (lastLines === undefined ? undefined : await beforeLast(snapshot, lastLines, options));
  const records: TranscriptRecord[] = [];
  let bytes = 0;
  const take = (record: TranscriptRecord): boolean => {
    bytes += textBytesOf(record);
    if (bytes > maxBytes && records.length > 0) return false;
    records.push(record);
    return true;
  };
  return { records, ...(await walk(snapshot, from, { withShielded, scanMs, take })) };
}

/** Searches output and turns alone: what was sent is there too, as its echo, and would be found twice. */
export async function searchTranscript(folder: string, options: SearchOptions): Promise<TranscriptHits> {
  const { text, withShielded, signal, scanMs } = options;
  if (!text) throw new Refusal('BadParams', 'The text to search for is empty.');
  const hits: TranscriptHits['hits'] = [];
  let bytes = 0;
  const take = (record: TranscriptRecord): boolean => {
    if (!(isOutput(record) || 'turn' in record) || !textOf(record).includes(text)) return true;
    bytes += textBytesOf(record) + HIT_BYTES;
    if (bytes > LIMITS.replyTextBytes && hits.length > 0) return false;
    hits.push({ at: record.at, text: fitBytes(textOf(record), LIMITS.replyTextBytes) });
    return true;
  };
  const snapshot = await takeSnapshot(folder);
  const { cursor, more } = await walk(snapshot, options.cursor, { withShielded, holding: text, scanMs, signal, take });
  return more ? { hits, cursor } : { hits };
}

/** The cursor before the last `count` visible records, or before as many as were found in time. */
async function beforeLast(snapshot: Snapshot, count: number, options: ReadOptions): Promise<string> {
  const { withShielded, scanMs = LIMITS.transcriptScanMs } = options;
  const cursor = new Cursor(snapshot.end);
  let wanted = count - snapshot.screen.filter((record) => isVisible(record, withShielded)).length;
  for (const record of snapshot.screen) {
    if (wanted >= 0) break;
    const visible = isVisible(record, withShielded);
    cursor.passOnScreen(record, visible);
    if (visible) wanted++;
  }
  if (wanted <= 0) return cursor.toString();

  const deadline = performance.now() + scanMs;
  for await (const block of blocksBefore(snapshot.segments, snapshot.end)) {
    for (const { offset, record } of [...entriesIn(block)].reverse()) {
      if (!record || !isVisible(record, withShielded)) continue;
      cursor.offset = offset;
      if (--wanted <= 0) return cursor.toString();
    }
    if (performance.now() >= deadline) break;
  }
  return cursor.toString();
}
