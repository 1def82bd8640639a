import { createHash } from 'node:crypto';
import type { Memo, MemoKey } from '../protocol/link';
import { Refusal } from '../protocol/refusal';
import type { Terminals } from '../terminals/terminals';

/** How long a caller will wait is no part of what it asks for. */
const NOT_COMPARED = ['key', 'timeoutMs'];

function fingerprintOf(tool: string, params: Record<string, unknown>): string {
  const compared = Object.entries(params).filter(([name]) => !NOT_COMPARED.includes(name));
  const sorted = compared.sort(([a], [b]) => (a < b ? -1 : 1));
  return createHash('sha256')
    .update(JSON.stringify([tool, sorted]))
    .digest('hex');
}

export interface KeyedCall extends MemoKey {
  tool: string;
  params: Record<string, unknown>;
  run(): Promise<object>;
  /** A call that was refused before it did anything leaves its key free. */
  hasActed(): boolean;
  /** Throws if the first result may no longer be shown. */
  beforeRepeating(): void;
}

/** Runs a call at most once under its key. The keeper remembers, so this holds across a reload. */
export class Repeats {
  private readonly lastCall = new Map<string, Promise<unknown>>();

  constructor(private readonly terminals: Terminals) {}

  async once(call: KeyedCall): Promise<object> {
    // A repeat that comes while the first call runs takes its turn after it.
    const slot = `${call.caller} ${call.key}`;
    const result = (this.lastCall.get(slot) ?? Promise.resolve()).then(() => this.claimOrRepeat(call));
    const settled = result.catch(() => undefined);
    this.lastCall.set(slot, settled);
    await settled;
    if (this.lastCall.get(slot) === settled) this.lastCall.delete(slot);
    return result;
  }

  private async claimOrRepeat(call: KeyedCall): Promise<object> {
    const { caller, key } = call;
    const { link } = this.terminals;
    const fingerprint = fingerprintOf(call.tool, call.params);
    const first = await link.call('claim', { caller, key, fingerprint });
    if (first) return repeat(call, first.fingerprint === fingerprint, first.memo);
    try {
      const result = await call.run();
      await link.call('remember', { caller, key, memo: { result } });
      return result;
    } catch (error) {
      if (!call.hasActed()) link.tell('remember', { caller, key });
      else if (error instanceof Refusal) {
        link.tell('remember', { caller, key, memo: { refusal: { reason: error.reason, message: error.message } } });
      }
      throw error;
    }
  }
}

function repeat(call: KeyedCall, sameCall: boolean, memo: Memo | undefined): object {
  if (!sameCall) throw new Refusal('BadParams', 'This key was used for another call. Use a new key for each call.');
  call.beforeRepeating();
  if (!memo) {
    throw new Refusal(
      'OutcomeUnknown',
      'The first call with this key may have taken effect, and its result is lost. Look before you use a new key.',
    );
  }
  if ('refusal' in memo) throw new Refusal(memo.refusal.reason, memo.refusal.message);
  return memo.result as object;
}
