import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { useRigs } from '../support/rig';

const FIXTURES = 'test/fixtures/v1';

describe('a state folder of version 1', () => {
  const newRig = useRigs();

  async function withFixture(edit = (text) => text) {
    const rig = await newRig();
    fs.cpSync(`${FIXTURES}/state`, rig.stateDir, { recursive: true });
    fs.cpSync(`${FIXTURES}/transcript`, path.join(rig.stateDir, 'terminals/t2'), { recursive: true });
    const file = path.join(rig.stateDir, 'workspace.json');
    fs.writeFileSync(file, edit(fs.readFileSync(file, 'utf8')));
    rig.set({ transcripts: { enabled: true, maxDays: 1e6, maxBytes: 1e9 } });
    return rig;
  }

  it('opens whole, and gives no old token any power', async () => {
    const rig = await withFixture();
    await rig.host.resume();
    for (const { id, record } of rig.host.terminals.closed) {
      const stored = fs.readFileSync(`${FIXTURES}/state/terminals/${id}/terminal.json`, 'utf8');
      assert.deepEqual(record, JSON.parse(stored));
    }
    assert.deepEqual([rig.host.terminals.closed.length, rig.host.paused], [2, true]);

    const boss = await rig.caller();
    assert.equal(boss.id, 't7');
    assert.equal(await boss.reason('transcript_read', { id: 'lead' }), 'Shielded');
    assert.match((await boss.call('transcript_read', { id: 'tests' })).text, /npm test/);
    assert.equal(rig.host.terminals.withToken('0'.repeat(64)), undefined);
    assert.deepEqual(rig.problems, []);
  });

  it('pauses, and says so, if the file that holds the pause is damaged', async () => {
    const rig = await withFixture((text) => text.slice(0, 20));
    const boss = await rig.caller();
    assert.deepEqual([boss.id, await boss.reason('terminal_open')], ['t3', 'Denied']);
    assert.match(rig.problems.join(), /workspace.json cannot be read/);
  });

  it('forgets a closed terminal once its transcript has aged out, and never its id', async () => {
    const rig = await withFixture();
    fs.utimesSync(path.join(rig.stateDir, 'terminals/t1'), 0, 0);
    rig.set({ transcripts: { enabled: true, maxDays: 30, maxBytes: 1e9 } });
    await rig.host.resume();
    assert.deepEqual(
      rig.host.terminals.closed.map(({ id }) => id),
      ['t2'],
    );
    assert.equal((await rig.open()).id, 't7');
  });
});
