import { installNodeModules } from './lib/install.mjs';
import { NEEDS } from './testing/needs.mjs';
import { USAGE, select } from './testing/selection.mjs';
import { failure, sum } from './testing/tally.mjs';

let current = new AbortController();
let interrupted = false;
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => {
    interrupted = true;
    current.abort(new Error(`Stopped by ${signal}`));
  });
}

async function runPart({ part, files }, { grep, noBuild }) {
  if (part.folder && files.length === 0) return failure(`There is no *.test.ts in ${part.folder}`);
  current = new AbortController();
  let timer;
  try {
    for (const need of part.needs) {
      if (!(noBuild && need === 'build')) await NEEDS[need]();
      current.signal.throwIfAborted();
    }
    timer = setTimeout(() => current.abort(new Error(`Timed out after ${part.minutes} min`)), part.minutes * 60_000);
    return await part.run({ part, files, grep, signal: current.signal });
  } catch (error) {
    return failure(error.message);
  } finally {
    clearTimeout(timer);
  }
}

async function runAll(selection) {
  await installNodeModules();
  const tallies = [];
  const rows = [];
  for (const run of selection.runs) {
    const { name } = run.part;
    console.log(`\n━━ ${name}`);
    const started = Date.now();
    const tally = interrupted ? failure('Not run') : await runPart(run, selection);
    tallies.push({ ...tally, failures: tally.failures.map((message) => `${name}: ${message}`) });
    const seconds = Math.round((Date.now() - started) / 1000);
    rows.push([name, tally.passed, tally.failures.length, tally.skipped, seconds]);
  }
  console.log();
  for (const [name, ...cells] of [['part', 'pass', 'fail', 'skip', 'seconds'], ...rows]) {
    console.log(name.padEnd(10) + cells.map((cell) => String(cell).padStart(8)).join(''));
  }
  return sum(tallies);
}

function selectOrExit() {
  try {
    return select(process.argv.slice(2));
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const selection = selectOrExit();
if (selection.help) {
  console.log(USAGE);
} else {
  const { passed, failures } = await runAll(selection).catch((error) => failure(error.message));
  if (failures.length > 0) console.log(`\n${failures.map((message) => `✘ ${message}`).join('\n')}`);
  console.log(`\n${passed} passed, ${failures.length} failed`);
  process.exitCode = failures.length > 0 ? 1 : 0;
}
