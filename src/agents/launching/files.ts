import * as fs from 'node:fs';
import * as path from 'node:path';
import { ensurePrivateFolder, replaceFile, unlessMissing } from '../../store/privateFiles';

export const readText = (file: string): string | undefined => unlessMissing(() => fs.readFileSync(file, 'utf8'));

/** Returns `file`. Another launch may be reading it, so it is replaced whole or left alone. */
export function provide(file: string, content: string | object): string {
  const text = typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`;
  ensurePrivateFolder(path.dirname(file));
  if (readText(file) !== text) replaceFile(file, text, { durable: false });
  return file;
}
