/** Past this a frame is ordinary output, and is no longer compared. */
const FRAME_LINES = 2000;

/** A spinner's glyph is no letter or digit, so its frames compare equal. */
const essenceOf = (line: string): string => line.replace(/[^\p{L}\p{N}]+/gu, '');

/** Keeps a program that clears the screen and paints it again from being recorded each time. */
export class RepaintFilter {
  private previous: string[] = [];
  private frame: string[] = [];

  cleared(): void {
    // Programs often clear twice in a row.
    if (!this.frame.length) return;
    this.previous = this.frame;
    this.frame = [];
  }

  /** After an Enter, the same text again is a second run. */
  forget(): void {
    this.previous = [];
  }

  /** Whether the line `ahead` lines from now stood at the same place in the last frame. */
  repeats(line: string, ahead = 0): boolean {
    const old = this.previous[this.frame.length + ahead];
    return old !== undefined && old === essenceOf(line);
  }

  /** Takes whole lines, each with its newline, and returns those that are new. */
  take(text: string): string {
    let kept = '';
    let index = 0;
    while (index < text.length && this.frame.length < FRAME_LINES) {
      const line = text.slice(index, text.indexOf('\n', index) + 1);
      if (!this.repeats(line)) kept += line;
      this.frame.push(essenceOf(line));
      index += line.length;
    }
    return kept + text.slice(index);
  }
}
