import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal } from '@xterm/headless';

// The only file that touches xterm's private API. Its public scroll event loses and doubles lines, so the version
// is pinned and the screen tests guard what is assumed here.

export interface Size {
  cols: number;
  rows: number;
}

export interface Row {
  readonly isWrapped: boolean;
  readonly length: number;
}

interface PrivateRow extends Row {
  _data: Uint32Array;
  _combined: Record<number, string>;
}

interface PrivateBuffer {
  x: number;
  y: number;
  ybase: number;
  scrollTop: number;
  scrollBottom: number;
  lines: { get(index: number): PrivateRow | undefined };
}

type CsiHandler = (sequence: { params: Int32Array }, protect?: boolean) => boolean;

const REPEATED_BY_ROW = ['scrollUp', 'scrollDown', 'insertLines', 'deleteLines'] as const;
const REPEATED_BY_COLUMN = ['cursorForwardTab', 'cursorBackwardTab'] as const;
type HandlerName =
  | (typeof REPEATED_BY_ROW | typeof REPEATED_BY_COLUMN)[number]
  | 'repeatPrecedingCharacter'
  | 'eraseInDisplay'
  | 'cursorPosition';

interface PrivateCore {
  _bufferService: {
    buffers: Record<'normal' | 'alt' | 'active', PrivateBuffer>;
    scroll(attributes: unknown, isWrapped?: boolean): void;
  };
  _inputHandler: Record<HandlerName, CsiHandler> & {
    parse(text: string): void;
    fullReset(): boolean;
    _parser: { currentState: number };
  };
}

const PARSER_GROUND = 0;
const WORDS_PER_CELL = 3;
const CODE_POINT = 0x1fffff;
const COMBINED = 0x200000;
const WIDTH_SHIFT = 22;
const SPACE = 0x20;
/** Real programs repeat a character to fill a row or two; a count of millions would stall every terminal. */
const MOST_REPEATS = 2000;

/** No real character has more UTF-16 units, with all its combining marks. */
const CELL_CHARS = 16;

/** Room that `encodeRow` may need. */
export const MOST_BYTES_PER_CELL = CELL_CHARS * 3;

/** Writes the text of a row's first `cells` cells as UTF-8, without the unwritten ones at its end. Returns the new end. */
export function encodeRow(row: Row, cells: number, into: Buffer, start: number): number {
  const { _data: data, _combined: combined } = row as PrivateRow;
  let count = Math.min(cells, row.length);
  while (count > 0 && !((data[(count - 1) * WORDS_PER_CELL] as number) & (CODE_POINT | COMBINED))) count--;
  let end = start;
  for (let cell = 0; cell < count; cell++) {
    const content = data[cell * WORDS_PER_CELL] as number;
    const code = content & CODE_POINT;
    if (content & COMBINED) end += into.write((combined[cell] ?? '').slice(0, CELL_CHARS), end);
    else if (code >= 0x80) end += into.write(String.fromCodePoint(code), end);
    else if (code) into[end++] = code;
    else if (content >>> WIDTH_SHIFT) into[end++] = SPACE;
  }
  return end;
}

/** One of the two screens. Row 0 is its top, and negative rows are scrollback. */
export interface Grid {
  readonly x: number;
  readonly y: number;
  readonly region: { top: number; bottom: number };
  row(y: number): Row | undefined;
}

function gridOf(buffer: PrivateBuffer): Grid {
  return {
    x: buffer.x,
    y: buffer.y,
    region: { top: buffer.scrollTop, bottom: buffer.scrollBottom },
    row: (y) => (buffer.ybase + y < 0 ? undefined : buffer.lines.get(buffer.ybase + y)),
  };
}

/** Each is called just before the normal screen loses text. */
export interface LossHandlers {
  rowLeaving(row: Row, continues: boolean): void;
  clearing(): void;
}

/** A headless xterm that parses at once and says what is about to leave its screen. */
export class Emulator {
  readonly terminal: Terminal;
  private readonly core: PrivateCore;
  private justHomed = false;

