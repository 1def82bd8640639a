import type { ProgramReport } from '../protocol/frame';

export const PROGRAM_STATUS_OSC = 7501;
export const STATUS_QUERY = '?';
export const STATUS_QUERY_REPLY = `\x1b]${PROGRAM_STATUS_OSC};${STATUS_QUERY}\x1b\\`;

// The protocol's own bounds. The reply to the query is as long as a sequence's frame, plus one.
const BODY_BYTES = 4096 - (STATUS_QUERY_REPLY.length - 1);
const TITLE_BYTES = 192;
const MESSAGE_BYTES = 2048;
const ID_BYTES = 128;
const ID_DEPTH = 8;
const MOST_RECORDS = 64;

const STATES = ['idle', 'working', 'done', 'blocked', 'error'] as const;
const KINDS = ['permission', 'question', 'auth'] as const;
const NAME = /^[\w.+-]{1,32}$/;
const BASE64 = /^[A-Za-z0-9+/]+={0,2}$/;
const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** The records that a terminal's programs have set through the Program Status Protocol. */
export class ProgramStatus {
  private readonly records = new Map<string, ProgramReport>();

  /** The least recently set comes first. */
  get reports(): ProgramReport[] {
    return [...this.records.values()];
  }

  /** Takes what stands between `ESC ] 7501 ;` and the terminator. */
  apply(body: string): void {
    if (Buffer.byteLength(body) > BODY_BYTES) return;
    const fields = fieldsOf(body);
    const id = fields.get('id');
    if (id !== undefined && !isId(id)) return;
    if (fields.get('state') === 'clear') return this.clear(id);
    const report = reportOf(id ?? '', fields);
    if (!report) return;
    this.records.delete(report.id);
    this.records.set(report.id, report);
    if (this.records.size > MOST_RECORDS) this.dropOldestChild();
  }

  clear(id?: string): void {
    for (const key of this.records.keys()) {
      if (id === undefined || key === id || key.startsWith(`${id}/`)) this.records.delete(key);
    }
  }

  private dropOldestChild(): void {
    this.records.delete([...this.records.keys()].find(Boolean) ?? '');
  }
}

function fieldsOf(body: string): Map<string, string> {
  const fields = new Map<string, string>();
  for (const pair of body.split(':')) {
    const equals = pair.indexOf('=');
    if (equals > 0) fields.set(pair.slice(0, equals).trim(), pair.slice(equals + 1).trim());
  }
  return fields;
}

function isId(id: string): boolean {
  const segments = id.split('/');
  return id.length <= ID_BYTES && segments.length <= ID_DEPTH && segments.every((segment) => NAME.test(segment));
}

/** A bad detail costs only itself, so that a `blocked` is not lost over its message. */
function reportOf(id: string, fields: Map<string, string>): ProgramReport | undefined {
  const state = STATES.find((known) => known === fields.get('state'));
  if (!state) return undefined;
  const [progress = '', app = ''] = [fields.get('progress'), fields.get('app')];
  const details = {
    kind: state === 'blocked' ? KINDS.find((known) => known === fields.get('kind')) : undefined,
    progress: /^\d{1,3}$/.test(progress) && Number(progress) <= 100 ? Number(progress) : undefined,
    app: NAME.test(app) ? app : undefined,
    title: decoded(fields.get('title'), TITLE_BYTES),
    msg: decoded(fields.get('msg'), MESSAGE_BYTES),
  };
  return { id, state, ...Object.fromEntries(Object.entries(details).filter(([, value]) => value !== undefined)) };
}

function decoded(base64: string | undefined, mostBytes: number): string | undefined {
  if (!base64 || !BASE64.test(base64)) return undefined;
  const bytes = Buffer.from(base64, 'base64');
  if (bytes.length > mostBytes) return undefined;
  try {
    const text = UTF8.decode(bytes);
    return text && !/\p{Cc}/u.test(text) ? text : undefined;
  } catch {
    return undefined;
  }
}
