import { run } from '../lib/programs.mjs';
import { failure, sum } from './tally.mjs';

const CHECKS = {
  tsc: ['typescript/bin/tsc'],
  ESLint: ['eslint/bin/eslint.js', '--max-warnings=0', '.'],
  Prettier: ['prettier/bin/prettier.cjs', '--check', '--log-level=warn', '.'],
  floors: ['dependency-cruiser/bin/dependency-cruise.mjs', '--output-type=err-long', 'src'],
};

/** Each check counts as one test. */
export async function runLint({ grep, signal }) {
  const tallies = [];
  for (const [label, [script, ...args]] of Object.entries(CHECKS)) {
    if (signal.aborted || !new RegExp(grep ?? '').test(label)) continue;
    try {
      await run([process.execPath, `node_modules/${script}`, ...args], { label, signal });
      console.log(`  ✔ ${label}`);
      tallies.push({ passed: 1, skipped: 0, failures: [] });
    } catch (error) {
      console.log(`  ✘ ${label}`);
      tallies.push(failure(error.message));
    }
  }
  return tallies.length > 0 ? sum(tallies) : failure('No check ran');
}
