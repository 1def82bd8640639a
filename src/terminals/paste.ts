import { LIMITS } from '../protocol/limits';
import { Refusal } from '../protocol/refusal';
import { oneLine } from '../protocol/text';

/** A control character but tab and newline, or half a surrogate pair. Every end-of-paste sequence starts with one. */
const UNSAFE = /[^\P{Cc}\t\n]|\p{Cs}/u;

/** The text with CRLF as a newline. Throws if it would do more than be typed. */
export function safeText(given: string): string {
  if (Buffer.byteLength(given) > LIMITS.sendBytes) {
    throw new Refusal('TooLarge', `The text is over ${LIMITS.sendBytes} bytes. Write it to a file, and send the path.`);
  }
  const text = given.replaceAll('\r\n', '\n');
  const unsafe = UNSAFE.exec(text);
  if (!unsafe) return text;
  const spelled = JSON.stringify(oneLine(unsafe[0])).replace('\\\\', '\\');
  throw new Refusal(
    'UnsafeText',
    `The text has the control character ${spelled} at index ${unsafe.index}. Remove it; terminal_key presses keys.`,
  );
}

export function framePaste(text: string, { submit, bracketedPaste }: { submit: boolean; bracketedPaste: boolean }) {
  const enter = submit ? '\r' : '';
  if (bracketedPaste) return text ? `\x1b[200~${text}\x1b[201~${enter}` : enter;
  // One line that ends in its newline is still one line.
  const line = submit ? text.replace(/\n$/, '') : text;
  if (line.includes('\n')) {
    throw new Refusal(
      'UnsafeText',
      'The program does not use bracketed paste, so each newline would act as Enter. Send one line at a time.',
    );
  }
  return line + enter;
}
