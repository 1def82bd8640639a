import { Refusal } from '../protocol/refusal';

// The cursor that callers see joins the keeper's cursors for one or more terminals: "t1:…,t2:…". A third field names
// the settling of an agent that a wait has returned.

export function joinCursor(parts: [id: string, cursor: string, settling?: string][]): string {
  return parts.map((part) => part.filter(Boolean).join(':')).join(',');
}

/** The part for each of `ids`. It must cover at least one of them. */
export function splitCursor(since: string | undefined, ids: string[]): { cursor?: string; settling?: string }[] {
  if (since === undefined) return ids.map(() => ({}));
  const given = since.split(',').map((part) => part.split(':'));
  const parts = ids
    .map((id) => given.find(([named]) => named === id) ?? [])
    .map(([, cursor, settling]) => ({ cursor, settling }));
  if (parts.some(({ cursor }) => cursor)) return parts;
  throw new Refusal('BadParams', `since is not a cursor of ${ids.join(' or ')}. Pass one back as a reply gave it.`);
}
