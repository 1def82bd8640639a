// For each real agent CLI: whether 100 sends each arrive once, and how soon a prompt on screen is `blocked`.
// Run `npm run build`, then `node scripts/testing/offline.mjs node --import tsx bench/agents.ts [--no-sends] [cli…]`.
import path from 'node:path';
import { Terminal } from '@xterm/headless';
import { adapterNamed } from '../src/agents/adapters';
import { ASKS, CLIS, startAgentRig } from '../test/support/agents';

const SENDS = 100;
const PROMPTS = 40;
const [flags, named] = [true, false].map((isFlag) =>
  process.argv.slice(2).filter((word) => word.startsWith('--') === isFlag),
);

const quantile = (values, share) => Math.round(values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]);

async function measureSends({ model }, turn) {
  const deliveries = {};
  const texts = Array.from({ length: SENDS }, (_, index) => `Message number ${index} of the run.`);
  for (const text of texts) {
    const { delivery } = await turn(text);
    deliveries[delivery] = (deliveries[delivery] ?? 0) + 1;
  }
  const arrivals = texts.map((text) => model.prompts.filter((prompt) => prompt.includes(text)).length);
  return { ...deliveries, lost: arrivals.filter((n) => n === 0).length, doubled: arrivals.filter((n) => n > 1).length };
}

/** From the tab's getting the prompt's text to the terminal's state being `blocked` with that prompt read. */
async function measurePrompts({ model, host }, turn, boss, terminal, cli) {
  const { id } = terminal;
  const tab = new Terminal({ cols: 120, rows: 50, allowProposedApi: true });
  const asks = () => {
    const { active } = tab.buffer;
    const rows = Array.from({ length: tab.rows }, (_, y) => active.getLine(active.baseY + y).translateToString());
    return rows.join('\n').includes(ASKS[cli]);
  };
  let round;
  host.lease.onKeeperEvent(({ event, data }) => {
    if (event !== 'output') return;
    const [arrived, current] = [performance.now(), round];
    tab.write(data, () => current && asks() && (current.drawn ??= arrived));
  });
  tab.onData((data) => host.terminals.link.tell('input', { id, data }));
  host.terminals.onDidChange(() => {
    if (round && terminal.state === 'blocked') round.known ??= performance.now();
  });
  await host.terminals.link.call('attach', { id });

  const delays = [];
  for (let count = 0; count < PROMPTS; count++) {
    model.on(`Step ${count}.`, [{ shell: `touch step-${count}` }, { text: 'Done.' }]);
    round = {};
    const { prompt } = await turn(`Step ${count}.`);
    delays.push(round.known - round.drawn);
    round = undefined;
    await boss.call('terminal_answer_prompt', { id, promptId: prompt.id, choice: 'once' });
    await boss.call('terminal_wait', { ids: [id], until: 'settled' });
  }
  return {
    prompts: delays.length,
    p50Ms: quantile(delays, 0.5),
    p95Ms: quantile(delays, 0.95),
    maxMs: quantile(delays, 1),
  };
}

async function measure(cli) {
  const rig = await startAgentRig();
  try {
    const boss = await rig.caller();
    adapterNamed(cli).lastingChange?.make(rig.envOf(boss.terminal), path.join(rig.runtime.binDir, 'termward'));
    const { id } = await boss.call('agent_launch', { cli });
    async function turn(text) {
      const { delivery, cursor } = await boss.call('terminal_send', { id, text });
      return { delivery, ...(await boss.call('terminal_wait', { ids: [id], until: 'settled', since: cursor })) };
    }
    const sends = flags.includes('--no-sends') ? {} : await measureSends(rig, turn);
    return { cli, ...sends, ...(await measurePrompts(rig, turn, boss, rig.host.terminals.find(id), cli)) };
  } finally {
    await rig.stop();
  }
}

async function main() {
  for (const cli of named.length ? named : CLIS) console.log(JSON.stringify(await measure(cli)));
}

void main();
