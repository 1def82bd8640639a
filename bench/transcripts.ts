// Times the transcript store on a large transcript, in a temporary folder that it removes afterwards.
// Usage: npx tsx bench/transcripts.ts [megabytes = 1024] [--json]
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { LIMITS } from '../src/protocol/limits';
import { pruneTranscripts } from '../src/store/transcripts/prune';
import { readTranscript, searchTranscript } from '../src/store/transcripts/reader';
import { TranscriptWriter } from '../src/store/transcripts/writer';
import { TranscriptPager } from '../src/ui/transcriptPager';
import { documentText, renderPage } from '../src/ui/transcriptText';

const MB = 1024 * 1024;
const BATCH_BYTES = 64 * 1024;
const NEEDLE = 'Segmentation fault';
const logLine = (n) =>
  `[${String(n).padStart(8, '0')}] INFO compiled src/module_${n % 97}/index.ts in ${n % 900} ms, no "errors" found`;

const results = [];
function report(name, unit, ours, peer = null, peerName = null) {
  results.push({ name, unit, ours, peer, peerName, ratio: peer && ours / peer });
  console.log(`${name}: ${ours.toFixed(1)} ${unit}${peer ? ` (${peerName}: ${peer.toFixed(1)})` : ''}`);
}

async function medianMs(runs, work) {
  const times = [];
  while (times.length < runs) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[runs >> 1];
}

/** Writes about `megabytes` to disk, and returns the megabytes of terminal output taken in each second. */
function flood(folder, line, megabytes) {
  let batch = '';
  for (let n = 0; batch.length < BATCH_BYTES; n++) batch += `${line(n)}\n`;
  let [stored, batches] = [0, 0];
  const writer = new TranscriptWriter(folder, () => (stored += LIMITS.transcriptSegmentBytes));
  const start = performance.now();
  for (; stored < megabytes * MB; batches++) writer.appendLines(batch, Date.now(), false);
  writer.appendLines(`${NEEDLE}\n`, Date.now(), false);
  writer.close();
  return (batches * Buffer.byteLength(batch)) / MB / ((performance.now() - start) / 1000);
}

async function search(folder) {
  let [hits, cursor] = [0, undefined];
  do {
    const page = await searchTranscript(folder, { text: NEEDLE, cursor, withShielded: false });
    [hits, cursor] = [hits + page.hits.length, page.cursor];
  } while (cursor);
  assert.equal(hits, 1);
}

async function measure(root, megabytes) {
  const folder = path.join(root, 't1');
  for (const [name, line] of [
    ['7-byte lines', (n) => 100_000 + n],
    ['non-ASCII lines with backslashes', (n) => `✔ C:\\new\\${logLine(n)}`],
  ]) {
    report(`Write ${name}`, 'MB/s', flood(folder, line, 128));
    fs.rmSync(folder, { recursive: true });
  }
  report('Write log lines', 'MB/s', flood(folder, logLine, megabytes));

  const pager = new TranscriptPager(folder);
  const lastPage = () => pager.latest().then(() => documentText(renderPage(pager.page, false)));
  report(`Last page of ${megabytes} MB`, 'ms', await medianMs(9, lastPage));
  const lastLines = () => readTranscript(folder, { lastLines: 100, maxBytes: MB, withShielded: false });
  report(`Last 100 lines of ${megabytes} MB`, 'ms', await medianMs(9, lastLines));

  const stalls = monitorEventLoopDelay({ resolution: 1 });
  stalls.enable();
  const ours = await medianMs(3, () => search(folder));
  stalls.disable();
  const grep = () => spawnSync('grep', ['-rF', NEEDLE, folder]).status;
  report(`Search ${megabytes} MB`, 'ms', ours, grep() === 0 ? await medianMs(3, grep) : null, 'grep -rF');
  report('Longest stall of the event loop in a search', 'ms', stalls.max / 1e6);

  const prune = () => pruneTranscripts(root, { maxDays: 30, maxBytes: Infinity });
  report('Prune check, that transcript alone', 'ms', await medianMs(9, prune));
  for (let n = 0; n < LIMITS.closedTerminals; n++) {
    const writer = new TranscriptWriter(path.join(root, `t${n + 2}`), () => {});
    writer.appendLines('exit\n', Date.now(), false);
    writer.close();
  }
  report(`Prune check, with ${LIMITS.closedTerminals} more`, 'ms', await medianMs(9, prune));
}

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'termward-bench-'));
void measure(root, Number(process.argv.slice(2).find((word) => /^\d+$/.test(word)) ?? 1024))
  .then(() => process.argv.includes('--json') && console.log(JSON.stringify(results)))
  .finally(() => fs.rmSync(root, { recursive: true, force: true }));
