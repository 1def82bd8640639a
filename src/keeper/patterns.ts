import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { withDeadline } from '../protocol/emitter';
import { LIMITS } from '../protocol/limits';
import { Refusal } from '../protocol/refusal';
import { oneLine } from '../protocol/text';
import type { PatternJob, PatternResult } from './patternThread';

const IDLE_MS = 60_000;

/** Searches on a thread of its own. RE2 takes linear time, but a large pattern's constant could still stall terminals. */
export class Patterns {
  private thread?: Worker;
  private last: Promise<unknown> = Promise.resolve();
  private idle?: NodeJS.Timeout;

  constructor(private readonly script: string) {}

  search(job: PatternJob): Promise<{ start: number; end: number } | null> {
    const result = this.last.then(() => this.run(job));
    this.last = result.catch(() => undefined);
    return result;
  }

  private async run(job: PatternJob): Promise<{ start: number; end: number } | null> {
    clearTimeout(this.idle);
    const result = await this.ask(job).catch(() => {
      this.stop();
      return { error: 'it costs too much to search for; use a simpler one' };
    });
    this.idle = setTimeout(() => this.stop(), IDLE_MS).unref();
    if (result && 'error' in result) {
      throw new Refusal('BadParams', `pattern cannot be used (RE2 syntax): ${oneLine(result.error)}.`);
    }
    return result;
  }

  private async ask(job: PatternJob): Promise<PatternResult> {
    if (!this.thread) {
      this.thread = new Worker(this.script, { resourceLimits: { maxOldGenerationSizeMb: 256 } });
      this.thread.on('error', () => undefined);
      await once(this.thread, 'online');
    }
    const { thread } = this;
    thread.postMessage(job);
    const replies = await withDeadline(LIMITS.patternMs, undefined, (signal) => once(thread, 'message', { signal }));
    return replies[0] as PatternResult;
  }

  private stop(): void {
    void this.thread?.terminate();
    this.thread = undefined;
  }
}
