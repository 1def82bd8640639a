import { LIMITS } from '../protocol/limits';
import type { Typing } from '../protocol/link';
import { shorten } from '../protocol/text';
import type { SentRecord, TranscriptRecord } from '../protocol/transcript';
import { Excerpt, type Place, placeAfter } from '../screen/excerpt';
import { type Lines, startOfLine } from '../screen/history';
import type { Masker } from '../screen/masker';
import { type Screen, withoutBlankEnd } from '../screen/screen';
import type { TranscriptWriter } from '../store/transcripts/writer';
import { RepaintFilter } from './repaintFilter';

const ECHO_CHARS = 200;
const WAITING_SENDS = 32;

/** What another terminal typed, kept back until the line that it was typed on is recorded. */
interface WaitingSend {
  line: number;
  record: SentRecord;
  /** Until the text is seen on screen, it may be a password. */
  unseen?: { text: string; place: Place };
}

export interface RecorderOptions {
  screen: Screen;
  masker: Masker;
  /** Undefined while transcripts are off. */
  writer(): TranscriptWriter | undefined;
  saved(): void;
  failed(error: unknown): void;
}

const compact = (text: string): string => text.replace(/\s+/g, '');

/** Writes a terminal's transcript: each line as it leaves the screen, dated when it was printed, and the screen. */
export class Recorder {
  shielded = false;
  private readonly screen: Screen;
  private readonly repaints = new RepaintFilter();
  /** Each says that the lines before `line` were finished by `at`. */
  private stamps: { line: number; at: number }[] = [];
  private printedAt = Date.now();
  private sends: WaitingSend[] = [];
  private timer?: NodeJS.Timeout;
  private finished = false;

  constructor(private readonly options: RecorderOptions) {
    this.screen = options.screen;
    this.screen.onLinesLeft((lines) => this.write((writer) => this.recordLines(writer, lines)));
    this.screen.onCleared(() => {
      this.repaints.cleared();
      this.stamps = [];
    });
  }

  printed(at: number): void {
    this.printedAt = at;
    const line = this.screen.cursorLine();
    this.stamps = this.stamps.filter((stamp) => stamp.line > this.screen.history.end);
    if (line > (this.stamps.at(-1)?.line ?? 0)) this.stamps.push({ line, at });
    this.saveSoon();
  }

  entered(): void {
    this.repaints.forget();
  }

  sent({ from, record }: Typing): void {
    const live = this.screen.live();
    const text = 'text' in record ? this.options.masker.mask(record.text) : undefined;
    this.sends.push({
      line: live.cursor.line,
      record: { ...this.dated(Date.now()), from, sent: 'keys' in record ? record.keys : null },
      unseen: text === undefined ? undefined : { text, place: placeAfter(live) },
    });
    // On the alternate screen no line ever leaves.
    const overdue = this.sends.splice(0, this.sends.length - WAITING_SENDS);
    for (const send of overdue) this.write((writer) => writer.append(this.resolve(send)));
    this.saveSoon();
  }

  saveSoon(): void {
    this.timer ??= setTimeout(() => this.save(), LIMITS.transcriptFlushMs);
  }

  /** Does nothing if all has been saved. */
  save(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.write((writer) => {
      writer.saveScreen(this.screenRecords());
      this.options.saved();
    });
  }

  /** The last screen becomes part of the record. */
  finish(note: string): void {
    clearTimeout(this.timer);
    this.write((writer) => {
      for (const record of [...this.screenRecords(), { ...this.dated(Date.now()), note }]) writer.append(record);
      writer.saveScreen([]);
      this.options.saved();
    });
    this.finished = true;
  }

  private write(action: (writer: TranscriptWriter) => void): void {
    try {
      const writer = this.finished ? undefined : this.options.writer();
      if (writer) action(writer);
      else this.sends = [];
    } catch (error) {
      this.options.failed(error);
    }
  }

  private recordLines(writer: TranscriptWriter, { first, count, text, shielded }: Lines): void {
    const end = first + count;
    for (let line = first; line < end;) {
      for (const send of this.takeSendsUpTo(line)) writer.append(this.resolve(send));
      const stamp = this.stamps.find((candidate) => candidate.line > line);
      const stop = Math.min(end, stamp?.line ?? end, ...this.sends.map((send) => send.line));
      const cut = stop === end ? text.length : startOfLine(text, stop - line);
      const fresh = this.repaints.take(text.slice(0, cut));
      if (fresh) writer.appendLines(fresh, stamp?.at ?? Date.now(), shielded);
      text = text.slice(cut);
      line = stop;
    }
  }

  private takeSendsUpTo(line: number): WaitingSend[] {
    const due = this.sends.filter((send) => send.line <= line);
    if (due.length) this.sends = this.sends.filter((send) => send.line > line);
    return due;
  }

  private screenRecords(): TranscriptRecord[] {
    const { first, lines, alternate = [] } = this.screen.live();
    const shown = withoutBlankEnd(lines.map((line) => line.trimEnd()));
    const records: TranscriptRecord[] = [];
    let sends = this.sends;
    for (const [row, text] of shown.entries()) {
      records.push(...sends.filter(({ line }) => line <= first + row).map((send) => this.resolve(send)));
      sends = sends.filter(({ line }) => line > first + row);
      const at = this.stamps.find(({ line }) => line > first + row)?.at ?? this.printedAt;
      if (!this.repaints.repeats(text, row)) records.push({ ...this.dated(at), text });
    }
    records.push(...sends.map((send) => this.resolve(send)));
    return records.concat(alternate.map((text) => ({ ...this.dated(this.printedAt), text })));
  }

  private resolve(send: WaitingSend): SentRecord {
    if (send.unseen) {
      const { text, place } = send.unseen;
      const output = new Excerpt(this.screen, place, text.length + LIMITS.replyTextBytes).text;
      if (compact(output).includes(compact(text).slice(-ECHO_CHARS))) {
        send.record.sent = shorten(text, LIMITS.lineBytes);
        send.unseen = undefined;
      }
    }
    return send.record;
  }

  private dated(at: number): { at: string; shielded?: true } {
    return { at: new Date(at).toISOString(), ...(this.shielded && { shielded: true }) };
  }
}
