const fs = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual report, and a tally for the runner. A run that never ends writes none. */
module.exports = class TallyReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const failures = [];
    runner.on('fail', (test, error) => failures.push(`${test.fullTitle()}: ${String(error?.message).split('\n')[0]}`));
    runner.once('end', () => {
      const tally = { passed: runner.stats.passes, skipped: runner.stats.pending, failures };
      fs.writeFileSync(options.reporterOption.tallyFile, JSON.stringify(tally));
    });
  }
};
