import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { createSandbox } from '../../test/support/sandbox';
import { runMocha } from './mocha.mjs';

const PASS = "it('passes', () => {});";

/** What a test file does, its code, and the passes and the failure that it must be counted as. */
const CASES = [
  ['passes', PASS, 1, undefined],
  ['fails', `${PASS} it('bad', () => { throw new Error('no'); });`, 1, /bad: no/],
  ['fails in a hook', `before(() => { throw new Error('no'); }); ${PASS}`, 0, /before all/],
  ['has no tests', '', 0, /No test ran/],
  ['skips everything', "it.skip('later', () => {});", 0, /No test ran/],
  ['cannot be loaded', 'it(', 0, /exit code 1/],
  ['narrows the run with only', "it.only('alone', () => {});", 0, /exit code 1/],
  ['exits with 0 half-way', `${PASS} it('leaves', () => process.exit(0));`, 0, /before its tests had finished/],
  ['never yields', "it('spins', () => { for (;;); });", 0, /timeout/, 2_000],
];

describe('the count of a test file that', () => {
  const sandbox = createSandbox();
  after(() => sandbox.dispose());

  for (const [index, [name, code, passed, failure, limitMs = 50_000]] of CASES.entries()) {
    it(name, async () => {
      const file = path.join(sandbox.workspace, `${index}.test.cjs`);
      fs.writeFileSync(file, code);
      const signal = AbortSignal.timeout(limitMs);
      const tally = await runMocha({ part: { testSeconds: 30 }, files: [file], signal, stdio: 'ignore' });
      assert.equal(tally.passed, passed);
      if (failure) assert.match(tally.failures.join(), failure);
      else assert.deepEqual(tally.failures, []);
    });
  }
});
