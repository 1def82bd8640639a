import { Refusal } from '../protocol/refusal';

// The cursor that callers see joins the keeper's cursors for one or more terminals: "t1:…,t2:…".

export function joinCursor(parts: [id: string, cursor: string][]): string {
  return parts.map(([id, cursor]) => `${id}:${cursor}`).join(',');
}

/** The keeper's cursor for each of `ids`. It must cover at least one of them. */
export function splitCursor(since: string | undefined, ids: string[]): (string | undefined)[] {
  if (since === undefined) return [];
  const parts = new Map(since.split(',').map((part) => part.split(':', 2) as [string, string | undefined]));
  const cursors = ids.map((id) => parts.get(id));
  if (cursors.some(Boolean)) return cursors;
  throw new Refusal('BadParams', `since is not a cursor of ${ids.join(' or ')}. Pass one back as a reply gave it.`);
}
