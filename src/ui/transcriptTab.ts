import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { until, withDeadline } from '../protocol/emitter';
import { messageOf } from '../protocol/errors';
import { LIMITS } from '../protocol/limits';
import type { Hit } from '../store/transcripts/pages';
import { TranscriptPager } from './transcriptPager';
import type { TranscriptStyles } from './transcriptStyles';
import { documentText, type Line, locate, renderFailure, renderPage } from './transcriptText';

export type Move = 'first' | 'earlier' | 'later' | 'latest';

/** VS Code takes new text in its own time, and says nothing if it gave up. */
const REDRAW_MS = 3000;
/** New output waits this long after an upward scroll, or it would pull the view back between two turns of the wheel. */
const GESTURE_MS = 400;

/** One open transcript: its page, and where its editors are scrolled to. */
export class TranscriptTab {
  /** Settles once the first page has been read. */
  readonly loaded: Promise<void>;
  private readonly pager: TranscriptPager;
  private lines: Line[] = [];
  private failure: string | undefined;
  private withTimes = false;
  private following = true;
  /** The top line after the last scroll to the bottom. Only the person scrolls that editor above it. */
  private resting: { editor: vscode.TextEditor; top: number; lines: number } | undefined;
  private lastScroll = { top: 0, upwardAt: -Infinity };
  private moving = false;
  private stale = false;
  private refreshing = false;
  private queue: Promise<unknown>;

  constructor(
    readonly uri: vscode.Uri,
    folder: string,
    private readonly styles: TranscriptStyles,
    private readonly announceChange: () => void,
  ) {
    this.pager = new TranscriptPager(folder);
    this.queue = this.loaded = this.read(() => this.pager.latest());
  }

  get text(): string {
    return documentText(this.lines);
  }

  move(move: Move): Promise<void> {
    return this.inTurn(async () => {
      const { hasEarlier, hasLater } = this.pager.page;
      await this.read(() => this.pager[move]());
      await this.redraw();
      // Land beside the text that the person came from.
      const atTop = move === 'first' || (move === 'earlier' && !hasEarlier) || (move === 'later' && hasLater);
      const line = atTop ? 0 : this.lines.length;
      for (const editor of this.editors) editor.selection = new vscode.Selection(line, 0, line, 0);
      if (atTop) await this.leaveBottomFor(new vscode.Range(0, 0, 0, 0), vscode.TextEditorRevealType.AtTop);
      else await this.scrollToBottom();
    });
  }

  /** Returns whether the hit is still there. */
  goTo(hit: Hit, text: string): Promise<boolean> {
    return this.inTurn(async () => {
      let item = -1;
      await this.read(async () => void (item = await this.pager.goTo(hit)));
      await this.redraw();
      const { line, from, to } = locate(this.lines, item, text);
      const selection = new vscode.Selection(line, from, line, to);
      for (const editor of this.editors) editor.selection = selection;
      await this.leaveBottomFor(selection, vscode.TextEditorRevealType.InCenter);
      return item >= 0;
    });
  }

  toggleTimes(): Promise<void> {
    return this.inTurn(async () => {
      this.withTimes = !this.withTimes;
      this.render();
      await this.redraw();
    });
  }

  /** Takes in new output. A hidden tab reads nothing, and a flood is shown a few times a second. */
  refresh(): void {
    this.stale = true;
    if (!this.refreshing) void this.keepUp();
  }

  scrolled(): void {
    const top = this.editors[0]?.visibleRanges[0]?.start.line ?? 0;
    this.lastScroll = { top, upwardAt: top < this.lastScroll.top ? performance.now() : this.lastScroll.upwardAt };
    if (!this.moving) this.noticeScrolling();
  }

  private async keepUp(): Promise<void> {
    this.refreshing = true;
    try {
      while (this.stale && this.editors.length > 0) {
        if (!this.scrollingUp) {
          this.stale = false;
          await this.inTurn(() => this.takeInOutput());
        }
        await delay(LIMITS.transcriptFlushMs);
      }
    } finally {
      this.refreshing = false;
    }
  }

