import { LIMITS } from '../protocol/limits';
import { requestTooLarge } from './connection';
import { UsageError } from './failures';

/** All of stdin, less the one final newline that `echo` and editors add. */
export async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > LIMITS.requestBytes) throw requestTooLarge();
    chunks.push(chunk);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)).replace(/\r?\n$/, '');
  } catch {
    throw new UsageError('The text on stdin is not UTF-8.');
  }
}
