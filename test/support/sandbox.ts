import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { CACHE } from '../../scripts/lib/cache.mjs';

const WINDOWS = process.platform === 'win32';

/** All that a sandbox inherits, so that no key, token or editor variable of the developer reaches a test. */
const INHERITED = WINDOWS
  ? ['SystemRoot', 'SystemDrive', 'windir', 'ComSpec', 'PATHEXT', 'ProgramFiles', 'ProgramData', 'USERNAME']
  : ['USER', 'LOGNAME', 'DISPLAY', 'XAUTHORITY'];

function systemFolders() {
  if (!WINDOWS) return ['/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin', '/opt/homebrew/bin'];
  const { SystemRoot, ProgramFiles } = process.env;
  return [
    `${SystemRoot}\\System32`,
    `${SystemRoot}\\System32\\WindowsPowerShell\\v1.0`,
    `${ProgramFiles}\\PowerShell\\7`,
    `${ProgramFiles}\\Git\\cmd`,
  ];
}

function searchPath() {
  // PowerShell's folder comes last: it also holds conda's own builds of common tools.
  const folders = [path.dirname(process.execPath), ...systemFolders(), path.join(CACHE, 'powershell', 'bin')];
  return [...new Set(folders)].filter((folder) => fs.existsSync(folder)).join(path.delimiter);
}

function environment(home, tmp) {
  const inherited = INHERITED.filter((name) => name in process.env).map((name) => [name, process.env[name]]);
  const own = WINDOWS
    ? { USERPROFILE: home, APPDATA: home, LOCALAPPDATA: home, TEMP: tmp, TMP: tmp }
    : { SHELL: '/bin/bash' };
  return {
    ...Object.fromEntries(inherited),
    ...own,
    HOME: home,
    TMPDIR: tmp,
    PATH: searchPath(),
    LANG: 'C.UTF-8',
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    POWERSHELL_UPDATECHECK: 'Off',
  };
}

/** A temporary folder with a fresh home, an empty workspace and an environment that points only at them. */
export function createSandbox() {
  // A unix socket's path holds about 100 bytes, and macOS's own temporary folder takes half of them.
  const parent = WINDOWS ? os.tmpdir() : '/tmp';
  const root = fs.realpathSync.native(fs.mkdtempSync(path.join(parent, 'tw-')));
  const [home, workspace, tmp] = ['home', 'workspace', 't'].map((name) => path.join(root, name));
  for (const folder of [home, workspace, tmp]) fs.mkdirSync(folder, { mode: 0o700 });
  return {
    root,
    home,
    workspace,
    env: environment(home, tmp),
    dispose: () => fs.rmSync(root, { recursive: true, force: true, maxRetries: 10 }),
  };
}
