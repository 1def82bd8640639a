import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { useRigs } from '../support/rig';
import { until } from '../support/until';

/** Copies its input to a file, a few bytes at a time if it is slow. */
const recorder = ({ raw = true, modes = '', slow = false }) => `
  const fs = require('fs');
  ${raw ? "require('child_process').execSync('stty raw -echo', { stdio: 'inherit' });" : ''}
  fs.writeFileSync('input', '');
  fs.writeSync(1, ${JSON.stringify(`${modes}READY\r\n`)});
  for (const bytes = Buffer.alloc(${slow ? 500 : 65536}); ; ) {
    fs.appendFileSync('input', bytes.subarray(0, fs.readSync(0, bytes)));
    ${slow ? 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);' : ''}
  }`;
const BRACKETED = '\x1b[?2004h';
const pasted = (text) => `\x1b[200~${text}\x1b[201~`;

describe('typing into another terminal', () => {
  const newRig = useRigs();

  async function withRecorder(options) {
    const rig = await newRig();
    const [boss, target] = [await rig.caller(), await rig.program(recorder(options))];
    const received = async (bytes) => {
      const file = path.join(rig.sandbox.workspace, 'input');
      await until(() => fs.statSync(file).size >= bytes, `${bytes} bytes of input`);
      return fs.readFileSync(file, 'utf8');
    };
    const gets = async (expected) => assert.equal(await received(Buffer.byteLength(expected)), expected);
    return { rig, boss, id: target.id, received, gets };
  }

  it('frames a send as a paste, with CRLF as a newline', async () => {
    const { boss, id, gets } = await withRecorder({ modes: BRACKETED });
    assert.equal((await boss.call('terminal_send', { id, text: 'a\r\n\tb' })).delivery, 'submitted');
    assert.equal((await boss.call('terminal_send', { id, text: 'c', submit: false })).delivery, 'typed');
    await boss.call('terminal_send', { id, text: '' });
    await gets(`${pasted('a\n\tb')}\r${pasted('c')}\r`);
  });

  it('writes nothing of a text or a list of keys that it refuses', async () => {
    const { boss, id, gets } = await withRecorder({});
    for (const text of ['a\x1b[201~b', 'a\rb', 'a\x9bb', 'a\x03', 'one\ntwo']) {
      assert.equal(await boss.reason('terminal_send', { id, text }), 'UnsafeText', JSON.stringify(text));
    }
    assert.equal(await boss.reason('terminal_send', { id, text: 'a\n', submit: false }), 'UnsafeText');
    assert.equal(await boss.reason('terminal_send', { id, text: 'a'.repeat(256 * 1024 + 1) }), 'TooLarge');
    assert.equal(await boss.reason('terminal_key', { id, keys: ['enter', 'bogus'] }), 'BadParams');
    await boss.call('terminal_send', { id, text: 'one line\n' });
    await gets('one line\r');
  });

  it("presses keys in the program's cursor mode", async () => {
    const { boss, id, gets } = await withRecorder({ modes: '\x1b[?1h' });
    await boss.call('terminal_key', { id, keys: ['up', 'ctrl+c', 'q', 'enter'] });
    await gets('\x1bOA\x03q\r');
  });

  const wide = '漢字🙂'.repeat(6554);
  for (const [reader, options, expected] of [
    ['takes pastes', { modes: BRACKETED }, `${pasted(wide)}\r`],
    ['reads raw input', {}, `${wide}\r`],
    ['reads by the line', { raw: false }, `${wide}\n`],
  ]) {
    it(`delivers 64 KiB of CJK and emoji whole to a slow program that ${reader}`, async () => {
      const { boss, id, gets } = await withRecorder({ ...options, slow: true });
      await boss.call('terminal_send', { id, text: wide });
      await gets(expected);
    });
  }

  it('keeps pipelined calls in their order, with a key or without', async () => {
    const { boss, id, gets } = await withRecorder({});
    await Promise.all([
      boss.call('terminal_send', { id, text: 'a', submit: false, key: 'first' }),
      boss.call('terminal_key', { id, keys: ['b'] }),
      boss.call('terminal_send', { id, text: 'c', submit: false }),
      boss.call('terminal_key', { id, keys: ['d'], key: 'second' }),
      boss.call('terminal_key', { id, keys: ['enter'] }),
    ]);
    await gets('abcd\r');
  });

  it('never cuts a paste short for a Ctrl-C', async () => {
    const { boss, id, gets } = await withRecorder({ modes: BRACKETED, slow: true });
    await boss.call('terminal_send', { id, text: 'a'.repeat(100_000) });
    await boss.call('terminal_key', { id, keys: ['ctrl+c'] });
    await gets(`${pasted('a'.repeat(100_000))}\r\x03`);
  });

  it('never interleaves concurrent sends', async () => {
    const { rig, boss, id, received } = await withRecorder({ modes: BRACKETED, slow: true });
    const callers = [boss, await rig.caller('none')];
    const texts = [...'abcdefgh'].map((letter) => letter.repeat(9000));
    await Promise.all(texts.map((text, index) => callers[index % 2].call('terminal_send', { id, text })));
    const sends = (await received(8 * 9013)).split('\r').slice(0, -1);
    assert.deepEqual(sends.sort(), texts.map(pasted));
  });

  it("leaves the person's draft intact, and yields to them just after they have typed", async () => {
    const rig = await newRig();
    const [boss, shell] = [await rig.caller(), await rig.open()];
    const { id } = shell;
    const reasons = async () => [
      await boss.reason('terminal_send', { id, text: 'x' }),
      await boss.reason('terminal_key', { id, keys: ['ctrl+c'] }),
      await boss.reason('terminal_run', { id, command: 'x' }),
    ];
    await rig.type(shell, 'echo mine-');
    assert.deepEqual(await reasons(), Array(3).fill('DraftInLine'));
    await until(async () => (await boss.call('terminal_list')).terminals[1].quietMs > 3000, 'the person to pause');
    assert.deepEqual(await reasons(), Array(3).fill('DraftInLine'));
    assert.equal((await boss.call('terminal_list')).terminals[1].draft, true);

    await rig.type(shell, '$((1 + 1))\r');
    await rig.shows(shell, '^mine-2\n\\$ ');
    await rig.until(() => shell.state === 'idle', 'the prompt');
    assert.deepEqual(await reasons(), Array(3).fill('UserPresent'));
    await until(
      async () => (await boss.reason('terminal_run', { id, command: 'true' })) === 'allowed',
      'the guard to lift',
    );
  });

  it('takes no report for typing, and no key that a pager took for a draft', async () => {
    const rig = await newRig();
    const [boss, shell] = [await rig.caller(), await rig.open()];
    await boss.call('terminal_send', { id: shell.id, text: 'seq 100 | less' });
    await rig.shows(shell, '^23$');
    await rig.type(shell, '\x1b[I');
    assert.equal(await boss.reason('terminal_key', { id: shell.id, keys: ['g'] }), 'allowed');
    await rig.type(shell, 'q');
    await rig.until(() => shell.state === 'idle', 'the pager to end');
    assert.equal(shell.status.draft, false);
  });

  it("does not join one terminal's text to another's at a prompt", async () => {
    const rig = await newRig();
    const [first, second, { id }] = [await rig.caller(), await rig.caller(), await rig.open()];
    await first.call('terminal_send', { id, text: 'echo a', submit: false });
    assert.equal(await second.reason('terminal_send', { id, text: 'echo b' }), 'DraftInLine');
    await first.call('terminal_send', { id, text: 'b' });
    await rig.shows({ id }, '^ab$');
  });

  it('clears a line that fish has rejected and kept', async () => {
    const rig = await newRig({ shell: ['fish'] });
    const [boss, { id }] = [await rig.caller(), await rig.open()];
    assert.notEqual((await boss.call('terminal_run', { id, command: 'echo )' })).exitCode, 0);
    assert.equal((await boss.call('terminal_run', { id, command: 'echo fine' })).output, 'fine\n');
  });
});
