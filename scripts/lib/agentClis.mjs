import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { CACHE } from './cache.mjs';
import { codeServerPrefix } from './codeServer.mjs';
import { installCodeServer } from './install.mjs';
import { npm, run } from './programs.mjs';
import { ROOT, readJson } from './project.mjs';
import { NEWEST } from './versions.mjs';

const SOURCE = path.join(ROOT, 'test/agents');
const LOCK_HASH = createHash('sha256')
  .update(JSON.stringify(readJson('test/agents/package-lock.json')))
  .digest('hex');
const PREFIX = path.join(CACHE, `agents-${LOCK_HASH.slice(0, 12)}`);

/** Holds the four CLIs and the Node 22 that they run on. */
export const AGENT_BIN = path.join(PREFIX, 'node_modules/.bin');

/** What the packages' install scripts would put in place. Those may run the CLI, which has no business online. */
const NATIVE = {
  '@anthropic-ai/claude-code/bin/claude.exe': `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  'opencode-ai/bin/opencode.exe': `opencode-linux-${process.arch}/bin/opencode`,
};

export async function installAgentClis() {
  await installCodeServer(NEWEST.server);
  if (fs.existsSync(PREFIX)) return;
  console.log(`Installing the agent CLIs into ${PREFIX}`);
  // Renamed once complete, so that an interrupted install is never taken for a good one.
  const partial = fs.mkdtempSync(`${PREFIX}-partial-`);
  const inModules = (file) => path.join(partial, 'node_modules', file);
  try {
    for (const name of ['package.json', 'package-lock.json']) {
      fs.copyFileSync(path.join(SOURCE, name), path.join(partial, name));
    }
    const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error', `--prefix=${partial}`];
    // This obeys the lock file too. `npm ci` refuses it for lacking opencode's builds for other systems.
    await run(npm('install', ...flags), { label: 'npm install of the agent CLIs', cwd: partial });
    for (const [stub, binary] of Object.entries(NATIVE)) {
      fs.rmSync(inModules(stub));
      fs.linkSync(inModules(binary), inModules(stub));
    }
    const node = path.join(codeServerPrefix(NEWEST.server), 'bin/node');
    fs.symlinkSync(path.relative(AGENT_BIN, node), inModules('.bin/node'));
    if (!fs.existsSync(PREFIX)) fs.renameSync(partial, PREFIX);
  } finally {
    fs.rmSync(partial, { recursive: true, force: true });
  }
}
