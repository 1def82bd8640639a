// Times a Termward terminal against VS Code's own, in turns, in one real workbench with the VSIX installed.
// Usage: npm run package && npx tsx bench/flood.ts [rounds = 5] [--json]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../test/support/until';
import { startWorkbench } from '../test/support/workbench';

const FLOOD_MS = 3000;
/** Longer than Termward reuses an ordinary terminal's environment, so that every opening pays for asking. */
const REST_MS = 2500;
const LIMIT_MS = 60_000;
const PROMPT = 'ready>';
const PEER_NAME = "VS Code's terminal";
const OPEN_COMMANDS = { ours: 'Termward: New Terminal', peer: 'Terminal: Create New Terminal' };
const MEASURES = {
  firstPrompt: 'Palette command to first prompt',
  interrupt: 'Ctrl-C to prompt during yes',
  usualCall: "Another extension's API call during yes, median",
  slowestCall: "Another extension's API call during yes, slowest",
};

const BYSTANDER_MANIFEST = {
  name: 'bystander',
  publisher: 'termward-bench',
  version: '1.0.0',
  engines: { vscode: '^1.99.0' },
  extensionKind: ['workspace'],
  main: 'extension.cjs',
  activationEvents: ['*'],
};

/** Calls through to the window every 50 ms. The time runs from when the call was due, so a busy host counts too. */
const BYSTANDER_SOURCE = `
const fs = require('node:fs');
const vscode = require('vscode');
exports.activate = () => {
  const askSoon = () => {
    const due = performance.now() + 50;
    const at = Date.now() + 50;
    setTimeout(async () => {
      await vscode.commands.executeCommand('setContext', 'bystander.asked', true);
      fs.appendFileSync(process.env.BYSTANDER_LOG, JSON.stringify({ at, ms: performance.now() - due }) + '\\n');
      askSoon();
    }, 50);
  };
  askSoon();
};
`;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function writeBystander(root) {
  const folder = path.join(root, 'bystander');
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify(BYSTANDER_MANIFEST));
  fs.writeFileSync(path.join(folder, 'extension.cjs'), BYSTANDER_SOURCE);
  return folder;
}

/** Waits for a later call, so that one which the flood held up is not missed. */
async function callsBetween(log, from, to) {
  const read = () => {
    const lines = fs.readFileSync(log, 'utf8').trimEnd().split('\n');
    const calls = lines.map((line) => JSON.parse(line));
    return calls.at(-1).at > to && calls;
  };
  const calls = await until(read, "the other extension's next call", LIMIT_MS);
  return calls.filter(({ at, ms }) => at + ms >= from && at <= to).map(({ ms }) => ms);
}

/** Looks on every frame, in the page, and returns the time at which the prompt was first on screen. */
async function promptShownAt(page) {
  const seen = (prompt) =>
    [...globalThis.document.querySelectorAll('.terminal-wrapper.active .xterm-rows')].some((rows) =>
      rows.textContent.includes(prompt),
    ) && Date.now();
  return (await page.waitForFunction(seen, PROMPT, { timeout: LIMIT_MS })).jsonValue();
}

async function measureRound(workbench, command, log) {
  const { page } = workbench;
  await delay(REST_MS);
  // Finding the command in the palette is not timed: the clock starts at the click on its row.
  await page.evaluate(() => {
    globalThis.addEventListener('click', () => (globalThis.clickedAt = Date.now()), { capture: true, once: true });
  });
  const [shownAt] = await Promise.all([promptShownAt(page), workbench.runCommand(command)]);
  const firstPrompt = shownAt - (await page.evaluate(() => globalThis.clickedAt));

  await workbench.typeInTerminal('yes\n');
  await workbench.waitForTerminalText(/^y\ny\ny\n/);
  const floodAt = Date.now();
  await delay(FLOOD_MS);
  const pressedAt = Date.now();
  const [stoppedAt] = await Promise.all([promptShownAt(page), page.keyboard.press('Control+C')]);
  const calls = await callsBetween(log, floodAt, pressedAt);

  await workbench.runCommand('Terminal: Kill the Active Terminal Instance');
  await page.locator('.terminal-wrapper').waitFor({ state: 'detached' });
  return { firstPrompt, interrupt: stoppedAt - pressedAt, usualCall: median(calls), slowestCall: Math.max(...calls) };
}

async function measureInTurns(root, rounds) {
  const log = path.join(root, 'calls.jsonl');
  const workbench = await startWorkbench({ extensions: [writeBystander(root)], env: { BYSTANDER_LOG: log } });
  const samples = { ours: [], peer: [] };
  try {
    fs.writeFileSync(path.join(workbench.sandbox.home, '.bashrc'), `PS1='${PROMPT} '\n`);
    // Round 0 starts the keeper and loads the terminal's code, and is not counted.
    for (let round = 0; round <= rounds; round++) {
      for (const side of round % 2 ? ['ours', 'peer'] : ['peer', 'ours']) {
        const sample = await measureRound(workbench, OPEN_COMMANDS[side], log);
        if (round > 0) samples[side].push(sample);
      }
    }
  } finally {
    await workbench.stop();
  }
  return samples;
}

async function measure(root, rounds) {
  const loadBefore = os.loadavg()[0];
  const samples = await measureInTurns(root, rounds);
  const results = Object.entries(MEASURES).map(([key, name]) => {
    const [ours, peer] = [samples.ours, samples.peer].map((side) => side.map((sample) => sample[key]));
    const summary = (times) =>
      `${median(times).toFixed(0)} ms [${Math.min(...times).toFixed(0)}-${Math.max(...times).toFixed(0)}]`;
    console.log(`${name}: ${summary(ours)} (${PEER_NAME}: ${summary(peer)})`);
    const ratio = median(ours) / median(peer);
    return { name, unit: 'ms', ours: median(ours), peer: median(peer), peerName: PEER_NAME, ratio };
  });
  const load = `${loadBefore.toFixed(1)} before and ${os.loadavg()[0].toFixed(1)} after`;
  console.log(`Medians [ranges] of ${rounds} rounds on ${os.availableParallelism()} cores. Load: ${load}.`);
  return results;
}

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'termward-bench-'));
void measure(root, Number(process.argv.slice(2).find((word) => /^[1-9]\d*$/.test(word)) ?? 5))
  .then((results) => process.argv.includes('--json') && console.log(JSON.stringify(results)))
  .finally(() => fs.rmSync(root, { recursive: true, force: true }));
