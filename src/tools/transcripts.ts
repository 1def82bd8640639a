import * as z from 'zod';
import { LIMITS } from '../protocol/limits';
import { Refusal } from '../protocol/refusal';
import type { TranscriptRecord } from '../protocol/transcript';
import type { Call } from '../server/tool';
import { terminalFolder } from '../store/layout';
import { readTranscript, searchTranscript } from '../store/transcripts/reader';
import { byId, cursor, declare, type Services, targetOf, terminalId } from './declare';

const access = { effect: 'reads', onSelf: true, onClosed: true, reveals: true, targets: byId } as const;

async function savedFolderOf(call: Call, { terminals, stateDir }: Services): Promise<string> {
  const { id } = targetOf(call);
  await terminals.link.call('flushTranscript', { id });
  return terminalFolder(stateDir, id);
}

function lineOf(record: TranscriptRecord): string {
  if ('text' in record) return record.text;
  if ('turn' in record) return `[${record.turn}] ${record.said}`;
  if ('note' in record) return `[${record.note}]`;
  return `[${record.from} sent ${record.sent === null ? 'text that was not echoed' : JSON.stringify(record.sent)}]`;
}

function noteOn(damaged: number, services: Services): string | undefined {
  if (damaged) return `${damaged} damaged records were skipped.`;
  return services.settings().transcripts.enabled ? undefined : 'The person has switched transcripts off.';
}

const read = declare({
  name: 'transcript_read',
  description: "Reads a terminal's whole record from its start, also once it is closed, with what agents sent to it.",
  returns: '`{text, cursor, truncated, note?}`. If `truncated`, read on with `cursor`',
  parameters: {
    id: terminalId,
    lines: z.int().min(1).optional().describe('Start this many lines before the end'),
    cursor: cursor.optional().describe('From the last page'),
    times: z.boolean().default(false).describe('Start each line with its time'),
  },
  positional: ['id'],
  untrusted: ['text'],
  ...access,
  async handle({ lines, cursor, times }, call, services) {
    if (lines !== undefined && cursor !== undefined) throw new Refusal('BadParams', 'Give lines or cursor, not both.');
    const folder = await savedFolderOf(call, services);
    // Times and brackets add to the text, so a page that has outgrown the limit is read again, shorter.
    for (let maxBytes: number = LIMITS.replyTextBytes; ;) {
      const page = await readTranscript(folder, { cursor, lastLines: lines, maxBytes, withShielded: false });
      const text = page.records.map((record) => `${times ? `${record.at} ` : ''}${lineOf(record)}\n`).join('');
      const excess = Buffer.byteLength(text) / LIMITS.replyTextBytes;
      if (excess <= 1 || page.records.length === 1) {
        return { text, cursor: page.cursor, truncated: page.more, note: noteOn(page.damaged, services) };
      }
      maxBytes = Math.floor((maxBytes / excess) * 0.9);
    }
  },
});

const search = declare({
  name: 'transcript_search',
  description: "Finds literal text in a terminal's whole record, oldest first, also once it is closed.",
  returns: '`{hits: [{at, text}], cursor?}`. While there is a cursor, there is more to search',
  parameters: {
    id: terminalId,
    text: z.string().min(1).max(LIMITS.patternChars).describe('Case matters'),
    cursor: cursor.optional().describe('From the last page'),
  },
  positional: ['id', 'text'],
  untrusted: ['hits'],
  ...access,
  async handle({ text, cursor }, call, services) {
    const folder = await savedFolderOf(call, services);
    const page = await searchTranscript(folder, { text, cursor, withShielded: false, signal: call.signal });
    return { hits: page.hits.map((hit) => ({ at: hit.at, text: hit.text })), cursor: page.cursor };
  },
});

export const transcriptTools = [read, search];
