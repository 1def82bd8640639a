import * as path from 'node:path';
import { foldersOnPath, holdsShims } from '../agents/launching/findCli';
import { without } from '../agents/launching/variables';
import { shellWord } from '../protocol/shellWords';
import { type Environment, pathNameIn } from '../terminals/environment';
import { binDirOf } from '../terminals/runtime';
import { runChild } from './child';
import { EXIT } from './exitCodes';
import { UsageError } from './failures';
import { print } from './output';
import { openingStart, plainStart, type Start, typedStart } from './startPlan';

/** In place of a CLI's name: the one that this terminal was opened for. */
const OPENING = '-';

function requestOf([storage, cli, ...args]: string[]): { storage: string; cli: string; args: string[] } {
  if (!storage || !cli) throw new UsageError("This verb is for Termward's own shims.");
  if (cli === OPENING && args.length) throw new UsageError('"termward-agent" takes no arguments.');
  return { storage, cli, args };
}

/** Only what differs is set, so the shell's own NODE_OPTIONS stay. Nothing here becomes another program's argument. */
function shellLine({ program, args, env }: Start, before: Environment): string {
  const valueOf = (value: string): string => (value === before.TERMWARD_TOKEN ? '"$TERMWARD_TOKEN"' : shellWord(value));
  const removed = Object.keys(before).filter((name) => !(name in env));
  const changed = Object.entries(env).filter(([name, value]) => before[name] !== value);
  return [
    ...removed.map((name) => `unset ${name}`),
    ...changed.map(([name, value]) => `export ${name}=${valueOf(value)}`),
    `exec ${[program, ...args].map(shellWord).join(' ')}\n`,
  ].join('\n');
}

/** Prints what a POSIX shim evaluates, or nothing if the CLI is to start untouched. */
export async function agentCommand(argv: string[]): Promise<number> {
  const { storage, cli, args } = requestOf(argv);
  const env = { ...process.env } as Environment;
  const start = await (cli === OPENING ? openingStart(storage, env) : typedStart(storage, cli, args, env));
  if (start) await print(shellLine(start, env));
  return EXIT.done;
}

/** The shim's environment, before the launcher changed it, and with no shims on its PATH. */
function personsEnvironment(): Environment {
  const { TERMWARD_NODE_OPTIONS: options } = process.env;
  const env = without(process.env as Environment, /^(?:ELECTRON_RUN_AS_NODE|(?:TERMWARD_)?NODE_OPTIONS)$/i);
  const folders = foldersOnPath(env).map((folder) => (holdsShims(folder) ? binDirOf(path.dirname(folder)) : folder));
  return { ...env, ...(options && { NODE_OPTIONS: options }), [pathNameIn(env)]: folders.join(path.delimiter) };
}

/** Windows has no exec, so there the CLI is a child. Returns its exit code. */
export async function agentRun(argv: string[]): Promise<number> {
  const { storage, cli, args } = requestOf(argv);
  const env = personsEnvironment();
  if (cli === OPENING) return runChild(await openingStart(storage, env));
  const atTerminal = process.stdin.isTTY && process.stdout.isTTY;
  const start = atTerminal ? await typedStart(storage, cli, args, env) : undefined;
  return runChild(start ?? plainStart(cli, args, env));
}
