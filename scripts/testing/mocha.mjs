import { run } from '../lib/programs.mjs';
import { tallyOf } from './tally.mjs';

export const NODE_WITH_TYPESCRIPT = [process.execPath, '--import', 'tsx'];

export function runMocha({ part, files, grep, ...options }) {
  return tallyOf((tallyFile) => {
    const argv = [
      ...NODE_WITH_TYPESCRIPT,
      'node_modules/mocha/bin/mocha.js',
      '--reporter=scripts/testing/reporter.cjs',
      `--reporter-option=tallyFile=${tallyFile}`,
      `--timeout=${part.testSeconds * 1000}`,
      '--forbid-only',
      '--exit',
      ...(grep ? [`--grep=${grep}`] : []),
      ...files,
    ];
    return run(part.wrap?.(argv) ?? argv, { label: 'mocha', ...options });
  });
}
