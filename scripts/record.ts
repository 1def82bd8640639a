// Records a real agent CLI against the scripted model. docs/agent-states.md has the usage.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { agentEnvironment, prepareAgents } from '../test/support/agents';
import { startModel } from '../test/support/model';
import { createSandbox } from '../test/support/sandbox';
import { teachQuestions } from './record.questions';
import { firstRun, SCENES, stageOf } from './record.scenes';
import { startSession } from './record.session';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    /** What the terminal says when it is asked: `dark`, `light` or `nothing`. */
    background: { type: 'string', default: 'dark' },
    colours: { type: 'string', default: '256' },
    /** Whether the status query is answered. */
    reports: { type: 'boolean', default: false },
    'first-run': { type: 'boolean', default: false },
    env: { type: 'string', multiple: true, default: [] },
  },
});
const [cli, size, file, ...named] = positionals;
const COLOURS = { none: { NO_COLOR: '1' }, 16: { FORCE_COLOR: '1' }, 256: {}, true: { COLORTERM: 'truecolor' } };

const SERVER = { command: process.execPath, args: [path.resolve('scripts/record.mcp.mjs')], alwaysLoad: true };
const ARGS = {
  claude: ['--mcp-config', JSON.stringify({ mcpServers: { termward: SERVER } })],
  codex: ['--no-daemon', '-c', `mcp_servers.termward={command="${SERVER.command}",args=["${SERVER.args[0]}"]}`],
};

function useLightTheme({ home }) {
  const settings = path.join(home, '.claude.json');
  const theme = values.colours === '16' ? 'light-ansi' : 'light';
  fs.writeFileSync(settings, JSON.stringify({ ...JSON.parse(fs.readFileSync(settings, 'utf8')), theme }));
}

/** A scene that fails is told of, and does not cost the rest. */
async function play(name, stage) {
  try {
    await SCENES[name](stage);
  } catch (error) {
    if (name === 'start') throw error;
    console.error(`${name}: ${error.message}`);
    process.exitCode = 1;
    await stage.press('esc');
    await stage.erase(20);
  }
}

async function record() {
  const [cols, rows] = size.split('x').map(Number);
  teachQuestions();
  const [model, sandbox] = [await startModel(), createSandbox()];
  if (!values['first-run']) prepareAgents(sandbox, model, { trusted: false });
  // The other three ask the terminal for its background.
  if (values.background === 'light') useLightTheme(sandbox);
  fs.writeFileSync(path.join(sandbox.workspace, 'README.md'), '# Demo\n\nA small project.\n');
  // Codex asks for trust in a repository alone.
  execFileSync('git', ['init', '--quiet'], { cwd: sandbox.workspace, env: sandbox.env });
  const extra = Object.fromEntries(values.env.map((pair) => pair.split('=')));
  const env = { ...sandbox.env, ...agentEnvironment(model), ...COLOURS[values.colours], TZ: 'UTC', ...extra };
  const argv = [cli, ...(ARGS[cli] ?? [])];
  const timestamp = Math.floor(Date.now() / 1000);
  const session = startSession({ ...values, argv, cols, rows, cwd: sandbox.workspace, env });
  try {
    const stage = stageOf({ cli, session, model, workspace: sandbox.workspace });
    if (values['first-run']) return await firstRun(stage);
    for (const name of named.length ? ['start', ...named] : Object.keys(SCENES)) await play(name, stage);
  } finally {
    const lines = [{ version: 2, width: cols, height: rows, timestamp }, ...session.events];
    fs.writeFileSync(file, gzipSync(lines.map((line) => `${JSON.stringify(line)}\n`).join(''), { level: 9 }));
    session.end();
    await model.stop();
    sandbox.dispose();
  }
}

record().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
