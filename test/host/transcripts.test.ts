import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DEFAULT_SETTINGS } from '../../src/protocol/settings';
import { readTranscript } from '../../src/store/transcripts/reader';
import { useRigs } from '../support/rig';
import { until } from '../support/until';

const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');

describe('transcripts', () => {
  const newRig = useRigs();

  async function withBoss(options = undefined) {
    const rig = await newRig(options);
    const boss = await rig.caller();
    async function whole(id, more = {}) {
      let [text, page] = ['', undefined];
      do {
        page = await boss.call('transcript_read', { id, cursor: page?.cursor, ...more });
        assert.ok(Buffer.byteLength(page.text) <= 65536);
        text += page.text;
      } while (page.truncated);
      return text;
    }
    async function ofScript(script) {
      const { id } = await boss.call('terminal_open', { command: ['bash', '-c', script] });
      await boss.call('terminal_wait', { ids: [id], until: 'exit' });
      return id;
    }
    const folderOf = (id) => path.join(rig.stateDir, 'terminals', id);
    const stored = (id) =>
      fs
        .readdirSync(folderOf(id))
        .filter((name) => name.endsWith('.jsonl'))
        .map((name) => path.join(folderOf(id), name));
    return { rig, boss, whole, ofScript, folderOf, stored };
  }

  it('lose and double nothing of a flood that ends with its program', async () => {
    const { boss, whole, ofScript } = await withBoss();
    const id = await ofScript('seq 100000');
    await boss.call('terminal_close', { id });
    assert.equal(await whole(id), `${numbers(100000)}[exited with code 0]\n`);
    assert.equal((await boss.call('transcript_read', { id, lines: 2 })).text, '100000\n[exited with code 0]\n');

    const hits = [];
    let cursor;
    do {
      const page = await boss.call('transcript_search', { id, text: '99', cursor });
      hits.push(...page.hits.map(({ text }) => text));
      ({ cursor } = page);
    } while (cursor);
    assert.deepEqual(
      hits,
      numbers(100000)
        .split('\n')
        .filter((line) => line.includes('99')),
    );
  });

  it('keep within the reply limit when each line has its time', async () => {
    const { whole, ofScript } = await withBoss();
    const text = await whole(await ofScript('seq 9000'), { times: true });
    assert.equal(text.replace(/^\d{4}-\S+Z /gm, ''), `${numbers(9000)}[exited with code 0]\n`);
  });

  it('hold no frame of a spinner, also of one that clears the screen', async () => {
    const { whole, ofScript } = await withBoss();
    const inPlace = await ofScript(String.raw`for n in $(seq 200); do printf '\r%s%%' $n; done; printf '\r\e[Kdone\n'`);
    assert.equal(await whole(inPlace), 'done\n[exited with code 0]\n');
    const clearing = await ofScript(
      String.raw`for g in ⠋ ⠙ ⠹ ⠸; do clear; seq 30; echo "$g Working"; done; clear; seq 30; echo Done`,
    );
    assert.equal(await whole(clearing), `${numbers(30)}⠋ Working\nDone\n[exited with code 0]\n`);
  });

  it('hold a second run of a command that clears, and a frame that differs in a sign', async () => {
    const { rig, boss, whole, ofScript } = await withBoss();
    const { id } = await rig.open();
    for (const command of ['clear; seq 3', 'clear; seq 3']) await boss.call('terminal_run', { id, command });
    assert.equal((await whole(id)).match(/^1\n2\n3$/gm).length, 2);
    assert.match(await whole(await ofScript('clear; echo ✓ 105; clear; echo ✗ -105')), /^✓ 105\n✗ -105\n/);
  });

  it('show what each agent sent, in its place, unless echo was off', async () => {
    const { rig, boss, whole, stored } = await withBoss();
    const shell = await rig.open();
    const { id } = shell;
    const { cursor } = await boss.call('terminal_send', { id, text: 'read -rsp Password: p; echo ${#p}' });
    await rig.shows(shell, '^Password:');
    await boss.call('terminal_send', { id, text: 'hunter2', submit: false });
    await boss.call('terminal_key', { id, keys: ['!', 'enter'] });
    await boss.call('terminal_wait', { ids: [id], until: 'command', since: cursor });
    const expected = [
      '[t1 sent "read -rsp Password: p; echo ${#p}"]',
      '$ read -rsp Password: p; echo ${#p}',
      '[t1 sent text that was not echoed]',
      '[t1 sent "[character] [enter]"]',
      'Password:8\n',
    ].join('\n');
    assert.equal(await whole(id), `${expected}$\n`);
    await boss.call('terminal_run', { id, command: 'seq 40' });
    assert.equal(await whole(id), `${expected}[t1 sent "seq 40"]\n$ seq 40\n${numbers(40)}$\n`);
    const onDisk = stored(id).map((file) => fs.readFileSync(file, 'utf8'));
    assert.doesNotMatch(JSON.stringify([onDisk, rig.auditRecords()]), /hunter2/);
  });

  it("never hold the person's own keys, and are saved without being asked for", async () => {
    const { rig, stored } = await withBoss();
    const shell = await rig.open();
    await rig.type(shell, 'read -rsp Password: p; echo ${#p}\r');
    await rig.shows(shell, '^Password:');
    await rig.type(shell, 'hunter2\r');
    const onDisk = () =>
      stored(shell.id)
        .map((file) => fs.readFileSync(file, 'utf8'))
        .join('');
    await until(() => onDisk().includes('Password:7'), 'the screen to be saved');
    assert.doesNotMatch(onDisk(), /hunter2/);
  });

  it('date a line when it was printed, and not when it left the screen', async () => {
    const { rig, boss, folderOf } = await withBoss();
    const { id } = await rig.open();
    await boss.call('terminal_run', { id, command: 'echo early' });
    await boss.call('terminal_wait', { ids: [id], until: 'quiet', quietMs: 20 });
    const between = new Date().toISOString();
    await boss.call('terminal_run', { id, command: 'seq 60' });
    await boss.call('transcript_read', { id });
    const { records } = await readTranscript(folderOf(id), { maxBytes: 65536, withShielded: false });
    const timeOf = (wanted) => records.find(({ text }) => text === wanted).at;
    assert.ok(timeOf('early') < between && between <= timeOf('1'));
  });

  it('can be switched off', async () => {
    const { boss, ofScript, stored } = await withBoss({
      settings: { transcripts: { ...DEFAULT_SETTINGS.transcripts, enabled: false } },
    });
    const id = await ofScript('seq 100');
    assert.deepEqual(stored(id), []);
    assert.match((await boss.call('transcript_read', { id })).note, /switched transcripts off/);
    assert.match((await boss.call('terminal_read', { id })).text, /100$/);
  });

  it('stay near their size limit during a flood, which costs a quiet terminal nothing', async () => {
    const maxBytes = 16 * 1024 * 1024;
    const { whole, ofScript, stored } = await withBoss({
      settings: { transcripts: { ...DEFAULT_SETTINGS.transcripts, maxBytes } },
    });
    const quiet = await ofScript('echo kept');
    const flood = await ofScript('seq 1200000');
    const size = stored(flood).reduce((sum, file) => sum + fs.statSync(file).size, 0);
    assert.ok(size > maxBytes / 4 && size < maxBytes * 1.6, `${size} bytes`);
    assert.match(await whole(quiet), /^kept/);
  });
});
