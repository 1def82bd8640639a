import assert from 'node:assert/strict';
import { display } from '../../src/cli/display';
import { fencedResult } from '../../src/cli/fence';
import { catalog } from '../../src/tools';

const options = [
  { label: 'Yes', kind: 'once' },
  { label: 'No\x1b[2J', kind: 'deny' },
];
const prompt = { id: 'p3', kind: 'permission', text: 'Run this?\nmake', options, answerable: true };
const turn = { state: 'blocked', cli: 'codex', lastAnswer: 'Done.\nstate  idle', prompt };

describe("an agent's turn", () => {
  it('is laid out for a person, with the next command', () => {
    const { out, notes } = display('terminal_turn', turn, { id: 't2' });
    assert.deepEqual(out.split('\n'), [
      ...['state  blocked', 'cli    codex', '', 'Last answer:', '  | Done.', '  | state  idle', ''],
      ...['Prompt p3 (permission):', '  | Run this?', '  | make', '  1  once  Yes', '  2  deny  No\\u001b[2J', ''],
    ]);
    assert.match(notes.join(), /termward answer t2 p3 <choice>/);
    const waited = display('terminal_wait', { met: true, id: 't4', ...turn, truncated: true }, {});
    assert.match(waited.notes.join(), /termward turn t4,.*termward answer t4 p3/);
  });

  it('gives a script the id of a launch, and the label of an answer', () => {
    const launched = display(
      'agent_launch',
      { id: 't5', name: 'codex', state: 'working', prompt: null, cursor: 'c' },
      {},
    );
    assert.equal(launched.out, 't5\n');
    assert.match(launched.notes.join(), /termward wait t5 --until settled --since c/);
    assert.equal(display('terminal_answer_prompt', { label: 'Yes', cursor: 'c' }, { id: 't5' }).out, 'Yes\n');
  });

  it('is fenced for a model', () => {
    for (const name of ['terminal_turn', 'terminal_wait', 'agent_launch']) {
      const tool = catalog().find((entry) => entry.name === name);
      const [own, ...fences] = fencedResult(tool, { id: 't2' }, turn);
      assert.deepEqual(JSON.parse(own), { state: 'blocked', cli: 'codex' });
      assert.match(fences.join('\n'), /^"lastAnswer" from terminal "t2"[^]*^"prompt" from terminal "t2"[^]*"id":"p3"/m);
    }
  });
});
