import { whyNotSealed } from './isolation.mjs';
import { runMocha } from './mocha.mjs';
import { failure } from './tally.mjs';

/** CI on Linux must not pass without these tests. Other systems have no namespaces to ask for. */
export function runWithAgents(options) {
  const reason = whyNotSealed();
  if (!reason) return runMocha(options);
  if (process.env.CI && process.platform === 'linux') return failure(reason);
  console.log(`Skipped. ${reason}.`);
  return { passed: 0, skipped: options.files.length, failures: [] };
}
