// For each real agent CLI: whether 100 sends each arrive once, and how soon a prompt on screen is `blocked`.
// Run `npm run build`, then `node scripts/testing/offline.mjs node --import tsx bench/agents.ts [cli…]`.
import path from 'node:path';
import { adapterNamed } from '../src/agents/adapters';
import { ASKS, CLIS, startAgentRig } from '../test/support/agents';

const SENDS = 100;
const PROMPTS = 20;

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
  const heading = ASKS[cli].replaceAll(' ', '');
  let round;
  host.lease.onKeeperEvent(({ event, data }) => {
    if (event !== 'output' || !round) return;
    round.text += data.replace(/\x1b\[[\d;?]*[A-Za-z]|\s/g, '');
    if (round.text.includes(heading)) round.drawn ??= performance.now();
  });
  host.terminals.onDidChange(() => {
    if (round && terminal.state === 'blocked') round.known ??= performance.now();
  });
  await host.terminals.link.call('attach', { id });

  const delays = [];
  for (let count = 0; count < PROMPTS; count++) {
    model.on(`Step ${count}.`, [{ shell: `touch step-${count}` }, { text: 'Done.' }]);
    round = { text: '' };
    const { prompt } = await turn(`Step ${count}.`);
    // A CLI that paints only the cells that changed may never print the heading in one piece.
    if (round.drawn) delays.push(round.known - round.drawn);
    round = undefined;
    await boss.call('terminal_answer_prompt', { id, promptId: prompt.id, choice: 'once' });
    await boss.call('terminal_wait', { ids: [id], until: 'settled' });
  }
  return { prompts: delays.length, p50Ms: quantile(delays, 0.5), p95Ms: quantile(delays, 0.95) };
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
    const sends = await measureSends(rig, turn);
    return { cli, ...sends, ...(await measurePrompts(rig, turn, boss, rig.host.terminals.find(id), cli)) };
  } finally {
    await rig.stop();
  }
}

async function main() {
  for (const cli of process.argv.length > 2 ? process.argv.slice(2) : CLIS)
    console.log(JSON.stringify(await measure(cli)));
}

void main();
