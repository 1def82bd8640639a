import assert from 'node:assert/strict';
import { HOOK_BRIDGE_MS, judge } from '../../src/agents/judge';

const NOW = new Date('2030-01-01T00:00:00Z');
const input = { text: '', commandMode: false, completing: false, rows: [0] };
const prompt = { kind: 'permission', text: 'Run it?', options: [], answeredBy: 'digit', answerable: true, rows: [0] };
const SCREENS = {
  idle: { state: 'idle', input },
  ended: { state: 'idle', input, turnEnded: true },
  working: { state: 'working', input },
  prompt: { state: 'blocked', prompt },
  error: { state: 'error', input, error: { message: 'No.' } },
  limit: { state: 'error', input, error: { message: 'Limit.', resetsAt: '2030-01-01T03:00:00.000Z' } },
  unknown: { state: 'unknown' },
};

/** A report is a state, or `id:state`. */
function judged({ screen = undefined, title = undefined, reports = [], hook = undefined, ageMs = 0, msg = undefined }) {
  const frame = {
    reports: reports.map((each) => ({ id: each.split(':').at(-2) ?? '', state: each.split(':').at(-1), msg })),
  };
  const adapter = screen && { read: () => ({ ...SCREENS[screen], titleState: title, why: ['Seen.'] }) };
  return judge({ frame, adapter, hook: hook && { event: hook, ageMs }, now: NOW });
}

describe('joining the signs of a state', () => {
  for (const [signs, state] of [
    [{}, 'unknown'],
    [{ hook: 'prompted' }, 'unknown'],
    [{ reports: ['done'] }, 'idle'],
    [{ reports: ['idle', 'a:working'] }, 'working'],
    [{ reports: ['working', 'a:blocked'] }, 'blocked'],
    [{ reports: ['done', 'a:error'] }, 'idle'],
    [{ reports: ['a:error'] }, 'error'],
    [{ screen: 'prompt', reports: ['idle'], hook: 'finished' }, 'blocked'],
    [{ screen: 'prompt', reports: ['working'], title: 'working', hook: 'tool' }, 'blocked'],
    [{ screen: 'working', reports: ['blocked'] }, 'blocked'],
    [{ screen: 'ended', title: 'blocked' }, 'blocked'],
    [{ screen: 'working', reports: ['done'], hook: 'finished' }, 'working'],
    [{ screen: 'working', reports: ['error'] }, 'working'],
    [{ screen: 'unknown', reports: ['idle'], hook: 'finished' }, 'unknown'],
    [{ screen: 'unknown', reports: ['error'] }, 'unknown'],
    [{ screen: 'unknown', title: 'working' }, 'working'],
    [{ screen: 'idle', title: 'working', reports: ['idle'] }, 'working'],
    [{ screen: 'idle', reports: ['error'] }, 'error'],
    [{ screen: 'ended', title: 'working', reports: ['working'] }, 'idle'],
    [{ screen: 'error', reports: ['done'] }, 'error'],
    [{ screen: 'limit', reports: ['working'] }, 'error'],
    [{ screen: 'ended', hook: 'prompted', ageMs: HOOK_BRIDGE_MS - 1 }, 'working'],
    [{ screen: 'ended', hook: 'prompted', ageMs: HOOK_BRIDGE_MS }, 'idle'],
    [{ screen: 'error', hook: 'prompted' }, 'working'],
    [{ screen: 'idle', hook: 'permission' }, 'working'],
    [{ screen: 'idle', hook: 'started' }, 'idle'],
  ]) {
    it(`${JSON.stringify(signs)} is ${state}`, () => {
      const verdict = judged(signs);
      assert.equal(verdict.state, state);
      assert.equal('error' in verdict, state === 'error');
      assert.equal('prompt' in verdict, signs.screen === 'prompt');
      assert.ok(verdict.why.length > 0);
    });
  }

  it('knows of a draft only where an input box shows', () => {
    assert.deepEqual(
      ['idle', 'prompt', undefined].map((screen) => judged({ screen }).draft),
      [false, null, null],
    );
  });

  it("dates a reported limit from the report's message", () => {
    const { error } = judged({ reports: ['error'], msg: 'Usage limit reached, try again in 2 hours' });
    assert.equal(error.resetsAt, '2030-01-01T02:00:00.000Z');
  });
});
