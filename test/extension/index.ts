import Mocha from 'mocha';
import TallyReporter from '../../scripts/testing/reporter.cjs';

/** Runs inside the extension host. The test files are bundled with this one, and `loadTests` evaluates them. */
export async function runTests(loadTests) {
  const { grep, timeout, tallyFile } = JSON.parse(process.env.EXTENSION_TEST_RUN);
  const mocha = new Mocha({ grep, timeout, forbidOnly: true, reporter: TallyReporter, reporterOption: { tallyFile } });
  // What mocha does before it loads a file: this defines `describe` and `it`.
  mocha.suite.emit('pre-require', globalThis, 'test/extension', mocha);
  loadTests();
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} of the tests did not pass`);
}
