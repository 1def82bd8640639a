import * as path from 'node:path';
import { ADAPTERS } from '../agents/adapters';
import { holdsShims } from '../agents/launching/findCli';
import { refreshShims } from '../agents/launching/shims';
import { oneLine } from '../protocol/text';
import type { Environment } from '../terminals/environment';
import { type Check, checkCli, checkTerminal } from './doctorChecks';
import { EXIT } from './exitCodes';
import { UsageError } from './failures';
import { table } from './layout';
import { print, printJson } from './output';

function rowsOf({ name, status, detail, fix }: Check): string[][] {
  const row = [status === 'failed' ? 'FAILED' : status, name, oneLine(detail)];
  return fix ? [row, ['', '', `Fix: ${oneLine(fix)}`]] : [row];
}

/** `termward doctor`. Returns the exit code. */
export async function doctor(args: string[], json: boolean): Promise<number> {
  if (args.some((arg) => arg !== '--json')) throw new UsageError('"termward doctor" takes no argument but --json.');
  const env = { ...process.env } as Environment;
  const shimDir = env.TERMWARD_BIN && holdsShims(env.TERMWARD_BIN) ? path.resolve(env.TERMWARD_BIN) : undefined;
  // A CLI may be newer than the terminal, or on a PATH that only the shell's start-up files make.
  if (shimDir) refreshShims(shimDir, env);
  const groups = await Promise.all([checkTerminal(), ...ADAPTERS.map((adapter) => checkCli(adapter, env, shimDir))]);
  const checks = groups.flat();
  const ok = checks.every(({ status }) => status !== 'failed');
  await (json ? printJson({ ok, checks }) : print(table(checks.flatMap(rowsOf))));
  return ok ? EXIT.done : EXIT.refused;
}
