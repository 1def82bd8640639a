import { fitBytes } from '../protocol/text';

/** Below the shortest limit that a kernel puts on a line (1,024 bytes on macOS). */
export const KERNEL_LINE_BYTES = 1000;
const END_OF_FILE = '\x04';

/** An end-of-file in the middle of a line hands the reader what it has so far, and is not itself delivered. */
export function inKernelLines(data: string): string {
  const text = data.replace(/\r$/, '');
  let joined = '';
  for (let start = 0; start < text.length;) {
    const piece = fitBytes(text.slice(start, start + KERNEL_LINE_BYTES), KERNEL_LINE_BYTES);
    start += piece.length;
    // At the start of a line it would be a real end of file.
    joined += start < text.length && !/[\r\n]$/.test(piece) ? piece + END_OF_FILE : piece;
  }
  return joined + data.slice(text.length);
}
