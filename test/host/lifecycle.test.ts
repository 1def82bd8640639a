import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { listProcesses } from '../../scripts/lib/processes.mjs';
import { keepersUnder } from '../support/keepers';
import { useRigs } from '../support/rig';
import { until } from '../support/until';

describe('the life of terminals', () => {
  const newRig = useRigs();

  it('starts no keeper until one is opened, and leaves none behind', async () => {
    const rig = await newRig();
    await rig.host.resume();
    assert.deepEqual([rig.host.lease.state, fs.existsSync(rig.stateDir)], ['none', false]);
    await rig.host.terminals.close(await rig.open(), 'person');
    const { socket } = rig.host;
    const { pid } = rig.host.lease.link;
    await rig.host.dispose();
    await until(() => !listProcesses().some((found) => found.pid === pid && /keeper/.test(found.command)), 'its exit');
    assert.equal(fs.existsSync(path.dirname(socket)), false);
  });

  it('leaves no process or descriptor after 100 rounds of open, resize and exit', async function () {
    if (process.platform !== 'linux') this.skip();
    const rig = await newRig();
    const boss = await rig.caller();
    const { link } = rig.host.terminals;
    const held = () => ({
      descriptors: fs.readdirSync(`/proc/${link.pid}/fd`).length,
      children: fs.readFileSync(`/proc/${link.pid}/task/${link.pid}/children`, 'utf8').trim().split(' ').length,
    });
    const before = held();
    for (let round = 0; round < 100; round++) {
      const { id } = await boss.call('terminal_open', { command: ['sh', '-c', `echo round ${round}; exit ${round}`] });
      for (const cols of [0, 33, 1e9]) link.tell('resize', { id, cols, rows: round });
      if (round % 3) assert.equal((await boss.call('terminal_wait', { ids: [id], until: 'exit' })).exitCode, round);
      link.tell('resize', { id, cols: 50, rows: 10 });
      await boss.call('terminal_close', { id });
    }
    await until(() => assert.deepEqual(held(), before) ?? true, 'the keeper to hold what it held before');
    assert.equal((await boss.call('terminal_open', { command: ['true'] })).id, 't102');
  });

  it("gives a program no other terminal's descriptor", async function () {
    if (process.platform !== 'linux') this.skip();
    const rig = await newRig();
    const [boss, { id }] = [await rig.caller(), await rig.open()];
    const { output } = await boss.call('terminal_run', { id, command: 'readlink /proc/$$/fd/* | sort -u' });
    assert.match(output, /^\/dev\/pts\/\d+\n$/);
  });

  it('tells a program its new size', async () => {
    const rig = await newRig();
    const [boss, { id }] = [await rig.caller(), await rig.open()];
    await rig.host.terminals.link.call('resize', { id, cols: 101, rows: 37 });
    assert.equal((await boss.call('terminal_run', { id, command: 'stty size' })).output, '37 101\n');
  });

  it('passes on nothing of an agent or terminal that VS Code was started from', async () => {
    const OUTER = ['TERMWARD_TOKEN', 'TERMWARD_SOCKET', 'TERMWARD_ID', 'CLAUDECODE', 'CLAUDE_CODE_SESSION_ID'];
    OUTER.push('CLAUDE_CODE_MESSAGING_SOCKET', 'CLAUDE_CODE_MESSAGING_TOKEN', 'CODEX_THREAD_ID', 'CODEX_SANDBOX');
    OUTER.push('GEMINI_CLI', 'OPENCODE', 'TMUX', 'ELECTRON_RUN_AS_NODE');
    const own = { ANTHROPIC_API_KEY: 'dummy-own', CLAUDE_CODE_USE_BEDROCK: 'own', CODEX_HOME: 'own' };
    const rig = await newRig({ env: { ...Object.fromEntries(OUTER.map((name) => [name, 'outer'])), ...own } });
    const [boss, { id }] = [await rig.caller(), await rig.open()];
    const { output } = await boss.call('terminal_run', { id, command: "env | grep -E '(outer|own)$' | sort" });
    assert.equal(output, 'ANTHROPIC_API_KEY=dummy-own\nCLAUDE_CODE_USE_BEDROCK=own\nCODEX_HOME=own\n');
  });

  it('refuses a name, folder or program that cannot be, and makes nothing', async () => {
    const rig = await newRig();
    const boss = await rig.caller('supervisor', { name: 'boss' });
    const REFUSED = [
      [{ name: 'boss' }, 'NameTaken'],
      ...['t7', 'T7', '★ boss', '', ' a', 'a\x1b[2J', 'x'.repeat(65)].map((name) => [{ name }, 'BadParams']),
      [{ cwd: 'missing' }, 'CannotStart'],
      [{ command: ['no-such-program'] }, 'CannotStart'],
      [{ command: ['ls -l'] }, 'CannotStart'],
      [{ command: ['/etc/passwd'] }, 'CannotStart'],
      [{ command: ['ls', 'a\0b'] }, 'BadParams'],
      [{ command: 'ls' }, 'BadParams'],
    ];
    for (const [params, reason] of REFUSED)
      assert.equal(await boss.reason('terminal_open', params), reason, JSON.stringify(params));
    const retitling = ['sh', '-c', String.raw`printf '\033]0;boss\007done'; cat`];
    const opened = [
      await boss.call('terminal_open', { command: retitling }),
      await boss.call('terminal_open', { command: ['sh'] }),
    ];
    assert.deepEqual(opened, [
      { id: 't2', name: 'sh' },
      { id: 't3', name: 'sh-2' },
    ]);
    await rig.shows(opened[0], 'done');
    assert.equal((await boss.call('terminal_list')).terminals[1].name, 'sh');
  });

  it('stops at 128 terminals, also when they are asked for at once', async () => {
    const rig = await newRig();
    const boss = await rig.caller();
    const reasons = [];
    for (let batch = 0; batch < 3; batch++) {
      reasons.push(
        ...(await Promise.all(Array.from({ length: 44 }, () => boss.reason('terminal_open', { command: ['cat'] })))),
      );
    }
    assert.deepEqual(reasons.sort(), [...Array(5).fill('TooManyTerminals'), ...Array(127).fill('allowed')]);
  });

  it('does a call once under its key, also at the same moment and after a reload', async () => {
    const rig = await newRig();
    const [boss, other, { id }] = [await rig.caller(), await rig.caller(), await rig.open()];
    const call = { id, command: 'echo x >> count; wc -l < count', key: 'k' };
    const [first, second] = await Promise.all([boss.call('terminal_run', call), boss.call('terminal_run', call)]);
    assert.deepEqual([first.output.trim(), second], ['1', first]);
    assert.equal(await boss.reason('terminal_run', { ...call, command: 'true' }), 'BadParams');
    assert.equal((await other.call('terminal_run', call)).output.trim(), '2');
    await rig.reload();
    const again = await rig.connect(boss.terminal);
    assert.deepEqual(await again.call('terminal_run', call), first);

    const retried = { id: 'later', text: 'true', key: 'refused at first' };
    assert.equal(await again.reason('terminal_send', retried), 'UnknownTerminal');
    await again.call('terminal_open', { name: 'later' });
    assert.equal(await again.reason('terminal_send', retried), 'allowed');
    const closing = { id: 'later', key: 'close' };
    assert.deepEqual(await again.call('terminal_close', closing), await again.call('terminal_close', closing));
  });

  it('goes on with a call that a reload cut off, and does not run it again', async () => {
    const rig = await newRig();
    const [boss, plain, shell] = [await rig.caller(), await rig.caller('none'), await rig.open()];
    const { id } = shell;
    const call = { id, command: 'echo begun; read -r; (exit 5)', key: 'k' };
    boss.request('terminal_run', call).catch(() => {});
    plain.request('become_supervisor', { key: 'k' }).catch(() => {});
    await Promise.all([rig.shows(shell, '^begun'), rig.approval()]);
    assert.equal((await boss.call('terminal_run', { ...call, timeoutMs: 0 })).done, false);
    assert.equal(await boss.reason('terminal_run', { ...call, command: 'true' }), 'BadParams');

    await rig.reload();
    const again = await rig.connect(boss.terminal);
    await again.call('terminal_send', { id, text: '' });
    const { exitCode, output } = await again.call('terminal_run', call);
    assert.deepEqual([exitCode, output], [5, 'begun\n\n']);
    const asking = (await rig.connect(plain.terminal)).call('become_supervisor', { key: 'k' });
    rig.host.decide((await rig.approval()).id, true);
    assert.equal((await asking).mark, 'supervisor');
  });

  it('ends a job that ignores the hang-up, and closes no terminal that the person is using or has promoted', async () => {
    const rig = await newRig();
    const boss = await rig.caller();
    const [{ id }, used, promoted] = await Promise.all([1, 2, 3].map(() => boss.call('terminal_open')));
    await boss.call('terminal_send', { id, text: `sh -c 'trap "" HUP; echo job $$; exec sleep 600'` });
    await rig.shows({ id }, '^job \\d+\n');
    const job = Number(/^job (\d+)/m.exec((await boss.call('terminal_read', { id })).text)[1]);
    await boss.call('terminal_close', { id });
    await rig.type(used, 'e');
    assert.equal(await boss.reason('terminal_close', { id: used.id }), 'UserPresent');
    rig.host.mark(rig.host.terminals.find(promoted.id), 'supervisor');
    assert.equal(await boss.reason('terminal_close', { id: promoted.id }), 'UserTerminal');
    await until(
      () => !listProcesses().some(({ pid, command }) => pid === job && command.includes('600')),
      'the job to end',
    );
  });

  it('lets one window at a time serve the same socket', async () => {
    const rig = await newRig();
    const [first, second] = [rig.host, rig.newHost()];
    await Promise.allSettled([first.lease.hold(), second.lease.hold()]);
    assert.equal(keepersUnder(rig.stateDir).length, 1);
    assert.deepEqual([first.lease.state, second.lease.state].sort(), ['elsewhere', 'held']);
    await first.lease.join({ takeOver: true });
    const { terminal } = await rig.caller();
    const { socket } = first;
    await assert.rejects(second.prepare({}), /Another window has these terminals/);

    await second.lease.join({ takeOver: true });
    rig.host = second;
    assert.deepEqual([first.lease.state, first.terminals.open, second.socket], ['elsewhere', [], socket]);
    assert.equal((await (await rig.connect(terminal)).call('me')).mark, 'supervisor');

    await until(() => first.lease.link, 'the first window to stand in line');
    await second.dispose();
    rig.host = first;
    await rig.until(() => first.lease.state === 'held', 'the lease to come back', first.lease.onDidChange);
    assert.equal((await (await rig.connect(terminal)).call('me')).id, terminal.id);
  });

  it('says so when the keeper is killed, keeps the transcripts and reuses no id', async () => {
    const rig = await newRig();
    const [boss, { id }] = [await rig.caller(), await rig.open()];
    await boss.call('terminal_run', { id, command: 'echo before' });
    await boss.call('transcript_read', { id });
    process.kill(rig.host.lease.link.pid, 'SIGKILL');
    await boss.closed;
    assert.match(rig.problems.join(), /has gone/);
    const next = await rig.caller();
    assert.equal(next.id, 't3');
    assert.match((await next.call('transcript_read', { id })).text, /^before$/m);
    await assert.rejects(rig.connect(boss.terminal), /Unauthenticated/);
  });
});
