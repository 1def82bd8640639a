import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { ensurePrivateFolder, replaceFile, unlessMissing } from '../store/privateFiles';

/** The programs that terminals use, at paths that an update of the extension does not delete. */
export interface Runtime {
  node: string;
  folder: string;
  /** Holds the `termward` launcher, whose path never changes. */
  binDir: string;
}

export const binDirOf = (storage: string): string => path.join(storage, 'bin');

export async function installRuntime(dist: string, storage: string, node: string): Promise<Runtime> {
  const buildId = await fs.promises.readFile(path.join(dist, 'build-id'), 'utf8');
  const runtime = { node, folder: path.join(storage, 'runtime', buildId), binDir: binDirOf(storage) };
  for (const folder of [storage, path.dirname(runtime.folder), runtime.binDir]) ensurePrivateFolder(folder);
  if (!fs.existsSync(runtime.folder)) await copyBuild(dist, runtime.folder);
  writeLaunchers(runtime);
  return runtime;
}

async function copyBuild(dist: string, folder: string): Promise<void> {
  const draft = `${folder}.${randomBytes(4).toString('hex')}.tmp`;
  const wanted = (file: string): boolean =>
    path.basename(path.dirname(file)) === 'prebuilds'
      ? path.basename(file) === `${process.platform}-${process.arch}`
      : path.basename(file) !== 'extension.js';
  try {
    await fs.promises.cp(dist, draft, { recursive: true, filter: wanted });
    // Unpacking a VSIX can lose the execute bit of node-pty's helper on macOS.
    const helper = path.join(draft, 'node-pty/prebuilds', `${process.platform}-${process.arch}`, 'spawn-helper');
    unlessMissing(() => fs.chmodSync(helper, 0o700));
    await fs.promises.rename(draft, folder);
  } catch (error) {
    await fs.promises.rm(draft, { recursive: true, force: true });
    // Another window may have been quicker.
    if (!fs.existsSync(folder)) throw error;
  }
}

function writeLaunchers({ node, folder, binDir }: Runtime): void {
  const words = [node, path.join(folder, 'cli.js')];
  const forSh = words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  const forCmd = words.map((word) => `"${word.replaceAll('%', '%%')}"`).join(' ');
  // The person's NODE_OPTIONS are meant for their own Node.
  const launchers = {
    termward: `#!/bin/sh\nNODE_OPTIONS= ELECTRON_RUN_AS_NODE=1 exec ${forSh} "$@"\n`,
    ...(process.platform === 'win32' && {
      'termward.cmd': `@echo off\r\nsetlocal\r\nchcp 65001 >nul\r\nset NODE_OPTIONS=\r\nset ELECTRON_RUN_AS_NODE=1\r\n${forCmd} %*\r\n`,
    }),
  };
  for (const [name, script] of Object.entries(launchers)) {
    const file = path.join(binDir, name);
    if (unlessMissing(() => fs.readFileSync(file, 'utf8')) !== script) replaceFile(file, script, { mode: 0o700 });
  }
}
