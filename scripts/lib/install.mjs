import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CACHE } from './cache.mjs';
import { codeServerPrefix } from './codeServer.mjs';
import { findProgram, npm, run } from './programs.mjs';
import { ROOT, readJson } from './project.mjs';

function nodeModulesMatchLock() {
  const record = path.join(ROOT, 'node_modules/.package-lock.json');
  if (!fs.existsSync(record)) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson('package-lock.json').packages).every(
    ([folder, { optional, version }]) => folder === '' || optional || installed[folder]?.version === version,
  );
}

export async function installNodeModules() {
  if (nodeModulesMatchLock()) return;
  // Every binary that is used comes inside its package, so no install script has to run.
  await run(npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'), { label: 'npm ci' });
}

/** `packages` maps a program's name to the Debian package that has it. */
export async function installFromDebian(packages) {
  const missing = Object.keys(packages).filter((program) => !findProgram(program));
  if (missing.length === 0) return;
  const names = missing.map((program) => packages[program]);
  const sudo = process.getuid?.() === 0 ? [] : ['sudo', '-n'];
  if (!findProgram('apt-get') || (sudo.length > 0 && spawnSync('sudo', ['-n', 'true']).status !== 0)) {
    throw new Error(`Not on the PATH: ${missing.join(', ')}. On Debian: sudo apt-get install ${names.join(' ')}`);
  }
  const apt = [...sudo, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', '-o', 'DPkg::Lock::Timeout=120'];
  console.log(`Installing ${names.join(', ')} with apt-get`);
  // One unreachable source fails the update, though the others may well have the packages.
  await run([...apt, 'update'], { label: 'apt-get update' }).catch((error) => console.warn(error.message));
  await run([...apt, 'install', '-y', '--no-install-recommends', ...names], { label: 'apt-get install' });
}

async function installFromCondaForge(spec, prefix) {
  // An install records each package there after linking it, and the one asked for comes after its dependencies.
  const records = path.join(prefix, 'conda-meta');
  const name = spec.replace('=', '-');
  if (fs.existsSync(records) && fs.readdirSync(records).some((record) => record.startsWith(`${name}-`))) return;
  const installer = findProgram('micromamba', 'mamba', 'conda');
  if (!installer) {
    throw new Error(`${spec} comes from conda-forge. Put micromamba, mamba or conda on the PATH and run this again.`);
  }
  console.log(`Installing ${spec} from conda-forge into ${prefix}`);
  fs.rmSync(prefix, { recursive: true, force: true });
  await run([installer, 'create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec]);
}

export async function installCodeServer(version) {
  if (process.platform === 'win32') throw new Error('code-server does not run on Windows.');
  await installFromCondaForge(`code-server=${version}`, codeServerPrefix(version));
}

export async function installPowerShell() {
  if (!findProgram('pwsh')) await installFromCondaForge('powershell', path.join(CACHE, 'powershell'));
}
