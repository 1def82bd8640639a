import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Emulator } from '../../src/screen/emulator';
import { Frames } from '../../src/screen/frames';
import { Masker } from '../../src/screen/masker';

const TOKEN = '0123456789abcdef'.repeat(4);
const report = (body) => `\x1b]7501;${body}\x1b\\`;
const base64 = (text) => Buffer.from(text).toString('base64');

function shown(output, { cols = 40, rows = 6, secrets = [TOKEN] } = {}) {
  const emulator = new Emulator({ cols, rows }, 100, { rowLeaving() {}, clearing() {} });
  const masker = new Masker();
  masker.set('t1', secrets);
  const frames = new Frames(emulator, (text) => masker.mask(text));
  const replies = [];
  emulator.terminal.onData((reply) => replies.push(reply));
  emulator.parse(output);
  return { emulator, frames, replies, frame: frames.take() };
}

const textOf = (output, options = undefined) =>
  shown(output, options)
    .frame.rows.map(({ text }) => text)
    .filter(Boolean);

describe('a frame', () => {
  it('has spans as indexes into the text, past wide characters', () => {
    const [row] = shown('漢😀\x1b[2mdim\x1b[0m \x1b[7mon\x1b[0m   ').frame.rows;
    assert.deepEqual(row, { text: '漢😀dim on', faint: [[3, 6]], highlighted: [[7, 9]] });
  });

  for (const [look, faint] of Object.entries({
    90: true,
    '38;5;246': true,
    '38;2;128;128;128': true,
    '38;2;238;238;238': false,
    '38;2;26;26;26': false,
    '38;5;153': false,
    37: false,
  })) {
    it(`takes colour ${look} as ${faint ? 'faint' : 'ordinary'}`, () => {
      assert.equal('faint' in shown(`\x1b[${look}mx`).frame.rows[0], faint);
    });
  }

  it('follows the title, the cursor, the screen and synchronised output', () => {
    const { frames, frame, emulator } = shown('\x1b]0;one\x07\x1b[?1049;25l\x1b[?1049h\x1b[2;3H\x1b[?2026h');
    assert.deepEqual([frame.title, frame.cursor, frame.alternate], ['one', { x: 2, y: 1, visible: false }, true]);
    assert.equal(frames.midUpdate, true);
    emulator.parse('\x1b[?2026l\x1b[!p');
    assert.deepEqual([frames.midUpdate, frames.take().cursor.visible], [false, true]);
  });

  it('forgets what an ended program said', () => {
    const { frames } = shown(`\x1b]2;busy\x07${report('state=working')}`);
    frames.forgetProgram();
    assert.deepEqual([frames.take().title, frames.take().reports], ['', []]);
  });

  it('masks a value wherever the terminal wraps it, or scrolls its start off', () => {
    fc.assert(
      fc.property(fc.integer({ min: 12, max: 90 }), fc.nat(90), fc.integer({ min: 2, max: 9 }), (cols, at, rows) => {
        assert.doesNotMatch(textOf(`${'.'.repeat(at)}${TOKEN}!`, { cols, rows }).join(''), /[0-9bcf]/);
      }),
    );
  });

  it('masks a value that a program wraps inside a border, at a space or beside a side bar', () => {
    const [head, tail] = ['sk-12345', '67890'];
    const secrets = [head + tail];
    assert.deepEqual(textOf(`│ k=${head} │\r\n│ ${tail} │`, { secrets }), ['│ k=[masked] │', '│  │']);
    assert.deepEqual(textOf('  a correct horse\r\n  staple b', { secrets: ['correct horse staple'] }), [
      '  a [masked]',
      '   b',
    ]);
    assert.doesNotMatch(textOf(`  ${head}    ZZ\r\n  ${tail}   ZZ`, { secrets }).join(''), /\d/);
  });

  it('keeps spans on their text after a masked value', () => {
    const [row] = shown(`${TOKEN} \x1b[2mdim`, { cols: 80 }).frame.rows;
    assert.equal(row.text.slice(...row.faint[0]), 'dim');
  });

  it('masks the title and reports', () => {
    const { frame } = shown(`\x1b]0;${'.'.repeat(240)}${TOKEN}\x07${report(`state=done:msg=${base64(TOKEN)}`)}`);
    assert.doesNotMatch(JSON.stringify([frame.title, frame.reports]), /0123/);
  });
});

describe('the Program Status Protocol', () => {
  const root = (state, more = {}) => ({ id: '', state, ...more });
  const CASES = {
    'reads every field': [
      [`state=blocked:kind=auth:progress=40:app=a-b:title=${base64('Té')}:msg=${base64('Log in')}`],
      [root('blocked', { kind: 'auth', progress: 40, app: 'a-b', title: 'Té', msg: 'Log in' })],
    ],
    'replaces a record whole': [['state=working:progress=5', 'state=done'], [root('done')]],
    'skips unknown keys and stray words': [['x=1:oops:state=idle'], [root('idle')]],
    'has a kind only when blocked': [['state=working:kind=auth'], [root('working')]],
    'drops bad details alone': [
      [`state=error:progress=101:app=a b:title=${base64('x'.repeat(193))}:msg=${base64('a\x1bb')}`],
      [root('error')],
    ],
    'drops text that is not base64 or UTF-8': [['state=idle:title=***:msg=/w=='], [root('idle')]],
    'voids an unknown state, a bad id and a long report': [
      [
        'state=idle',
        'state=napping',
        'app=x',
        'state=done:id=a//b',
        'state=clear:id=',
        `state=done:x=${'y'.repeat(4096)}`,
      ],
      [root('idle')],
    ],
    'clears a record with its children': [
      ['state=idle:id=a', 'state=idle:id=a/b', 'state=idle:id=ab', 'state=clear:id=a'],
      [{ id: 'ab', state: 'idle' }],
    ],
    'clears all without an id': [['state=idle', 'state=idle:id=a', 'state=clear'], []],
  };
  for (const [name, [bodies, expected]] of Object.entries(CASES)) {
    it(name, () => assert.deepEqual(shown(bodies.map(report).join('')).frame.reports, expected));
  }

  it('keeps the root and the newest of too many records', () => {
    const children = Array.from({ length: 500 }, (_, id) => report(`state=done:id=${id}`));
    const { reports } = shown(report('state=blocked') + children.join('')).frame;
    assert.deepEqual([reports.length, reports[0], reports.at(-1).id], [64, root('blocked'), '499']);
  });

  it('echoes the query ahead of the device attributes', () => {
    assert.deepEqual(shown('\x1b]7501;?\x07\x1b[c').replies, [report('?'), '\x1b[?1;2c']);
  });

  it('ends at a reset', () => assert.deepEqual(shown(`${report('state=idle')}\x1bc`).frame.reports, []));
});
