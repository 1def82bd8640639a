import { parentPort } from 'node:worker_threads';
import { RE2JS } from 're2js';
import { messageOf } from '../protocol/errors';

export interface PatternJob {
  pattern: string;
  text: string;
  /** The text begins in the middle of a line, where `^` must not match. */
  midLine: boolean;
}

export type PatternResult = { start: number; end: number } | { error: string } | null;

const COMPILED_KEPT = 64;
const compiled = new Map<string, RE2JS>();

function search({ pattern, text, midLine }: PatternJob): PatternResult {
  try {
    if (compiled.size > COMPILED_KEPT) compiled.clear();
    const expression = compiled.get(pattern) ?? RE2JS.compile(pattern, RE2JS.MULTILINE);
    compiled.set(pattern, expression);
    // Asking whether is far quicker than asking where.
    if (!expression.test(text)) return null;
    const lead = midLine ? ' ' : '';
    const matcher = expression.matcher(lead + text);
    return matcher.find(lead.length)
      ? { start: matcher.start() - lead.length, end: matcher.end() - lead.length }
      : null;
  } catch (error) {
    return { error: messageOf(error) };
  }
}

parentPort?.on('message', (job: PatternJob) => parentPort?.postMessage(search(job)));
