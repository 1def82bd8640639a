import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import type { Launch } from '../protocol/link';
import { Refusal } from '../protocol/refusal';
import { oneLine } from '../protocol/text';
import { type Environment, pathNameIn, withFirstOnPath, withoutOuterSession } from './environment';
import type { Runtime } from './runtime';
import { withShellIntegration } from './shellIntegration';

/** What an ordinary terminal of the person's would be started with. */
export interface LaunchDefaults {
  shell: string[];
  cwd: string;
  env: Environment;
  /** Added to the environment, and masked. */
  credentials: Environment;
  scrollback: number;
}

export interface LaunchRequest {
  cwd?: string;
  command?: string[];
  /** Lets VS Code trust the command lines that the shell reports. */
  nonce?: string;
}

export interface LaunchPlan extends Omit<Launch, 'id' | 'cols' | 'rows'> {
  /** The program's name, without its folder or extension. */
  program: string;
}

export const newNonce = (): string => randomBytes(16).toString('hex');

/** Settles what a terminal will run, so that a wrong folder or program is refused before anything is made. */
export function planLaunch(request: LaunchRequest, defaults: LaunchDefaults, runtime: Runtime): LaunchPlan {
  const cwd = path.resolve(defaults.cwd, request.cwd?.replace(/^~(?=$|[/\\])/, () => os.homedir()) ?? '.');
  if (!isUsable(cwd, 'isDirectory')) {
    throw new Refusal('CannotStart', `${oneLine(cwd)} is not a folder that can be entered. Name another as cwd.`);
  }
  const env = withFirstOnPath(
    {
      ...withoutOuterSession(defaults.env, process.env),
      ...defaults.credentials,
      COLORTERM: 'truecolor',
      TERMWARD_BIN: runtime.shimDir,
    },
    runtime.shimDir,
  );
  const [program = '', ...args] = request.command ?? defaults.shell;
  const { nonce = newNonce() } = request;
  const launch = withShellIntegration(
    { argv: [findProgram(program, cwd, env), ...args], env },
    { scriptsDir: path.join(runtime.folder, 'shell'), nonce },
  );
  return {
    program: path.basename(program).replace(/\.(exe|cmd|bat)$/i, ''),
    argv: launch.argv,
    env: launch.env,
    cwd,
    scrollback: defaults.scrollback,
    nonce: launch.integrated ? nonce : undefined,
    clearLineKey: launch.clearLineKey,
    secrets: Object.values(defaults.credentials),
  };
}

function findProgram(program: string, cwd: string, env: Environment): string {
  const folders = path.basename(program) === program ? (env[pathNameIn(env)] ?? '').split(path.delimiter) : [cwd];
  const endings = process.platform === 'win32' && !path.extname(program) ? ['.exe', '.com', '.cmd', '.bat'] : [''];
  const found = folders
    .filter(Boolean)
    .flatMap((folder) => endings.map((ending) => path.resolve(cwd, folder, program + ending)))
    .find((file) => isUsable(file, 'isFile'));
  if (found) return found;
  const hint = /\s/.test(program) ? ' A command is an argv: one word an item.' : '';
  throw new Refusal(
    'CannotStart',
    `No program "${oneLine(program)}" can be run: it is missing or not executable.${hint}`,
  );
}

function isUsable(file: string, kind: 'isFile' | 'isDirectory'): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file)[kind]();
  } catch {
    return false;
  }
}
