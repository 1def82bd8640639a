import assert from 'node:assert/strict';
import { execFileSync, execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { npm } from '../../scripts/lib/programs.mjs';
import { MANIFEST, ROOT } from '../../scripts/lib/project.mjs';
import { createSandbox } from '../support/sandbox';

const NOT_IN_A_CLONE = /^(\.git|\.cache|node_modules|dist|out|.*\.(vsix|tgz))$/;

describe('the termward command, installed by npm', () => {
  let sandbox;
  let source;

  const run = (cwd, [program, ...args], env) => execFileSync(program, args, { cwd, env, stdio: 'pipe' });

  /** npm keeps the developer's own environment, which says where the registry and the cache are. */
  function installAndAskForHelp(spec) {
    fs.writeFileSync(path.join(sandbox.workspace, 'package.json'), '{"private":true}');
    run(sandbox.workspace, npm('install', '--prefer-offline', '--no-audit', '--no-fund', spec), process.env);
    const command = `${path.join('node_modules', '.bin', 'termward')} --help`;
    return execSync(command, { cwd: sandbox.workspace, env: sandbox.env, encoding: 'utf8' });
  }

  // A copy, so that uncommitted work is tested too and npm's `prepare` does not rebuild the checkout's dist/.
  beforeEach(() => {
    sandbox = createSandbox();
    source = path.join(sandbox.root, 'source');
    fs.cpSync(ROOT, source, { recursive: true, filter: (file) => !NOT_IN_A_CLONE.test(path.relative(ROOT, file)) });
  });

  afterEach(() => sandbox.dispose());

  it('runs from a packed tarball', () => {
    fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(source, 'node_modules'), 'junction');
    run(source, npm('pack'), process.env);
    assert.match(installAndAskForHelp(path.join(source, `${MANIFEST.name}-${MANIFEST.version}.tgz`)), /termward/);
  });

  it('runs from a git URL', () => {
    const git = ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Copy']]) run(source, [...git, ...args], sandbox.env);
    assert.match(installAndAskForHelp(`git+${pathToFileURL(source).href}`), /termward/);
  });
});
