import { setTimeout as delay } from 'node:timers/promises';
import type { PtyDetail } from '../protocol/link';
import { Refusal } from '../protocol/refusal';
import { type Key, KEY_CALM_MS } from './keys';
import { framePaste, safeText } from './paste';
import type { Terminal } from './terminal';
import { guardPerson, type Hand, type Typist } from './typist';

// Typing into a shell or any other program that is not an agent. Each returns the cursor from just before it.

export async function pasteInto(
  typist: Typist,
  terminal: Terminal,
  hand: Hand,
  { text: given, submit }: { text: string; submit: boolean },
  check: (detail: PtyDetail) => void,
): Promise<string> {
  const text = safeText(given);
  const masked = await typist.mask(text);
  return typist.write(terminal, hand, (detail) => {
    check(detail);
    const atPrompt = detail.phase === 'ready';
    const data =
      (atPrompt && !detail.unsentBy ? (detail.clearLineKey ?? '') : '') + framePaste(text, { ...detail, submit });
    guardPerson(detail);
    // Anywhere but at the shell's prompt, the text may be a password.
    const audit = { bytes: Buffer.byteLength(text), submit, text: atPrompt ? masked : null };
    return { data, record: text ? { text } : { keys: '[enter]' }, audit };
  });
}

export async function pressIn(
  typist: Typist,
  terminal: Terminal,
  hand: Hand,
  keys: Key[],
  check?: () => void,
): Promise<string> {
  const namesOf = (some: Key[]): string => some.map(({ name }) => `[${name}]`).join(' ');
  // A program that reports its state may put up a prompt between two keys.
  const batches = terminal.sensed ? keys.map((key) => [key]) : [keys];
  let first: string | undefined;
  for (const batch of batches) {
    if (first) await delay(KEY_CALM_MS);
    const cursor = await typist.write(terminal, hand, (detail) => {
      check?.();
      guardPerson(detail);
      const data = batch.map((key) => key.bytes(detail.applicationCursor)).join('');
      return { data, record: { keys: namesOf(batch) }, audit: { keys: namesOf(keys) } };
    });
    first ??= cursor;
  }
  return first ?? '';
}

export function refuseOthersText({ id, unsentBy }: PtyDetail, own?: string): void {
  if (!unsentBy || unsentBy === own) return;
  throw new Refusal(
    'DraftInLine',
    `Text that ${unsentBy} typed stands unsubmitted in ${id}. terminal_key submits it (enter) or clears it (ctrl+c).`,
  );
}

export function checkAtPrompt(detail: PtyDetail): void {
  const { id, phase } = detail;
  if (phase === 'ready') return refuseOthersText(detail);
  const why =
    phase === 'none' || phase === 'starting'
      ? 'shows no shell with shell integration. Use terminal_send and terminal_wait'
      : phase === 'incomplete'
        ? 'is in the middle of a command line. terminal_key with ctrl+c clears it'
        : 'is running a program. Use terminal_send to talk to it, or terminal_wait until command for its end';
  throw new Refusal('NotAtShell', `${id} ${why}.`);
}
