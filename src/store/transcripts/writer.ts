import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf } from '../../protocol/errors';
import { TRANSCRIPT_VERSION, type TranscriptRecord } from '../../protocol/transcript';
import { ensurePrivateFolder, replaceFile } from '../privateFiles';
import { encodeLines, encodeRecord, SCREEN_FILE } from './format';
import { SegmentAppender } from './segmentAppender';

/** Large enough that opening the file for each write costs little, and small enough to stay in the CPU's cache. */
const BUFFER_CHARS = 256 * 1024;
const DAY = /^\d{4}-\d\d-\d\d/;

/** Writes one terminal's transcript. A failed write throws and drops what was buffered; a note later marks the gap. */
export class TranscriptWriter {
  private readonly segments: SegmentAppender;
  private buffer = '';
  private day = '';
  private gapNote = '';
  private stamp = { ms: NaN, at: '' };

  constructor(
    private readonly folder: string,
    private readonly onSegmentFull: () => void,
  ) {
    this.segments = new SegmentAppender(folder);
  }

  /** `text` is whole lines, each ending in a newline, and `at` their time in epoch milliseconds. */
  appendLines(text: string, at: number, shielded: boolean): void {
    if (!text) return;
    if (at !== this.stamp.ms) this.stamp = { ms: at, at: new Date(at).toISOString() };
    this.add(encodeLines(text, this.stamp.at, shielded), this.stamp.at);
  }

  append(record: TranscriptRecord): void {
    this.add(encodeRecord(record), record.at);
  }

  flush(): void {
    if (!this.buffer) return;
    const records = this.gapNote + this.buffer;
    this.buffer = '';
    let full: boolean;
    try {
      full = this.segments.write(records, this.day);
    } catch (error) {
      const note = `some output is missing here: it could not be written (${codeOf(error) ?? 'unknown error'})`;
      this.gapNote ||= encodeRecord({ at: new Date().toISOString(), note });
      throw error;
    }
    this.gapNote = '';
    if (full) this.onSegmentFull();
  }

  /**
   * `records` are what would be appended next if the whole screen scrolled off now, blank lines included: a reader
   * takes each line appended later to be the top one of these.
   */
  saveScreen(records: TranscriptRecord[]): void {
    this.flush();
    const file = path.join(this.folder, SCREEN_FILE);
    if (records.length === 0) return fs.rmSync(file, { force: true });
    const header = JSON.stringify({ version: TRANSCRIPT_VERSION, follows: this.segments.end });
    ensurePrivateFolder(this.folder);
    replaceFile(file, `${header}\n${records.map(encodeRecord).join('')}`, { durable: false });
  }

  close(): void {
    this.flush();
  }

  private add(records: string, at: string): void {
    if (!this.day || !at.startsWith(this.day)) {
      const day = DAY.exec(at)?.[0];
      if (!day) throw new RangeError(`A transcript record needs an ISO 8601 time, not ${JSON.stringify(at)}.`);
      this.flush();
      this.day = day;
    }
    this.buffer += records;
    if (this.buffer.length >= BUFFER_CHARS) this.flush();
  }
}
