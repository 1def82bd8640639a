import type { Scene } from '../protocol/link';
import type { Sensed } from '../terminals/terminal';
import { judge, type Verdict } from './judge';

const WORK_STARTS_MS = 5000;

/** A program that is no known agent, and is judged by its status reports alone. */
export class Reporting {
  verdict?: Verdict;
  private expecting?: NodeJS.Timeout;

  constructor(private readonly changed: (sensed: Sensed | undefined) => void) {}

  see(scene: Scene): void {
    const verdict = judge({ frame: scene, adapter: undefined, hook: undefined, now: new Date() });
    if (verdict.state !== this.verdict?.state) this.stopExpecting();
    this.verdict = verdict.state === 'unknown' ? undefined : verdict;
    this.tell();
  }

  /** After an Enter, its last report is about the work before. */
  expectWork(): void {
    this.stopExpecting();
    if (!this.verdict) return;
    this.expecting = setTimeout(() => {
      this.expecting = undefined;
      this.tell();
    }, WORK_STARTS_MS);
    this.tell();
  }

  stopExpecting(): void {
    clearTimeout(this.expecting);
    this.expecting = undefined;
  }

  private tell(): void {
    const { state, error } = this.verdict ?? {};
    const settled = state !== 'working' && !this.expecting;
    this.changed(state && { cli: null, state, draft: null, settled, starting: false, resetsAt: error?.resetsAt });
  }
}
