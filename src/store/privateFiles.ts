import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf } from '../protocol/errors';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** Makes the folder, and closes it to other users if it was open to them. */
export function ensurePrivateFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  if (fs.statSync(folder).mode & 0o077) fs.chmodSync(folder, PRIVATE_FOLDER);
}

/** A reader sees the old content or the new, never a mixture. `durable` also outlasts a power cut. */
export function replaceFile(file: string, content: string, { mode = PRIVATE_FILE, durable = true } = {}): void {
  const draft = path.join(path.dirname(file), `.${randomBytes(6).toString('hex')}.tmp`);
  try {
    fs.writeFileSync(draft, content, { mode, flag: 'wx', flush: durable });
    fs.renameSync(draft, file);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

/** The result of `read`, or undefined where the file or folder is not there. */
export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function namesIn(folder: string): string[] {
  return unlessMissing(() => fs.readdirSync(folder).sort()) ?? [];
}
