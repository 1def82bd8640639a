import { LIMITS } from '../protocol/limits';
import type { Snapshots } from '../screen/snapshots';

/** A Pseudoterminal has no flow control, but it answers this query once it has shown all that came before. */
const MARKER = '\x1b[?7777$p';
const ACKNOWLEDGEMENT = '\x1b[?7777;0$y';
/** Enough in flight to keep the tab busy, and little enough that Ctrl-C shows at once. */
const MARKER_CHARS = 32 * 1024;
const MARKERS_IN_FLIGHT = 4;
const LOST_REPLY_MS = 2000;
/** A line costs the tab far more than a character, and time in the tab is time that other extensions wait. */
const LINE_COST = 16;
const PICTURE_MS = 60;
/** Time for a program to stop at Ctrl-C, so that the next picture has the prompt. */
const INTERRUPTED_MS = 10;
const PRELUDE_CHARS = 64 * 1024;

/** DSR, DA, DECRQM and DECRQSS. The keeper answers these, so the tab must not see them. */
const KEEPER_QUERY = /\x1b\[(?:[56]n|\?6n|>?0?c|\??\d+\$p)|\x1bP\$q[^\x1b]*\x1b\\/g;
/** Colours, the clipboard, kitty keys, the version and window sizes, which only the tab knows. */
const VIEWER_QUERY = /\x1b\](?:4;\d+|1[012]|52;\w*);\?(?:\x07|\x1b\\)|\x1b\[(?:\?u|>0?q|1[468]t|\?996n)/g;
/** A marker would part these from the character before them. */
const JOINS_PREVIOUS = /^(?:\x1b\[\d*b|\p{M}|\u200d)/u;

/**
 * Passes a terminal's output to its tab, no faster than the tab shows it and without ever holding up the program.
 * A tab that falls far behind gets pictures of the screen until the flood has ended.
 */
export class ViewerFeed {
  private send?: (data: string) => void;
  /** All the output so far, while it is short and no tab has seen it. Unlike a picture, it has the command marks. */
  private prelude: string | undefined = '';
  private unfinished = '';
  private queue: string[] = [];
  private queued = 0;
  private sinceMarker = 0;
  /** One entry a marker in flight: what to do at its acknowledgement. */
  private awaited: (() => void)[][] = [];
  private lostReply?: NodeJS.Timeout;
  /** Set during a flood: the output since the last picture. */
  private skipped?: number;
  private pause?: NodeJS.Timeout;
  private tabOwesReply = false;

  constructor(private readonly snapshots: Snapshots) {}

  attach(send: (data: string) => void): void {
    const { prelude } = this;
    this.detach();
    this.send = send;
    this.prelude = undefined;
    const start = prelude?.replace(VIEWER_QUERY, '') ?? this.snapshots.take({ withScrollback: true });
    if (start) send(start);
  }

  detach(): void {
    this.send = this.skipped = undefined;
    this.dropQueue();
    while (this.awaited.length) this.acknowledge();
  }

  push(output: string, parserAtRest: boolean): void {
    const text = this.wholeSequences(output, parserAtRest).replace(KEEPER_QUERY, '');
    if (this.prelude !== undefined)
      this.prelude = this.prelude.length < PRELUDE_CHARS ? this.prelude + text : undefined;
    if (!this.send || !text) return;
    if (this.skipped !== undefined) {
      this.skipped += text.length;
      return;
    }
    this.tabOwesReply ||= text.search(VIEWER_QUERY) >= 0;
    this.queue.push(text);
    this.queued += text.length;
    if (this.queued > LIMITS.viewerQueueChars) this.startSkipping();
    this.pump();
  }

  /** A program takes the keeper's reply to mean that no other is coming, so it waits behind the tab's. */
  inTurn(reply: () => void): void {
    if (!this.send || !this.tabOwesReply || this.queue.length || this.skipped !== undefined) return reply();
    if (this.awaited.length >= MARKERS_IN_FLIGHT) return reply();
    this.send(this.marker(reply, () => (this.tabOwesReply &&= this.awaited.length > 0)));
  }

  /** Returns the input without the acknowledgements in it. */
  takeAcknowledgements(input: string): string {
    return input.replaceAll(ACKNOWLEDGEMENT, () => {
      this.acknowledge();
      return '';
    });
  }

  /** At Ctrl-C and at the exit, nobody wants to sit through a backlog. */
  catchUp(): void {
    if (this.queued > MARKER_CHARS) this.startSkipping();
    if (this.pause) this.pauseFor(INTERRUPTED_MS);
  }

  /** Sends all that is owed, since nothing more will come. */
  finish(): void {
    this.catchUp();
    const rest = this.skipped === undefined ? this.queue.join('') : this.snapshots.take({ withScrollback: true });
    this.skipped = undefined;
    this.dropQueue();
    if (rest) this.send?.(rest);
  }

  /** A marker or a picture may follow any piece, so none ends inside a sequence. */
  private wholeSequences(output: string, parserAtRest: boolean): string {
    const cut = parserAtRest ? output.length : output.lastIndexOf('\x1b');
    if (cut < 0) {
      if (this.unfinished.length < LIMITS.sequenceChars) this.unfinished += output;
      return '';
    }
    const whole = this.unfinished + output.slice(0, cut);
    this.unfinished = output.slice(cut);
    return whole;
  }

  private pump(): void {
    if (this.skipped !== undefined)
      return this.awaited.length || this.pause ? undefined : this.sendPicture(this.skipped);
    let batch = '';
    while (this.awaited.length < MARKERS_IN_FLIGHT) {
      const text = this.queue.shift();
      if (text === undefined) break;
      if (this.sinceMarker >= MARKER_CHARS * (JOINS_PREVIOUS.test(text) ? 2 : 1)) batch += this.marker();
      batch += text;
      this.queued -= text.length;
      this.sinceMarker += text.length + LINE_COST * (text.split('\n').length - 1);
    }
    if (batch) this.send?.(batch);
  }

  private startSkipping(): void {
    this.skipped = Infinity;
    this.dropQueue();
  }

  private sendPicture(sinceLastPicture: number): void {
    const floodEnded = sinceLastPicture < MARKER_CHARS;
    this.skipped = floodEnded ? undefined : 0;
    this.send?.(this.snapshots.take({ withScrollback: floodEnded }) + this.marker());
    if (!floodEnded) this.pauseFor(PICTURE_MS);
  }

  private pauseFor(ms: number): void {
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      this.pause = undefined;
      this.pump();
    }, ms);
  }

  private marker(...then: (() => void)[]): string {
    this.sinceMarker = 0;
    if (this.awaited.push(then) === 1) this.expectReply();
    return MARKER;
  }

  private acknowledge(): void {
    for (const action of this.awaited.shift() ?? []) action();
    this.expectReply();
    this.pump();
  }

  private expectReply(): void {
    clearTimeout(this.lostReply);
    if (this.awaited.length) this.lostReply = setTimeout(() => this.acknowledge(), LOST_REPLY_MS);
  }

  private dropQueue(): void {
    this.queue = [];
    this.queued = 0;
  }
}
