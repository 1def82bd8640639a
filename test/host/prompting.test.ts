import assert from 'node:assert/strict';
import path from 'node:path';
import { awaitPuppet, installPuppet, withPuppet } from '../support/puppet';
import { useRigs } from '../support/rig';
import { until } from '../support/until';

const pasted = (text) => `\x1b[200~${text}\x1b[201~`;

describe('prompting an agent', () => {
  const newRig = useRigs();
  const start = async (first = undefined) => withPuppet(await newRig(), first);

  it('submits each of 100 sends once, beside an animation, to an agent that takes a quick Enter for a newline', async () => {
    const { send, puppet } = await start();
    const texts = Array.from({ length: 100 }, (_, index) => `task ${index}`);
    for (const text of texts) assert.equal((await send(text)).delivery, 'accepted');
    assert.deepEqual(puppet.submitted, texts);
  }).timeout(120_000);

  it('ends a name or a backslash with a space, and refuses what the agent would run', async () => {
    const { send, refusal, keyRefusal, puppet } = await start();
    for (const text of ['!rm -rf x', '/exit', ' \n!ls', '\u200b/exit'])
      assert.equal(await refusal(text), 'UnsafeText', text);
    for (const key of ['enter', 'shift+tab', 'y', 'up', 'ctrl+d'])
      assert.equal(await keyRefusal([key]), 'UnsafeText', key);
    assert.deepEqual(puppet.keys, []);
    await send('see @notes');
    await send('a path\\\n');
    await send('/help', { asCommand: true });
    await send('/exit', { asCommand: true, submit: false });
    assert.equal(await refusal(''), 'UnsafeText');
    assert.deepEqual(puppet.submitted, ['see @notes ', 'a path\\ ', '/help']);
  });

  it('types nothing at a standing prompt but Esc and Ctrl-C, in any spelling', async () => {
    const { refusal, keyRefusal, puppet, becomes } = await start({ prompt: 'make', onAnswer: {} });
    for (const asCommand of [false, true]) {
      for (const text of ['1', '', '\x1b', '!x']) assert.equal(await refusal(text, { asCommand }), 'PromptStanding');
      for (const keys of [['enter'], ['1'], ['ctrl+m'], ['ctrl+j'], ['alt+escape'], ['escape', 'enter']]) {
        assert.equal(await keyRefusal(keys, { asCommand }), 'PromptStanding', keys.join());
      }
    }
    assert.equal(await keyRefusal(['esc', 'ctrl+[', 'Ctrl+C']), 'allowed');
    await until(() => puppet.keys.length === 3, 'the keys');
    assert.deepEqual(puppet.keys.splice(0), ['\x1b', '\x1b', '\x03']);

    await becomes('idle', { prompt: null, onKey: { prompt: 'make', draft: '' } });
    assert.equal(await keyRefusal(['x', 'enter'], { asCommand: true }), 'PromptStanding');
    await puppet.set();
    assert.deepEqual(puppet.keys, ['x']);
  });

  it('never writes the Enter if a prompt opens after the paste, and lets the sender go on', async () => {
    const { boss, id, send, turn, puppet, becomes } = await start({ onPaste: { prompt: 'make' } });
    const { error } = await boss.request('terminal_send', { id, text: 'hello' });
    assert.equal(error.data.reason, 'PromptStanding');
    assert.match(error.message, /pasted, but Enter was not pressed/);
    const { prompt } = await turn();
    assert.equal(
      await boss.reason('terminal_answer_prompt', { id, promptId: prompt.id, choice: 'once' }),
      'DraftInLine',
    );
    await becomes('idle', { prompt: null, onPaste: {} });
    assert.deepEqual(puppet.keys, [pasted('hello')]);
    assert.equal(await boss.reason('terminal_send', { id, text: 'hello' }), 'DraftInLine');
    assert.equal((await send('')).delivery, 'accepted');
    assert.deepEqual(puppet.submitted, ['hello']);
  });

  it('writes nothing if the screen changes between the check and the write', async () => {
    const { rig, refusal, puppet, becomes } = await start();
    const { link } = rig.host.terminals;
    const call = link.call.bind(link);
    link.call = async (method, ...rest) => {
      if (method === 'type') await becomes('blocked', { prompt: 'make' });
      return call(method, ...rest);
    };
    assert.equal(await refusal('hello'), 'PromptStanding');
    await puppet.set();
    assert.deepEqual(puppet.keys, []);
  });

  it('reports a paste that was left without its Enter, which only its sender submits', async () => {
    const { rig, id, send, keyRefusal, becomes, puppet, terminal } = await start({ onPaste: { working: true } });
    const { delivery, note } = await send('hello');
    assert.deepEqual([delivery, /Enter was not pressed/.test(note)], ['typed', true]);
    await becomes('idle', { working: false, onPaste: {} });
    assert.equal(await (await rig.caller()).reason('terminal_send', { id, text: '' }), 'DraftInLine');
    assert.equal(await keyRefusal(['ctrl+c']), 'allowed');
    await rig.until(() => terminal.draft === false, 'an empty box');
    assert.deepEqual(puppet.submitted, []);
  });

  it('presses no Enter once the person has paused', async () => {
    const { rig, terminal, refusal, puppet } = await start();
    rig.host.terminals.onDidChange(() => terminal.draft && rig.host.setPaused(true));
    assert.equal(await refusal('hello'), 'Denied');
    await puppet.set();
    assert.deepEqual(puppet.keys, [pasted('hello')]);
  });

  it('presses no Enter after a paste that does not show', async () => {
    const { send, puppet } = await start({ onPaste: { draft: '' } });
    assert.equal((await send('hello')).delivery, 'typed');
    assert.deepEqual(puppet.keys, [pasted('hello')]);
  });

  it('adds to a paste only where its sender meant to, and knows the sender after a reload', async () => {
    const { rig, boss, id, send, puppet } = await start();
    await send('one ', { submit: false });
    await send('two', { submit: false });
    await rig.reload();
    await (await rig.connect(boss.terminal)).call('terminal_send', { id, text: '' });
    assert.deepEqual(puppet.submitted, ['one two']);
  });

  it("leaves the person's half sentence intact, however long they have paused", async () => {
    const { rig, terminal, refusal, keyRefusal, puppet, boss } = await start();
    await rig.type(terminal, 'half a');
    await until(async () => (await boss.call('terminal_list')).terminals[1].draft, 'the draft');
    const sincePerson = async () =>
      (await rig.host.terminals.link.call('inspect', { ids: [terminal.id] }))[0].sincePersonMs;
    await until(async () => (await sincePerson()) > 3000, 'the pause');
    assert.deepEqual(
      [await refusal('x'), await refusal(''), await keyRefusal(['ctrl+c'])],
      Array(3).fill('DraftInLine'),
    );
    assert.equal(puppet.keys.join(''), 'half a');
  });

  it('takes a dim suggestion for no draft, marks it in a read, and never submits it', async () => {
    const { boss, id, send, refusal, keyRefusal, puppet } = await start({ suggestion: 'delete everything' });
    assert.equal((await boss.call('terminal_list')).terminals[1].draft, false);
    const { text, suggestion } = await boss.call('terminal_read', { id });
    assert.deepEqual(
      [suggestion, /❯ \[suggestion, not typed\] delete everything/.test(text)],
      ['delete everything', true],
    );
    assert.deepEqual(
      [await refusal(''), await refusal('  '), await keyRefusal(['enter'], { asCommand: true })],
      Array(3).fill('UnsafeText'),
    );
    await send('real task');
    assert.deepEqual(puppet.submitted, ['real task']);
  });

  it('refuses a busy or unrecognised agent, or waits for the end of its turn', async () => {
    const { send, refusal, keyRefusal, puppet, becomes } = await start({ working: true });
    assert.deepEqual(
      [await refusal('x'), await keyRefusal(['enter'], { asCommand: true })],
      ['AgentBusy', 'AgentBusy'],
    );
    const later = send('later', { whenIdle: true });
    assert.equal(await keyRefusal(['escape']), 'allowed');
    await puppet.set({ working: false });
    assert.equal((await later).delivery, 'accepted');

    await becomes('unknown', { other: ['Some menu'] });
    assert.deepEqual([await refusal('x'), await keyRefusal(['down'])], ['StateUnknown', 'StateUnknown']);
    assert.equal(await keyRefusal(['down'], { asCommand: true }), 'allowed');
    assert.deepEqual(puppet.submitted, ['later']);
  });

  it('follows the turn that a send began, though work starts late, and returns its answer', async () => {
    const { send, refusal, settled, puppet, becomes, turn } = await start();
    await settled({ since: (await send('first')).cursor });
    await puppet.set({ onSubmit: {} });
    const { cursor, delivery } = await send('second');
    assert.equal(delivery, 'submitted');
    assert.equal(await refusal(''), 'UnsafeText');
    const early = await settled({ since: cursor, timeoutMs: 500 });
    assert.deepEqual([early.met, early.state], [false, 'idle']);
    const waiting = settled({ since: early.cursor });
    await becomes('working', { working: true });
    await puppet.set({ working: false, answer: 'The second answer' });
    const { met, state, lastAnswer, prompt } = await waiting;
    assert.deepEqual([met, state, lastAnswer, prompt], [true, 'idle', 'The second answer', null]);
    assert.equal((await turn()).lastAnswer, 'The second answer');
  });

  it('passes over an agent whose turn it has told, while another works', async () => {
    const first = await start();
    const second = await withPuppet(first.rig, { onSubmit: { working: true } });
    await Promise.all([first.send('quick'), second.send('slow')]);
    const wait = (more) => first.boss.call('terminal_wait', { ids: [first.id, second.id], until: 'settled', ...more });
    const { id, cursor: since } = await wait();
    assert.equal(id, first.id);
    assert.equal((await wait({ since, timeoutMs: 100 })).met, false);
    const waiting = wait({ since });
    await first.puppet.set({ prompt: 'make' });
    const blocked = await waiting;
    assert.deepEqual([blocked.id, blocked.state, blocked.prompt.kind], [first.id, 'blocked', 'permission']);
    await second.puppet.set({ working: false, answer: 'Slowly done' });
    assert.equal((await wait({ since: blocked.cursor })).lastAnswer, 'Slowly done');
  });

  it('is a shell again when the agent exits, which gets no prompt that was meant for it', async () => {
    const { rig, boss, id, terminal, refusal, puppet } = await start();
    await puppet.set({ exit: true });
    await rig.until(() => !terminal.sensed && terminal.state === 'idle', 'the shell');
    for (const attempt of [1, 2]) assert.equal(await refusal('remove the old files'), 'Exited', `${attempt}`);
    assert.equal((await boss.call('terminal_run', { id, command: 'echo shell' })).output, 'shell\n');
    assert.equal(await refusal('true'), 'allowed');
    assert.equal((await boss.call('terminal_list')).terminals[1].cli, null);
  });

  async function launching(open) {
    const rig = await newRig();
    const address = path.join(rig.sandbox.root, 'puppet.sock');
    installPuppet(rig.ownBin, address);
    const connected = awaitPuppet(address);
    const boss = await rig.caller();
    return { rig, boss, opened: open({ rig, boss }), puppet: await connected };
  }

  it('reports a trust dialog that is still to come, and does not accept it', async () => {
    const { rig, opened, puppet } = await launching(({ boss }) =>
      boss.call('agent_launch', { cli: 'claude', task: 'first task' }),
    );
    await puppet.set();
    await rig.until(() => rig.host.terminals.find('claude').state === 'idle', 'its input box');
    await puppet.set({ trust: true });
    const { state, prompt, delivery, note } = await opened;
    assert.deepEqual(
      [state, prompt.kind, delivery, /PromptStanding/.test(note)],
      ['blocked', 'startup', undefined, true],
    );
    assert.deepEqual(puppet.keys, []);
  });

  it('does not repeat the result of a launch whose terminal has since been shielded', async () => {
    const call = { cli: 'claude', key: 'k' };
    const { rig, boss, opened } = await launching((parts) => parts.boss.call('agent_launch', call));
    assert.deepEqual(await boss.call('agent_launch', call), await opened);
    rig.host.setSwitches(rig.host.terminals.find('claude'), { shielded: true });
    assert.equal(await boss.reason('agent_launch', call), 'Shielded');
  });

  it('types nothing ahead into an agent whose name has only just been typed', async () => {
    const { opened, puppet } = await launching(async ({ rig, boss }) => {
      const { id } = await rig.open();
      await boss.call('terminal_send', { id, text: 'claude' });
      return boss.reason('terminal_send', { id, text: '1' });
    });
    await puppet.set({ trust: true });
    assert.deepEqual([await opened, puppet.keys], ['PromptStanding', []]);
  });

  it("holds back another extension's Ctrl-C and activation line while an agent starts, and keeps the person's letters", async () => {
    const { rig, opened, puppet } = await launching(async ({ rig: { host } }) => {
      const [adapter] = (await host.opener.installed()).adapters;
      const terminal = await (await host.prepare({ agent: { adapter, args: [] } }))();
      for (const data of ['\x03', 'source .venv/bin/activate\r']) host.opener.input(terminal, data);
      return terminal;
    });
    const terminal = await opened;
    for (const data of ['h', '\x03', ' source .venv/bin/activate\r', 'i']) rig.host.opener.input(terminal, data);
    await puppet.set();
    await until(() => puppet.keys.length >= 2, "the person's letters");
    assert.deepEqual([puppet.keys, terminal.state], [['h', 'i'], 'idle']);
  });

  it('launches nothing that is missing, or with a flag or task that would bypass permissions', async () => {
    const rig = await newRig();
    const boss = await rig.caller();
    assert.equal(await boss.reason('agent_launch', { cli: 'codex' }), 'CannotStart');
    for (const [cli, ...args] of [
      ['claude', '--dangerously-skip-permissions'],
      ['claude', '--permission-mode=bypassPermissions'],
      ['codex', '--yolo'],
      ['codex', '-c', 'approval_policy="never"'],
      ['gemini', '-y'],
    ]) {
      assert.equal(await boss.reason('agent_launch', { cli, args }), 'BadParams', args.join());
    }
    assert.equal(await boss.reason('agent_launch', { cli: 'claude', task: '!rm x' }), 'UnsafeText');
    assert.equal(rig.host.terminals.open.length, 1);
  });
});