  private async takeInOutput(): Promise<void> {
    const { page } = this.pager;
    if (page.hasLater) return this.redraw();
    await this.read(async () => {
      const followed = this.following;
      await this.pager.refresh(followed);
      this.noticeScrolling();
      if (!followed || this.following) return;
      // The person scrolled up while the page was being read, so it must not move on after all.
      this.pager.page = page;
      await this.pager.refresh(false);
    });
    const samePage = this.pager.page.from === page.from;
    const oldLineCount = this.editors[0]?.document.lineCount;
    // VS Code replaces a long text whole, which would drop what the person has selected.
    const selected = this.editors.map((editor) => ({ editor, selections: editor.selections }));
    await this.redraw();
    for (const { editor, selections } of samePage ? selected : []) {
      if (selections.some((selection) => !selection.isEmpty)) editor.selections = selections;
    }
    // The person may have scrolled meanwhile, to what was then the bottom.
    if (samePage) this.noticeScrolling(oldLineCount);
    if (samePage && this.scrollingUp) this.stale = true;
    else if (this.following) await this.scrollToBottom();
  }

  private noticeScrolling(lineCount = this.editors[0]?.document.lineCount ?? 0): void {
    const [editor] = this.editors;
    const [top, bottom] = [editor?.visibleRanges[0]?.start.line, editor?.visibleRanges.at(-1)?.end.line];
    if (top === undefined || bottom === undefined) return;
    // The text ends in a newline, so its last line is an empty one.
    if (bottom >= lineCount - 2) this.following = true;
    else if (this.resting && editor === this.resting.editor && top < this.resting.top) this.following = false;
  }

  private async scrollToBottom(): Promise<void> {
    // A text that has shrunk leaves the editor scrolled past its end, so come at the end from above.
    if (this.lines.length < (this.resting?.lines ?? 0)) {
      for (const editor of this.editors) editor.revealRange(new vscode.Range(0, 0, 0, 0));
    }
    await this.reveal(new vscode.Range(this.lines.length, 0, this.lines.length, 0));
    this.following = true;
    const [editor] = this.editors;
    this.resting = editor && { editor, top: editor.visibleRanges[0]?.start.line ?? 0, lines: this.lines.length };
  }

  private async leaveBottomFor(range: vscode.Range, type: vscode.TextEditorRevealType): Promise<void> {
    await this.reveal(range, type);
    this.following = false;
  }

  private async reveal(range: vscode.Range, type?: vscode.TextEditorRevealType): Promise<void> {
    for (const editor of this.editors) editor.revealRange(range, type);
    // `revealRange` has no answer. After a round trip to the window, `visibleRanges` reflects it.
    await vscode.commands.executeCommand('noop').then(undefined, () => undefined);
  }

  private async redraw(): Promise<void> {
    const { text } = this;
    const shown = (): boolean => this.editors.every(({ document }) => document.getText() === text);
    if (!shown() || this.editors.length === 0) this.announceChange();
    await withDeadline(REDRAW_MS, undefined, (signal) =>
      until(vscode.workspace.onDidChangeTextDocument, shown, signal),
    );
    for (const editor of this.editors) this.styles.apply(editor, this.lines);
  }

  private async read(move: () => Promise<void>): Promise<void> {
    this.failure = await move().then(() => undefined, messageOf);
    this.render();
  }

  private render(): void {
    this.lines = this.failure === undefined ? renderPage(this.pager.page, this.withTimes) : renderFailure(this.failure);
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.queue.then(() => {
      this.moving = true;
      return work().finally(() => (this.moving = false));
    });
    this.queue = done.catch(() => undefined);
    return done;
  }

  private get scrollingUp(): boolean {
    return performance.now() - this.lastScroll.upwardAt < GESTURE_MS;
  }

  private get editors(): vscode.TextEditor[] {
    return vscode.window.visibleTextEditors.filter(({ document }) => document.uri.toString() === this.uri.toString());
  }
}