  constructor(size: Size, scrollback: number, losses: LossHandlers) {
    this.terminal = new Terminal({ ...size, scrollback, allowProposedApi: true, logLevel: 'off' });
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.unicode.activeVersion = '11';
    this.core = (this.terminal as unknown as { _core: PrivateCore })._core;
    this.reportScrolling(losses);
    this.reportClearing(losses);
    // Registered last, so the counts are clamped before anything else sees them.
    for (const name of REPEATED_BY_ROW) this.clampCount(name, () => this.terminal.rows);
    for (const name of REPEATED_BY_COLUMN) this.clampCount(name, () => this.terminal.cols);
    this.boundRepeats();
    // xterm would keep a record of every link printed on a line. Only the tab has a use for them.
    this.terminal.parser.registerOscHandler(8, () => true);
  }

  parse(text: string): void {
    this.core._inputHandler.parse(text);
    this.justHomed &&= text.endsWith('H') || !this.atRest;
  }

  /** False in the middle of an escape sequence. */
  get atRest(): boolean {
    return this.core._inputHandler._parser.currentState === PARSER_GROUND;
  }

  get onAlternate(): boolean {
    const { buffers } = this.core._bufferService;
    return buffers.active !== buffers.normal;
  }

  grid(which: 'normal' | 'alt' | 'active'): Grid {
    return gridOf(this.core._bufferService.buffers[which]);
  }

  /** Blanks the scrollback and keeps its height, so that a resize moves rows here as it does in the tab. */
  blankScrollback(): void {
    const { lines, ybase } = this.core._bufferService.buffers.normal;
    for (let index = 0; index <= ybase; index++) {
      const row = lines.get(index);
      if (row && index < ybase)
        row._data.forEach((_, at) => (row._data[at] = at % WORDS_PER_CELL ? 0 : 1 << WIDTH_SHIFT));
      if (row) Object.assign(row, { isWrapped: false });
    }
  }

  private boundRepeats(): void {
    this.clampCount('repeatPrecedingCharacter', () => MOST_REPEATS);
    this.before('repeatPrecedingCharacter', () => {
      const { x, y, ybase, lines } = this.core._bufferService.buffers.active;
      const combined = lines.get(ybase + y)?._combined ?? {};
      for (const cell of [x - 1, x - 2]) if (combined[cell]) combined[cell] = combined[cell].slice(0, CELL_CHARS);
    });
  }

  private reportScrolling(losses: LossHandlers): void {
    const service = this.core._bufferService;
    const leave = (count: number): void => {
      const { normal, active } = service.buffers;
      if (active !== normal || normal.scrollTop !== 0) return;
      for (let y = 0; y < count && y <= normal.scrollBottom; y++) {
        const row = normal.lines.get(normal.ybase + y);
        const next = y < normal.scrollBottom ? normal.lines.get(normal.ybase + y + 1) : undefined;
        if (row) losses.rowLeaving(row, next?.isWrapped ?? false);
      }
    };
    const scroll = service.scroll.bind(service);
    service.scroll = (attributes, isWrapped) => {
      leave(1);
      scroll(attributes, isWrapped);
    };
    this.before('scrollUp', (params) => leave(params[0] || 1));
  }

  private reportClearing(losses: LossHandlers): void {
    this.before('cursorPosition', (params) => (this.justHomed = (params[0] ?? 0) <= 1));
    this.before('eraseInDisplay', ([mode]) => {
      const { x, y } = this.grid('active');
      // A line editor also erases down from the first cell, but it gets there by a carriage return.
      const wholeScreen = mode === 2 || (mode === 0 && x === 0 && y === 0 && this.justHomed);
      if (wholeScreen && !this.onAlternate) losses.clearing();
    });
    const handler = this.core._inputHandler;
    const fullReset = handler.fullReset.bind(handler);
    handler.fullReset = () => {
      losses.clearing();
      return fullReset();
    };
  }

  private clampCount(name: HandlerName, most: () => number): void {
    this.before(name, (params) => (params[0] = Math.min(params[0] ?? 0, most())));
  }

  private before(name: HandlerName, observe: (params: Int32Array) => unknown): void {
    const handler = this.core._inputHandler;
    const original = handler[name].bind(handler);
    handler[name] = (sequence, protect) => {
      observe(sequence.params);
      return original(sequence, protect);
    };
  }
}
