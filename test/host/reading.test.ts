import assert from 'node:assert/strict';
import { useRigs } from '../support/rig';

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index).join('\n');

describe('reading and waiting', () => {
  const newRig = useRigs();

  async function atShell() {
    const rig = await newRig();
    const [boss, shell] = [await rig.caller(), await rig.open()];
    const { id } = shell;
    return {
      ...{ rig, boss, shell, id },
      run: (command) => boss.call('terminal_run', { id, command }),
      send: (text) => boss.call('terminal_send', { id, text }),
      read: (more = {}) => boss.call('terminal_read', { id, ...more }),
      wait: (until, more = {}) => boss.call('terminal_wait', { ids: [id], until, ...more }),
    };
  }

  it('reads the screen, the last lines, or what is new', async () => {
    const { run, read } = await atShell();
    await run('seq 100');
    const screen = await read();
    assert.deepEqual(
      [screen.text, screen.truncated, screen.alternateScreen],
      [`${numbers(78, 100)}\n$ `, false, false],
    );
    assert.equal((await read({ lines: 3 })).text, '99\n100\n$ ');
    assert.equal((await read({ lines: 5000 })).text, `$ seq 100\n${numbers(1, 100)}\n$ `);
    assert.equal((await read({ since: screen.cursor })).text, '');
    await run('echo new');
    assert.equal((await read({ since: screen.cursor })).text, 'echo new\nnew\n$ ');
  });

  it('cuts a reply between characters, with a cursor that passes only what was returned', async () => {
    const { run, read } = await atShell();
    await run('for n in $(seq 3000); do echo "$n 漢字漢字漢字🙂🙂🙂"; done');
    let page = await read({ lines: 3001 });
    const pages = [page.text];
    while (page.truncated) pages.push((page = await read({ since: page.cursor })).text);
    assert.ok(pages.length > 1 && pages.every((text) => Buffer.byteLength(text) <= 65536 && text.isWellFormed()));
    assert.equal(pages.join(''), `${numbers(1, 3000).replace(/$/gm, ' 漢字漢字漢字🙂🙂🙂')}\n$ `);
  });

  it('still reads on from a cursor whose screen has been forgotten', async () => {
    const { run, read } = await atShell();
    const { cursor } = await run('echo old');
    for (let count = 0; count < 80; count++) await run(':');
    assert.equal((await read({ since: cursor })).text, `${':\n$ '.repeat(80)}`);
  });

  it('says that the screen of less is all there is, when 3,000 lines are asked', async () => {
    const { run, send, read, wait } = await atShell();
    await run('seq 9000 9100');
    await wait('match', { pattern: '^:', since: (await send('seq 5000 | less')).cursor });
    const { text, alternateScreen, truncated, note } = await read({ lines: 3000 });
    assert.deepEqual([text, alternateScreen, truncated], [`${numbers(1, 23)}\n:`, true, false]);
    assert.match(note, /alternate screen.*all there is/);
    assert.equal((await read({ lines: 2 })).text, '23\n:');
  });

  it('does not match a pattern that is on the screen from an earlier command', async () => {
    const { run, send, wait } = await atShell();
    await run('echo PASS$((1 + 1))');
    const missed = await wait('match', { pattern: 'PASS2', timeoutMs: 100 });
    assert.equal(missed.met, false);
    await run('echo other; clear');
    assert.equal((await wait('match', { pattern: 'PASS2', since: missed.cursor, timeoutMs: 100 })).met, false);
    await send('echo PASS$((1 + 1))');
    const found = await wait('match', { pattern: '^PASS\\d$', since: missed.cursor });
    assert.deepEqual([found.met, found.id, found.match], [true, 't2', 'PASS2']);
  });

  it('finds each match in turn, also far back in a flood and across lines', async () => {
    const { send, wait } = await atShell();
    let { cursor } = await send('seq 300000');
    for (const [pattern, expected] of [
      ['^1234\\d$', '12340'],
      ['^1234\\d$', '12341'],
      ['^299998\\n\\d+', '299998\n299999'],
    ]) {
      const result = await wait('match', { pattern, since: cursor });
      assert.equal(result.match, expected);
      ({ cursor } = result);
    }
  });

  it('is not held up by any pattern', async () => {
    const { boss, id, run, read, wait } = await atShell();
    const since = (await read()).cursor;
    await run(`head -c 120000 /dev/urandom | tr '\\0-\\377' '[a*128][b*]'; echo; echo ${'a'.repeat(60)}!`);
    assert.equal((await wait('match', { pattern: '^(a+)+$', since, timeoutMs: 0 })).met, false);
    for (const pattern of ['(', '(?=a)', '(a)\\1', '((a{1000}){1000}){1000}']) {
      assert.equal(await boss.reason('terminal_wait', { ids: [id], until: 'match', pattern }), 'BadParams', pattern);
    }
    const order = [];
    const pattern = `${'(?:a[ab]{999}|b[ab]{998})?'.repeat(30)}[^ab\\n]{70}`;
    const costly = boss.request('terminal_wait', { ids: [id], until: 'match', pattern, since });
    await Promise.all([costly.then(() => order.push('costly')), run('true').then(() => order.push('run'))]);
    assert.deepEqual(order, ['run', 'costly']);
    assert.match((await costly).error.message, /costs too much/);
    assert.equal((await wait('match', { pattern: 'a!', since })).met, true);
  });

  it("waits for a command's end, whether it is yet to come or has just passed", async () => {
    const { rig, shell, send, wait } = await atShell();
    const early = wait('command');
    await send('(exit 5)');
    assert.equal((await early).exitCode, 5);
    assert.equal((await wait('command', { timeoutMs: 0 })).met, false);
    await send('(exit 6)');
    await rig.until(() => shell.state === 'idle', 'the prompt');
    assert.equal((await wait('command')).exitCode, 6);
  });

  it("keeps a command's end for a wait that follows a read, a match or another terminal's end", async () => {
    const { rig, boss, shell, id, send, read, wait } = await atShell();
    const other = await rig.open();
    const { cursor: since } = await send('echo started-$((1 + 1)); (exit 3)');
    await boss.call('terminal_send', { id: other.id, text: '(exit 4)' });
    await rig.until(() => shell.state === 'idle' && other.state === 'idle', 'both prompts');
    const first = await boss.call('terminal_wait', { ids: [id, other.id], until: 'command' });
    const second = await boss.call('terminal_wait', { ids: [id, other.id], until: 'command', since: first.cursor });
    assert.deepEqual([first.exitCode, second.exitCode].sort(), [3, 4]);
    for (const { cursor } of [await read({ since }), await wait('match', { pattern: 'started-2', since })]) {
      assert.equal((await wait('command', { since: cursor, timeoutMs: 0 })).exitCode, 3);
    }
  });

  it('takes the middle of a line for no start, and searches all of a very large screen', async () => {
    const { rig, boss } = await atShell();
    const source = `process.stdout.write('READY not '); process.stdin.setRawMode(true).on('data', () => console.log('ok\\n' + ('x'.repeat(490) + '\\n').repeat(290) + 'MARK'))`;
    const { id } = await rig.program(source, { size: { cols: 500, rows: 300 } });
    const { cursor: since } = await boss.call('terminal_key', { id, keys: ['x'] });
    assert.equal(
      (await boss.call('terminal_wait', { ids: [id], until: 'match', pattern: '^ok$|MARK', since })).match,
      'MARK',
    );
  });

  it('lets a program of unknown state settle by going quiet', async () => {
    const { boss, rig } = await atShell();
    const { id } = await rig.open({ command: ['cat'] });
    const { met, state } = await boss.call('terminal_wait', { ids: [id], until: 'settled', quietMs: 50 });
    assert.deepEqual([met, state], [true, 'unknown']);
  });

  it('waits until a shell has settled, or a terminal is quiet', async () => {
    const { boss, send, wait, read } = await atShell();
    const { cursor } = await send('read -r; echo over');
    const busy = await wait('settled', { since: cursor, timeoutMs: 0 });
    assert.deepEqual([busy.met, busy.state], [false, 'working']);
    assert.equal((await wait('quiet', { quietMs: 60_000, timeoutMs: 50 })).met, false);
    assert.equal((await wait('quiet', { quietMs: 200 })).met, true);
    assert.ok((await boss.call('terminal_list')).terminals[1].quietMs >= 199);
    await send('');
    assert.equal((await wait('settled', { since: busy.cursor })).state, 'idle');
    assert.match((await read()).text, /^over$/m);
  });

  it('waits on several terminals with one cursor, and misses neither', async () => {
    const { rig, boss, id, run } = await atShell();
    const other = await rig.open();
    const wait = (more) =>
      boss.call('terminal_wait', { ids: [id, other.id], until: 'match', pattern: '^done$', ...more });
    const { cursor } = await wait({ timeoutMs: 0 });
    await run('echo done');
    await boss.call('terminal_run', { id: other.id, command: 'echo done' });
    const first = await wait({ since: cursor });
    const second = await wait({ since: first.cursor });
    assert.deepEqual([first.id, second.id].sort(), [id, other.id]);
    assert.equal((await wait({ since: second.cursor, timeoutMs: 0 })).met, false);
    assert.equal(
      await boss.reason('terminal_read', { id, since: (await boss.call('terminal_read', { id: 't1' })).cursor }),
      'BadParams',
    );
  });

  it('gives the exit code of a program, a signal and a close, and ends a hopeless wait', async () => {
    const { rig, boss } = await atShell();
    const exitOf = ({ id }) => boss.call('terminal_wait', { ids: [id], until: 'exit' });
    const failed = await boss.call('terminal_open', { command: ['sh', '-c', 'echo last words; exit 3'] });
    const { met, state, exitCode } = await exitOf(failed);
    assert.deepEqual([met, state, exitCode], [true, 'exited', 3]);
    assert.equal((await boss.call('terminal_read', { id: failed.id })).text, 'last words');
    assert.equal((await boss.call('terminal_wait', { ids: [failed.id], until: 'match', pattern: 'never' })).met, false);
    assert.equal(
      (await exitOf(await boss.call('terminal_open', { command: ['sh', '-c', 'kill -9 $$'] }))).exitCode,
      137,
    );

    const stubborn = await rig.program(`process.on('SIGHUP', Object); setInterval(Object, 1e6); console.log('READY')`);
    const waiting = exitOf(stubborn);
    await boss.call('me');
    await rig.host.terminals.close(stubborn, 'person');
    assert.equal((await waiting).exitCode, 137);
  });

  it('masks live tokens and credentials, in reads, patterns, transcripts and the audit log', async () => {
    const rig = await newRig({ credentials: { API_KEY: 'sk-dummy-value' } });
    const [boss, shell] = [await rig.caller(), await rig.open()];
    const { id } = shell;
    const token = rig.tokenOf(boss.terminal);
    const { cursor: since } = await boss.call('terminal_read', { id });
    const { output } = await boss.call('terminal_run', {
      id,
      command: `echo $TERMWARD_TOKEN $API_KEY ${token} sk-other`,
    });
    assert.equal(output, '[masked] [masked] [masked] sk-other\n');
    assert.equal(
      (await boss.call('terminal_wait', { ids: [id], until: 'match', pattern: 'sk-d', since, timeoutMs: 0 })).met,
      false,
    );
    assert.deepEqual((await boss.call('transcript_search', { id, text: token.slice(0, 12) })).hits, []);
    const stored = JSON.stringify([await boss.call('transcript_read', { id }), rig.auditRecords()]);
    for (const secret of [token, rig.tokenOf(shell), 'sk-dummy-value']) assert.ok(!stored.includes(secret));
    assert.match(stored, /sk-other/);
  });
});
