import { LIMITS } from '../protocol/limits';
import type { Memo, ParamsOf, ResultOf } from '../protocol/link';

interface Entry {
  fingerprint: string;
  /** Missing until the call has acted. */
  memo?: Memo;
  size: number;
}

/** The results of calls made under a key. They live here, so they last as long as their callers do. */
export class Memos {
  private readonly byCaller = new Map<string, Map<string, Entry>>();

  claim({ caller, key, fingerprint }: ParamsOf<'claim'>): ResultOf<'claim'> {
    const entries = this.byCaller.get(caller) ?? new Map<string, Entry>();
    this.byCaller.set(caller, entries);
    const known = entries.get(key);
    if (known?.memo) return { fingerprint: known.fingerprint, memo: known.memo };
    entries.set(key, { fingerprint, size: 0 });
    return null;
  }

  remember({ caller, key, memo }: ParamsOf<'remember'>): void {
    const entries = this.byCaller.get(caller);
    const entry = entries?.get(key);
    if (!entries || !entry) return;
    if (memo) Object.assign(entry, { memo, size: JSON.stringify(memo).length });
    else entries.delete(key);
    trim(entries);
  }

  forget(caller: string): void {
    this.byCaller.delete(caller);
  }
}

/** A key outlasts its bulky result, so that a late repeat is still not run again. */
function trim(entries: Map<string, Entry>): void {
  let size = [...entries.values()].reduce((sum, entry) => sum + entry.size, 0);
  for (const [key, entry] of entries) {
    if (entries.size > LIMITS.rememberedCalls) entries.delete(key);
    else if (size <= LIMITS.rememberedBytes) return;
    size -= entry.size;
    Object.assign(entry, { memo: entry.memo && { begun: null }, size: 0 });
  }
}
