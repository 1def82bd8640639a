import assert from 'node:assert/strict';
import fc from 'fast-check';
import { keystrokesIn } from '../../src/screen/keystrokes';
import { parseKey } from '../../src/terminals/keys';
import { framePaste, safeText } from '../../src/terminals/paste';

describe("the tab's input", () => {
  const REPORTS = [
    '\x1b[I',
    '\x1b[O',
    '\x1b[<0;3;4M',
    '\x1b[M !!',
    '\x1b[?1;2c',
    '\x1b[?5u',
    '\x1b[?2026;2$y',
    '\x1b[8;24;80t',
  ];
  for (const report of [...REPORTS, '\x1b]11;rgb:1e1e/1e1e/1e1e\x1b\\', '\x1bP>|xterm.js(6.0)\x1b\\', '\x1b[?997;1n']) {
    it(`is no typing for ${JSON.stringify(report)}`, () => assert.equal(keystrokesIn(report).typed, false));
  }

  const LEAVES_TEXT = [
    ['a', true],
    ['\x7f', true],
    ['\x1b[A', true],
    ['ls\r', false],
    ['ls\rgit', true],
    ['abc\x03', false],
    ['\x1b[99;5u', false],
    ['\x1b[99;133u', false],
    ['\x1b[13u', false],
    ['\x1b[13;2u', true],
    ['\x1b\r', true],
    ['\x1b[200~one\rtwo\r\x1b[201~', true],
    ['\x1b[200~one\x1b[201~\r', false],
    ['\x0c', undefined],
    ['\x1b[13;1:3u', undefined],
    ['\x1b[57442;5u', undefined],
  ];
  for (const [input, expected] of LEAVES_TEXT) {
    it(`${JSON.stringify(input)} leaves text in the line: ${expected ?? 'as before'}`, () => {
      const { typed, leavesText } = keystrokesIn(input);
      assert.deepEqual([typed, leavesText], [true, expected]);
    });
  }
});

describe('a key name', () => {
  const BYTES = {
    ...{ enter: '\r', Enter: '\r', return: '\r', esc: '\x1b', tab: '\t', space: ' ', backspace: '\x7f' },
    ...{ q: 'q', Q: 'Q', '+': '+', é: 'é', 'shift+a': 'A', 'alt++': '\x1b+', 'alt+b': '\x1bb' },
    ...{ 'ctrl+c': '\x03', 'Ctrl+C': '\x03', 'ctrl+[': '\x1b', 'ctrl+space': '\0', 'ctrl+alt+d': '\x1b\x04' },
    ...{
      up: '\x1b[A',
      'ctrl+left': '\x1b[1;5D',
      'shift+tab': '\x1b[Z',
      f1: '\x1bOP',
      f12: '\x1b[24~',
      'shift+delete': '\x1b[3;2~',
    },
  };
  it('gives what an xterm sends', () => {
    for (const [name, bytes] of Object.entries(BYTES)) assert.equal(parseKey(name).bytes(false), bytes, name);
    assert.equal(parseKey('up').bytes(true), '\x1bOA');
  });

  it('is refused if it is unknown', () => {
    for (const name of ['', 'hello', 'ctrl+', 'hyper+a', 'ctrl+1', '\r', '\x1b[A', 'constructor', 'f13', '\ud83d']) {
      assert.throws(() => parseKey(name), { reason: 'BadParams' }, JSON.stringify(name));
    }
  });

  it('does not put a character on record', () => {
    assert.deepEqual(
      ['p', 'shift+p', 'ctrl+c', 'up'].map((name) => parseKey(name).name),
      ['character', 'character', 'ctrl+c', 'up'],
    );
  });
});

describe('a paste', () => {
  it('refuses every control character but tab and newline', () => {
    for (let code = 0; code < 0x100; code++) {
      const text = `a${String.fromCharCode(code)}b`;
      const isControl = (code < 0x20 && code !== 9 && code !== 10) || (code >= 0x7f && code < 0xa0);
      if (isControl) assert.throws(() => safeText(text), { reason: 'UnsafeText' }, `${code}`);
      else assert.equal(safeText(text), text);
    }
    assert.throws(() => safeText('a\x1b[201~b'), /"\\u001b" at index 1/);
  });

  it('counts its limit in bytes', () => {
    assert.equal(safeText('a'.repeat(256 * 1024)).length, 256 * 1024);
    assert.throws(() => safeText('漢'.repeat(90_000)), { reason: 'TooLarge' });
  });

  it('never holds an Enter or an end of its own', () => {
    const text = fc.string({ unit: fc.constantFrom('a', '\r', '\n', '\x1b', '[201~', '\x9b', '\t') });
    fc.assert(
      fc.property(text, fc.boolean(), (given, bracketedPaste) => {
        let framed;
        try {
          framed = framePaste(safeText(given), { submit: false, bracketedPaste });
        } catch (error) {
          return assert.equal(error.reason, 'UnsafeText');
        }
        assert.match(framed, bracketedPaste ? /^(\x1b\[200~[^\r\x1b\x9b]+\x1b\[201~)?$/ : /^[^\r\n\x1b\x9b]*$/);
      }),
      { seed: 3, numRuns: 500 },
    );
  });
});
