import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { adapterNamed } from '../../src/agents/adapters';
import { findCli, refreshShims } from '../../src/agents/launching';
import { useShimRigs } from './shimRig';

describe('a shim', () => {
  const newRig = useShimRigs();

  function assertUntouched(rig, args) {
    const started = rig.started();
    assert.deepEqual([started.args, started.env.TERMWARD_LINK], [args, undefined]);
  }

  it("becomes the wired CLI, with the person's arguments and variables and its exit code", async () => {
    const rig = await newRig(['claude'], { storage: "the störage's $HOME" });
    const shell = await rig.open();
    const line = `NODE_OPTIONS=--no-warnings SHELL_PID=$$ FAKE_EXIT=7 claude "it's \\$(x)" '' $'a\\nb\\\\' -- --help --json`;
    assert.equal(await rig.enter(shell, line), 7);
    const { args, env, ppid } = rig.started();
    assert.deepEqual(args.slice(3), ["it's $(x)", '', 'a\nb\\', '--', '--help', '--json']);
    assert.match(args[1], /^--allowedTools=.*terminal_read/);
    assert.doesNotMatch(args[1], /terminal_send|agent_report/);
    assert.equal(ppid, Number(env.SHELL_PID));
    assert.deepEqual(
      [env.NODE_OPTIONS, env.ELECTRON_RUN_AS_NODE, env.TERMWARD_AGENT, env.PATH.split(':')[0]],
      ['--no-warnings', undefined, 'claude', rig.runtime.binDir],
    );

    const token = rig.tokenOf(shell);
    assert.equal(env.TERMWARD_LINK, token);
    const storage = path.dirname(rig.runtime.binDir);
    const files = fs.readdirSync(path.join(storage, 'wiring'), { recursive: true, withFileTypes: true });
    const written = files
      .filter((file) => file.isFile())
      .map((file) => fs.readFileSync(path.join(file.parentPath, file.name)));
    assert.equal(written.length, 3);
    assert.ok(![...args, ...written].some((text) => text.includes(token)));
  });

  it('starts the CLI untouched where wiring has no place', async () => {
    const rig = await newRig(['claude']);
    const shell = await rig.open();
    for (const [line, args] of [
      ['claude -p hello', ['-p', 'hello']],
      ['claude mcp list', ['mcp', 'list']],
      ['claude | cat', []],
      ['TERMWARD_AGENT=codex claude', []],
      ['OPENCODE=1 claude', []],
      ['env -u TERMWARD_SOCKET claude', []],
      ['TERMWARD_SOCKET=$HOME/gone claude', []],
      ['TERMWARD_TOKEN=wrong claude', []],
    ]) {
      assert.equal(await rig.enter(shell, line), 0, line);
      assertUntouched(rig, args);
    }
    rig.set({ wireTypedAgents: false });
    await rig.enter(shell, 'claude');
    assertUntouched(rig, []);
  });

  it('does not wait long for a frozen window, or at all for a Node that has gone', async () => {
    const rig = await newRig(['claude']);
    const shell = await rig.open();
    const frozen = net.createServer((socket) => socket.resume()).unref();
    await once(frozen.listen(path.join(rig.sandbox.home, 'frozen')), 'listening');
    const begun = Date.now();
    await rig.enter(shell, 'TERMWARD_SOCKET=$HOME/frozen claude').finally(() => frozen.close());
    assert.ok(Date.now() - begun < 8000);
    assertUntouched(rig, []);

    fs.rmSync(path.join(rig.runtime.shimDir, 'termward'));
    await rig.enter(shell, 'claude again');
    assertUntouched(rig, ['again']);
  });

  it('says why it could not wire a CLI, and starts it', async () => {
    const rig = await newRig(['opencode']);
    const shell = await rig.open();
    await rig.enter(shell, 'OPENCODE_CONFIG_CONTENT={ opencode');
    assert.equal(rig.started().env.OPENCODE_CONFIG_CONTENT, '{');
    assert.match(await rig.text(shell), /starts without Termward's tools. OPENCODE_CONFIG_CONTENT is not JSON/);
  });

  it('exists only while its CLI does', async () => {
    const rig = await newRig(['codex']);
    const { shimDir } = rig.runtime;
    const programs = () => fs.readdirSync(shimDir).filter((name) => !name.startsWith('.'));
    assert.deepEqual(programs(), ['codex', 'termward', 'termward-agent']);
    assert.equal(findCli('codex', { PATH: `${shimDir}:${rig.folder}` }), path.join(rig.folder, 'codex'));
    assert.equal(findCli('codex', { PATH: shimDir }), undefined);

    refreshShims(shimDir, { PATH: '' });
    assert.ok(programs().includes('codex'));
    fs.rmSync(path.join(rig.folder, 'codex'));
    assert.equal(await rig.enter(await rig.open(), 'codex'), 127);
    refreshShims(shimDir, { PATH: rig.folder });
    assert.deepEqual(programs(), ['termward', 'termward-agent']);
  });

  it('is not needed by termward-agent, which starts what the terminal was opened for', async () => {
    const rig = await newRig(['codex']);
    fs.rmSync(path.join(rig.runtime.shimDir, 'codex'));
    const watcher = fs.watch(rig.sandbox.home);
    const started = new Promise((resolve) =>
      watcher.on('change', (_kind, name) => name === 'started.json' && resolve()),
    );
    const terminal = await rig.open({ agent: { adapter: adapterNamed('codex'), args: ['-m', 'small'] } });
    await started.finally(() => watcher.close());
    await rig.until(() => terminal.status.phase === 'ready', 'the shell');
    assert.deepEqual(rig.started().args.slice(0, 3), ['-m', 'small', '--no-daemon']);

    const plain = await rig.open();
    assert.equal(await rig.enter(plain, 'termward-agent'), 2);
    assert.match(await rig.text(plain), /not opened for an agent/);
  });

  it('can run the CLI as a child, as it does on Windows', async () => {
    const rig = await newRig(['claude']);
    const line = 'FAKE_EXIT=5 TERMWARD_NODE_OPTIONS=--no-warnings termward agent-run "${TERMWARD_BIN%/*}" claude hi';
    assert.equal(await rig.enter(await rig.open(), line), 5);
    const { args, env } = rig.started();
    assert.deepEqual(
      [args.slice(3), env.TERMWARD_AGENT, env.NODE_OPTIONS, env.ELECTRON_RUN_AS_NODE, env.PATH.split(':')[0]],
      [['hi'], 'claude', '--no-warnings', undefined, rig.runtime.binDir],
    );
  });
});
