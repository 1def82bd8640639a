import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { useRigs } from '../support/rig';

describe('terminal_run', () => {
  const newRig = useRigs();

  async function atShell(options = undefined) {
    const rig = await newRig(options);
    const [boss, shell] = [await rig.caller(), await rig.open()];
    const run = (command, more = {}) => boss.call('terminal_run', { id: shell.id, command, ...more });
    return { rig, boss, shell, run };
  }

  const SHELLS = {
    bash: { argv: ['bash'], fail: '(exit 3)', partial: 'printf abc' },
    zsh: { argv: ['zsh', '-f'], fail: '(exit 3)', partial: 'printf abc' },
    fish: { argv: ['fish'], fail: 'sh -c "exit 3"', partial: 'printf abc' },
    pwsh: { argv: ['pwsh', '-NoLogo'], fail: 'sh -c "exit 3"', partial: 'sh -c "printf abc"' },
  };
  for (const [name, { argv, fail, partial }] of Object.entries(SHELLS)) {
    it(`gives the real exit code and only that command's output in ${name}`, async () => {
      const { run } = await atShell({ shell: argv });
      const table = [
        ['echo one', 0, 'one\n'],
        [fail, 3, ''],
        ['echo "漢字 🙂"', 0, '漢字 🙂\n'],
        [`echo ${'x'.repeat(300)}`, 0, `${'x'.repeat(300)}\n`],
        ['seq 100', 0, Array.from({ length: 100 }, (_, index) => `${index + 1}\n`).join('')],
        // PowerShell ends an open line itself.
        [partial, 0, name === 'pwsh' ? 'abc\n' : 'abc'],
        ['echo one', 0, 'one\n'],
      ];
      for (const [command, exitCode, output] of table) {
        const { cursor, ...result } = await run(command);
        assert.deepEqual(result, { done: true, exitCode, output, truncated: false }, command);
        assert.match(cursor, /^t2:/);
      }
    });
  }

  it("has the person's aliases, and termward on a PATH that their files have replaced", async () => {
    const { run, rig } = await atShell({ bashrc: 'alias greet="echo hello"; PATH=/usr/bin:/bin' });
    assert.equal((await run('greet')).output, 'hello\n');
    assert.equal((await run('command -v termward')).output, `${path.join(rig.runtime.shimDir, 'termward')}\n`);
  });

  it('runs several lines as one command', async () => {
    const { run } = await atShell();
    const { exitCode, output } = await run('echo a\r\nfor n in 1 2; do\n  echo $n\ndone\nfalse');
    assert.deepEqual({ exitCode, output }, { exitCode: 1, output: 'a\n1\n2\n' });
  });

  it('reports a syntax error, and a line that runs nothing', async () => {
    const { run } = await atShell();
    const broken = await run('echo )');
    assert.equal(broken.exitCode, 2);
    assert.match(broken.output, /^bash: syntax error/);
    assert.equal((await run('# only a comment')).done, true);
  });

  it('is not fooled by printed marks', async () => {
    const { run } = await atShell();
    const forged = String.raw`printf '\e]633;D;0\a\e]133;D;0\a\e]7770;guess;end;0\a\e]7770;guess;ready\a'`;
    const { exitCode, output } = await run(`${forged}; echo after; (exit 7)`);
    assert.deepEqual({ exitCode, output }, { exitCode: 7, output: 'after\n' });
  });

  it('takes back a line with an open quote', async () => {
    const { boss, shell, run } = await atShell();
    assert.equal(await boss.reason('terminal_run', { id: shell.id, command: 'echo "open' }), 'BadParams');
    assert.equal((await run('echo fine')).output, 'fine\n');
  });

  it('returns in time from a long command, whose code a wait then gives', async () => {
    const { rig, boss, shell, run } = await atShell();
    const { done, exitCode, cursor } = await run('echo begun; read -r; (exit 4)', { timeoutMs: 0 });
    assert.deepEqual({ done, exitCode }, { done: false, exitCode: null });
    await rig.shows(shell, '^begun');
    assert.equal(await boss.reason('terminal_run', { id: shell.id, command: 'true' }), 'NotAtShell');
    await boss.call('terminal_send', { id: shell.id, text: 'go' });
    const ended = await boss.call('terminal_wait', { ids: [shell.id], until: 'command', since: cursor });
    assert.deepEqual([ended.met, ended.exitCode, ended.state], [true, 4, 'idle']);
  });

  it('gives the start of a long output, and a cursor to the rest', async () => {
    const { boss, shell, run } = await atShell();
    let { output: all, truncated, cursor } = await run('seq 200000');
    assert.equal(Buffer.byteLength(all), 64 * 1024);
    while (truncated) {
      const page = await boss.call('terminal_read', { id: shell.id, since: cursor });
      ({ truncated, cursor } = page);
      all += page.text;
    }
    assert.equal(all, `${Array.from({ length: 200000 }, (_, index) => index + 1).join('\n')}\n`);
  });

  it('keeps the start of an output that outgrows the memory for it', async () => {
    const { boss, shell, run } = await atShell();
    const { output, cursor, exitCode } = await run(`echo first; yes ${'y'.repeat(70)} | head -n 260000`);
    assert.deepEqual([exitCode, output.slice(0, 8)], [0, 'first\nyy']);
    assert.match((await boss.call('terminal_read', { id: shell.id, since: cursor })).note, /no longer in memory/);
  });

  it('is not mistaken for a line that was typed ahead', async () => {
    const { boss, shell, run } = await atShell();
    const { id } = shell;
    for (let round = 0; round < 5; round++) {
      const { cursor } = await boss.call('terminal_send', { id, text: 'until rm go 2> /dev/null; do :; done' });
      await boss.call('terminal_send', { id, text: 'echo ahead; (exit 3)' });
      fs.writeFileSync(path.join(shell.status.cwd, 'go'), '');
      await boss.call('terminal_wait', { ids: [id], until: 'command', since: cursor });
      await boss.call('terminal_wait', { ids: [id], until: 'settled' });
      assert.equal((await run('echo mine')).output, 'mine\n');
    }
  });

  it('works again after a full-screen program has been killed', async () => {
    const { rig, boss, shell, run } = await atShell();
    const { cursor: since } = await run(String.raw`sh -c 'printf "\033[?1049hfull"; read line; kill -9 $$'`, {
      timeoutMs: 0,
    });
    await rig.shows(shell, '^full');
    await boss.call('terminal_send', { id: shell.id, text: '' });
    assert.equal((await boss.call('terminal_wait', { ids: [shell.id], until: 'command', since })).exitCode, 137);
    assert.equal((await run('echo shell')).output, 'shell\n');
  });

  it('can follow a Ctrl-C at once, at the prompt and in a command', async () => {
    const { rig, boss, shell, run } = await atShell();
    for (let round = 0; round < 10; round++) {
      if (round % 2) {
        await run(`sh -c 'echo begun-${round}; exec cat'`, { timeoutMs: 0 });
        await rig.shows(shell, `^begun-${round}`);
      }
      await boss.call('terminal_key', { id: shell.id, keys: ['ctrl+c'] });
      assert.equal((await run('echo next')).output, 'next\n');
    }
  });

  it('gives the code of a command that ends the shell', async () => {
    const { boss, shell, run } = await atShell();
    const { done, exitCode } = await run('exit 9');
    assert.deepEqual({ done, exitCode }, { done: true, exitCode: 9 });
    assert.equal(await boss.reason('terminal_send', { id: shell.id, text: 'x' }), 'Exited');
  });

  it('waits for the first prompt of a shell that has just been opened, and follows its folder', async () => {
    const { rig, boss } = await atShell();
    const folder = path.join(rig.sandbox.workspace, 'é; 100%');
    fs.mkdirSync(folder);
    const { id } = await boss.call('terminal_open');
    assert.equal((await boss.call('terminal_run', { id, command: 'cd é*' })).exitCode, 0);
    assert.equal((await boss.call('terminal_list')).terminals.find((row) => row.id === id).cwd, folder);
  });

  it('is refused where there is no shell integration, and on top of unsent text', async () => {
    const { rig, boss, shell, run } = await atShell();
    const plain = await rig.open({ command: ['sh'] });
    assert.equal(await boss.reason('terminal_run', { id: plain.id, command: 'true' }), 'NotAtShell');
    await boss.call('terminal_send', { id: shell.id, text: 'rm -rf ', submit: false });
    assert.equal(await boss.reason('terminal_run', { id: shell.id, command: 'ls' }), 'DraftInLine');
    await boss.call('terminal_key', { id: shell.id, keys: ['ctrl+c'] });
    assert.equal((await run('echo clean')).output, 'clean\n');
  });
});
