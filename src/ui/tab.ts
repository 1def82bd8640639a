import * as vscode from 'vscode';
import type { Host } from '../host';
import { PERSON } from '../marks/marks';
import type { Size } from '../screen/emulator';
import type { Terminal } from '../terminals/terminal';
import { quoteIfDroppedPath } from './droppedPath';
import { tabName } from './labels';

/** A quick command would make the name flicker. */
const RENAME_MS = 120;

const sizeOf = ({ columns, rows }: vscode.TerminalDimensions): Size => ({ cols: columns, rows });

/** A terminal's tab. It holds no state: the keeper feeds it, and gets its keys. */
export class Tab implements vscode.Pseudoterminal {
  terminal?: Terminal;
  view?: vscode.Terminal;
  /** Settles once the tab has opened, and its terminal has started. */
  readonly ready: Promise<Terminal>;

  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  private readonly ended = new vscode.EventEmitter<number | void>();
  readonly onDidClose = this.ended.event;
  private readonly renamed = new vscode.EventEmitter<string>();
  readonly onDidChangeName = this.renamed.event;

  private opened?: (size: Size | undefined) => void;
  private size?: Size;
  private typedEarly = '';
  private attached = false;
  private gone = false;
  private exitShown = false;
  private reopened = false;
  private renaming?: NodeJS.Timeout;

  /** A new terminal starts only when its tab has opened, so that its first prompt is drawn at the right width. */
  constructor(
    private readonly host: Host,
    private readonly source: Terminal | ((size?: Size) => Promise<Terminal>),
  ) {
    if (typeof source !== 'function') this.terminal = source;
    this.ready = new Promise<Size | undefined>((resolve) => (this.opened = resolve))
      .then((size) => (typeof source === 'function' ? source(size) : source))
      .then((terminal) => this.attach(terminal));
    this.ready.catch(() => this.ended.fire());
  }

  open(dimensions: vscode.TerminalDimensions | undefined): void {
    this.size = dimensions && sizeOf(dimensions);
    this.opened?.(this.size);
  }

  close(): void {
    if (this.attached && this.terminal && !this.terminal.closed) {
      this.host.terminals.link.tell('detach', { id: this.terminal.id });
    }
    this.attached = false;
    this.gone = true;
    clearTimeout(this.renaming);
  }

  handleInput(data: string): void {
    if (!this.attached || !this.terminal) this.typedEarly += data;
    else if (!this.terminal.closed) {
      const { id, program } = this.terminal.record;
      this.host.terminals.link.tell('input', { id, data: quoteIfDroppedPath(data, program) });
    }
  }

  setDimensions(dimensions: vscode.TerminalDimensions): void {
    this.size = sizeOf(dimensions);
    if (!this.attached || !this.terminal || this.terminal.closed) return;
    this.host.usualSize = this.size;
    this.host.terminals.link.tell('resize', { id: this.terminal.id, ...this.size });
  }

  write(data: string): void {
    this.written.fire(data);
  }

  /** Brings the tab up to date with its terminal. */
  refresh(): void {
    const { terminal } = this;
    if (!terminal || !this.attached) return;
    const { exit } = terminal.status ?? {};
    if (terminal.closed) return this.ended.fire();
    if (exit && !this.exitShown) {
      this.exitShown = true;
      // The person's own tab closes as an ordinary one does. A worker's stays, so that its last words can be read.
      if (terminal.record.openedBy === PERSON && !terminal.closing && !this.reopened) this.ended.fire(exit.code);
      else this.write(`\r\n\x1b[0;2m[exited with code ${exit.code}]\x1b[0m\x1b[?25l`);
    }
    this.renaming ??= setTimeout(() => {
      this.renaming = undefined;
      this.renamed.fire(tabName(terminal));
    }, RENAME_MS);
  }

  private async attach(terminal: Terminal): Promise<Terminal> {
    this.terminal = terminal;
    this.reopened = terminal === this.source && !terminal.running;
    if (this.gone) return terminal;
    const { link } = this.host.terminals;
    if (this.size) link.tell('resize', { id: terminal.id, ...(this.host.usualSize = this.size) });
    const shown = link.call('attach', { id: terminal.id });
    this.attached = true;
    if (this.typedEarly) this.handleInput(this.typedEarly);
    this.typedEarly = '';
    await shown;
    this.renamed.fire(tabName(terminal));
    this.refresh();
    return terminal;
  }
}
