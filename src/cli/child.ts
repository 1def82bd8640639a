import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { firstProgram, foldersOnPath } from '../agents/launching/findCli';
import type { Start } from './startPlan';

/** The last line of a batch file from npm or pnpm names what it runs. */
const BATCH_TARGET = /"%(?:dp0%|~dp0)\\?([^"]+\.(?:exe|[cm]?js))"\s+%\*/i;

/** Quoted for the program, then escaped for cmd.exe twice: once for this line, and once for the batch file's `%*`. */
function forBatch(word: string): string {
  const quoted = `"${word.replace(/(\\*)"/g, '$1$1\\"').replace(/(\\*)$/, '$1$1')}"`;
  return quoted.replace(/[()%!^"<>&|]/g, '^^^$&');
}

/** What to spawn. cmd.exe takes no newline and only 8 KB, so a package manager's batch file is gone around. */
export function spawnable({ program, args, env }: Start): [string, string[], SpawnOptions] {
  if (!/\.(?:cmd|bat)$/i.test(program)) return [program, args, { env }];
  const folder = path.dirname(program);
  const target = BATCH_TARGET.exec(fs.readFileSync(program, 'utf8'))?.[1]?.split('\\');
  const [file, node] = [target && path.join(folder, ...target), firstProgram('node', [folder, ...foldersOnPath(env)])];
  if (file && /\.exe$/i.test(file)) return [file, args, { env }];
  if (file && node) return [node, [file, ...args], { env }];
  const line = `""${program}" ${args.map(forBatch).join(' ')}"`;
  return [env.ComSpec ?? 'cmd.exe', ['/d', '/s', '/c', line], { env, windowsVerbatimArguments: true }];
}

/** Runs it on this terminal, and returns its exit code. */
export async function runChild(start: Start): Promise<number> {
  const [program, args, options] = spawnable(start);
  // Ctrl-C is the child's to act on.
  process.on('SIGINT', () => undefined);
  const child = spawn(program, args, { ...options, stdio: 'inherit' });
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return code ?? 128 + os.constants.signals[signal];
}
