import { SerializeAddon } from '@xterm/addon-serialize';
import type { Emulator } from './emulator';

/** Private modes that the serialize add-on leaves out: the cursor, mouse encodings and colour-scheme reports. */
const UNSERIALIZED_MODES = new Set([12, 25, 1005, 1006, 1015, 1016, 2031]);
const KITTY_STACK_DEPTH = 16;
const RESET = '\x1bc';

/** Writes the sequences that bring another terminal to the emulator's state. */
export class Snapshots {
  private readonly serializer = new SerializeAddon();
  private readonly modes = new Map<number, 'h' | 'l'>();
  private cursorShape = 0;
  private kitty = { normal: [0], alt: [0] };

  constructor(private readonly emulator: Emulator) {
    emulator.terminal.loadAddon(this.serializer);
    for (const final of ['h', 'l'] as const) {
      this.observe({ prefix: '?', final }, (modes) => {
        for (const mode of modes.filter((candidate) => UNSERIALIZED_MODES.has(candidate))) {
          // The last one set wins among the mouse encodings, so the order is kept.
          this.modes.delete(mode);
          this.modes.set(mode, final);
        }
      });
    }
    this.observe({ intermediates: ' ', final: 'q' }, ([shape = 0]) => (this.cursorShape = shape));
    this.observeKittyKeys();
    emulator.terminal.parser.registerEscHandler({ final: 'c' }, () => {
      this.modes.clear();
      this.cursorShape = 0;
      this.kitty = { normal: [0], alt: [0] };
      return false;
    });
  }

  take({ withScrollback }: { withScrollback: boolean }): string {
    const { x, y, region } = this.emulator.grid('active');
    const { rows, modes } = this.emulator.terminal;
    const parts = [RESET, this.serializer.serialize(withScrollback ? {} : { scrollback: 0 })];
    if (region.top > 0 || region.bottom < rows - 1) {
      // Setting the region homes the cursor.
      const row = y - (modes.originMode ? region.top : 0);
      parts.push(`\x1b[${region.top + 1};${region.bottom + 1}r\x1b[${row + 1};${x + 1}H`);
    }
    for (const [mode, final] of this.modes) parts.push(`\x1b[?${mode}${final}`);
    if (this.cursorShape) parts.push(`\x1b[${this.cursorShape} q`);
    const [base, ...pushed] = this.kittyStack;
    if (base) parts.push(`\x1b[=${base}u`);
    for (const flags of pushed) parts.push(`\x1b[>${flags}u`);
    return parts.join('');
  }

  private get kittyStack(): number[] {
    return this.kitty[this.emulator.onAlternate ? 'alt' : 'normal'];
  }

  private observeKittyKeys(): void {
    this.observe({ prefix: '>', final: 'u' }, ([flags = 0]) => {
      if (this.kittyStack.push(flags) > KITTY_STACK_DEPTH) this.kittyStack.shift();
    });
    this.observe({ prefix: '<', final: 'u' }, ([count]) => {
      this.kittyStack.splice(-(count || 1));
      if (!this.kittyStack.length) this.kittyStack.push(0);
    });
    this.observe({ prefix: '=', final: 'u' }, ([flags = 0, how]) => {
      const current = this.kittyStack.pop() ?? 0;
      this.kittyStack.push(how === 2 ? current | flags : how === 3 ? current & ~flags : flags);
    });
  }

  private observe(id: { prefix?: string; intermediates?: string; final: string }, see: (params: number[]) => unknown) {
    this.emulator.terminal.parser.registerCsiHandler(id, (params) => {
      see(params.filter((param) => typeof param === 'number'));
      return false;
    });
  }
}
