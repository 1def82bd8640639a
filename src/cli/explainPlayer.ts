import type { Frame } from '../protocol/frame';
import { Frames } from '../screen/frames';
import { HistoryBudget } from '../screen/history';
import { Masker } from '../screen/masker';
import { Screen } from '../screen/screen';
import type { Cast, CastEvent } from './explainCast';

/** Enough for a resize to bring back what it would in a live terminal. */
const SCROLLBACK_ROWS = 1000;

/** Plays a recording through the code that a live terminal's output passes. */
export class Player {
  private readonly screen: Screen;
  private readonly frames: Frames;
  private seconds = 0;

  constructor(private readonly cast: Cast) {
    const options = { scrollback: SCROLLBACK_ROWS, masker: new Masker(), budget: new HistoryBudget() };
    this.screen = new Screen({ ...cast.size, ...options });
    this.frames = new Frames(this.screen.emulator, (text) => text);
  }

  play(event: CastEvent): void {
    this.seconds = event.seconds;
    if ('output' in event) this.screen.write(event.output);
    else if ('resize' in event) this.screen.resize(event.resize);
  }

  get midUpdate(): boolean {
    return this.frames.midUpdate;
  }

  frame(): Frame {
    return this.frames.take();
  }

  /** The time in the recording, or the present if it is undated. */
  now(): Date {
    const then = new Date((this.cast.started?.getTime() ?? NaN) + this.seconds * 1000);
    return then.getTime() > 0 && then.getUTCFullYear() < 9999 ? then : new Date();
  }

  dispose(): void {
    this.screen.dispose();
  }
}
