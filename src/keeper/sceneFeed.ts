import type { Foreground, Scene, SceneCheck } from '../protocol/link';
import type { Emulator } from '../screen/emulator';
import { Frames } from '../screen/frames';
import type { Masker } from '../screen/masker';
import { shapeOf } from '../protocol/scene';

/** Long enough for one repaint to arrive whole, and short enough that a prompt is known at once. */
const GATHER_MS = 4;
const GAP_MS = 40;
/** No interactive program prints this much between two scenes, so a flood is looked at seldom. */
const FLOOD_CHARS = 64 * 1024;
const FLOOD_GAP_MS = 250;
/** A program that has opened a synchronised update may never close it. */
const UPDATE_MS = 200;

export interface SceneSource {
  foreground(): Foreground;
  personInputs(): number;
  /** False while the shell itself has the terminal. */
  wanted(): boolean;
  send(scene: Scene): void;
}

/** Tells the host what a running program shows, as often as it changes and no more often than it can matter. */
export class SceneFeed {
  private readonly frames: Frames;
  private pasteModeEnds = 0;
  private closely = false;
  private sent = '';
  private sentAt = -Infinity;
  private printedChars = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    emulator: Emulator,
    masker: Masker,
    private readonly source: SceneSource,
  ) {
    this.frames = new Frames(emulator, (text) => masker.mask(text));
    emulator.terminal.parser.registerCsiHandler({ prefix: '?', final: 'l' }, (modes) => {
      if (modes.includes(2004)) this.pasteModeEnds++;
      return false;
    });
  }

  changed(chars = 0): void {
    this.printedChars += chars;
    if (this.timer || !this.source.wanted()) return;
    const since = performance.now();
    const look = (): void => {
      const now = performance.now();
      const gapLeft = this.sentAt + (this.printedChars > FLOOD_CHARS ? FLOOD_GAP_MS : this.closely ? 0 : GAP_MS) - now;
      if (gapLeft > 0) this.timer = setTimeout(look, gapLeft);
      else if (this.frames.midUpdate && now - since < UPDATE_MS) this.timer = setTimeout(look, GATHER_MS);
      else this.send();
    };
    this.timer = setTimeout(look, GATHER_MS);
  }

  /** Sends the scene now if it has changed. Half a repaint is not sent, and follows when it is whole. */
  flush({ again = false } = {}): void {
    if (again) this.sent = '';
    if (!this.timer || !this.frames.midUpdate) this.send();
  }

  watchClosely(on: boolean): void {
    this.closely = on;
  }

  programEnded(): void {
    this.closely = false;
    this.frames.forgetProgram();
    this.sent = '';
  }

  /** Whether what a writer relies on is still so, while an animation elsewhere goes on. */
  stillShows({ foreground, rows, shape }: SceneCheck): boolean {
    const frame = this.frames.take();
    if (this.source.foreground().group !== foreground || shapeOf(frame) !== shape) return false;
    return rows.every(([y, row]) => JSON.stringify(frame.rows[y]) === JSON.stringify(row));
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private send(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.source.wanted()) return;
    const { pasteModeEnds, source } = this;
    const scene = {
      ...this.frames.take(),
      foreground: source.foreground(),
      personInputs: source.personInputs(),
      pasteModeEnds,
    };
    const text = JSON.stringify(scene);
    this.printedChars = 0;
    this.sentAt = performance.now();
    if (text !== this.sent) source.send(scene);
    this.sent = text;
  }
}
