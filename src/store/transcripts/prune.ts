import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf } from '../../protocol/errors';
import type { TranscriptSettings } from '../../protocol/transcript';
import { unlessMissing } from '../privateFiles';
import { SCREEN_FILE, segmentsAmong } from './format';

const DAY_MS = 24 * 60 * 60 * 1000;

interface StoredFile {
  file: string;
  size: number;
  /** No record in it is newer than this. */
  newestMs: number;
}

interface Transcript {
  /** Oldest first, so the screen is last. */
  files: StoredFile[];
  size: number;
}

/**
 * Removes what is older than `maxDays`, then the oldest segments of whichever transcript is largest until all fit in
 * `maxBytes`, so that a flood evicts only itself. A file that cannot be removed does not stop the rest: the first
 * such error is thrown at the end.
 */
export function pruneTranscripts(
  terminalsFolder: string,
  { maxDays, maxBytes }: Pick<TranscriptSettings, 'maxDays' | 'maxBytes'>,
): void {
  const errors: unknown[] = [];
  const attempt = <T>(work: () => T): T | undefined => {
    try {
      return work();
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') errors.push(error);
      return undefined;
    }
  };

  const oldestMs = Date.now() - maxDays * DAY_MS;
  const transcripts: Transcript[] = [];
  for (const entry of unlessMissing(() => fs.readdirSync(terminalsFolder, { withFileTypes: true })) ?? []) {
    if (!entry.isDirectory()) continue;
    const files: StoredFile[] = [];
    for (const stored of attempt(() => filesIn(path.join(terminalsFolder, entry.name))) ?? []) {
      if (stored.newestMs <= oldestMs) attempt(() => fs.unlinkSync(stored.file));
      else files.push(stored);
    }
    transcripts.push({ files, size: sizeOf(files) });
  }

  for (let total = sizeOf(transcripts); total > Math.max(0, maxBytes);) {
    const largest = transcripts.reduce((a, b) => (b.size > a.size ? b : a));
    const oldest = largest.files.shift();
    if (!oldest) break;
    attempt(() => fs.unlinkSync(oldest.file));
    largest.size -= oldest.size;
    total -= oldest.size;
  }
  if (errors.length > 0) throw errors[0];
}

function filesIn(folder: string): StoredFile[] {
  const names = fs.readdirSync(folder);
  const own: { name: string; day?: string }[] = segmentsAmong(names);
  if (names.includes(SCREEN_FILE)) own.push({ name: SCREEN_FILE });
  return own.flatMap(({ name, day }) => {
    const file = folder + path.sep + name;
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return [];
    return { file, size: stats.size, newestMs: Math.min(stats.mtimeMs, day ? Date.parse(day) + DAY_MS : Infinity) };
  });
}

function sizeOf(parts: { size: number }[]): number {
  return parts.reduce((sum, { size }) => sum + size, 0);
}
