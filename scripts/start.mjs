import path from 'node:path';
import { build, writeVsix } from './lib/build.mjs';
import { CACHE } from './lib/cache.mjs';
import { installInCodeServer, startCodeServer } from './lib/codeServer.mjs';
import { downloadDesktop, hasDisplay, passOverDesktop, wantedEditor } from './lib/desktop.mjs';
import { installCodeServer, installNodeModules } from './lib/install.mjs';
import { endProcesses } from './lib/processes.mjs';
import { findProgram, run } from './lib/programs.mjs';
import { ROOT, VSIX } from './lib/project.mjs';
import { NEWEST } from './lib/versions.mjs';

// Not in the checkout: VS Code puts a socket in its profile, and a socket's path has to be short.
const PROFILES = path.join(CACHE, 'profiles');
// The browser keeps secrets and layout by address, so the port changes only when this one is taken.
const USUAL_PORT = 8417;
const folder = path.resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? ROOT);

/** The desktop's `code` command, or undefined where code-server has to stand in. */
async function desktopCommand() {
  if (wantedEditor() === 'server') return undefined;
  if (!hasDisplay()) return passOverDesktop('there is no display');
  const installed = findProgram('code');
  // In a remote window's terminal, `code` only talks to that window and cannot open a profile of its own.
  if (installed && !installed.includes('remote-cli')) return installed;
  const executable = await downloadDesktop(NEWEST.desktop);
  const { resolveCliPathFromVSCodeExecutablePath } = await import('@vscode/test-electron');
  return executable && resolveCliPathFromVSCodeExecutablePath(executable);
}

async function openDesktop(command) {
  const profile = path.join(PROFILES, 'desktop');
  const own = [`--user-data-dir=${path.join(profile, 'data')}`, `--extensions-dir=${path.join(profile, 'extensions')}`];
  // Electron will not start as root with its sandbox on.
  if (process.getuid?.() === 0) own.push('--no-sandbox');
  // On Windows `code` is a batch file, which only a shell can start.
  const shell = process.platform === 'win32';
  const code = (...args) => {
    const argv = [command, ...own, ...args];
    return run(shell ? [argv.map((word) => `"${word}"`).join(' ')] : argv, { shell, label: 'VS Code' });
  };
  await code('--force', '--install-extension', VSIX);
  await code('--new-window', folder);
  console.log(`Opened VS Code with Termward in it. Its profile is in ${profile}`);
}

async function serve() {
  await installCodeServer(NEWEST.server);
  const options = { version: NEWEST.server, profile: path.join(PROFILES, 'server'), env: process.env };
  await installInCodeServer({ ...options, vsixFiles: [VSIX] });
  const listenOn = (port) => startCodeServer({ ...options, port, args: [folder] });
  const server = await listenOn(USUAL_PORT).catch(() => listenOn(0));
  console.log(`\nVS Code with Termward is at ${server.url}\nPassword: ${server.password}\nCtrl-C stops it.`);
  const asked = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
  const ended = await Promise.race([asked, server.exited]);
  // The server alone, which closes its own children. Keepers go on, as they do when a window closes.
  await endProcesses(server.processes().slice(0, 1));
  if (typeof ended === 'number' && ended !== 0) throw new Error(`code-server ended with exit code ${ended}`);
}

try {
  await installNodeModules();
  await build();
  await writeVsix();
  const command = await desktopCommand();
  await (command ? openDesktop(command) : serve());
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
