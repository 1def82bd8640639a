import * as fs from 'node:fs';
import * as path from 'node:path';
import type { Environment } from '../../terminals/environment';
import { shimScripts, writeScripts } from '../../terminals/runtimeScripts';
import { ADAPTERS } from '../adapters';
import { provide, readText } from './files';
import { findCli, isProgram } from './findCli';

/**
 * Keeps a shim for each CLI that is installed and for no other, so that `command -v` tells the truth. Terminals
 * differ in their PATH, so a shim goes only once the program that it was last found as has gone.
 */
export function refreshShims(shimDir: string, env: Environment): void {
  for (const { cli } of ADAPTERS) {
    const record = path.join(shimDir, `.${cli}-found`);
    const found = findCli(cli, env) ?? readText(record);
    if (found && isProgram(found)) {
      provide(record, found);
      writeScripts(shimDir, cli, shimScripts(shimDir, cli));
    } else {
      for (const name of [cli, `${cli}.cmd`, record]) fs.rmSync(path.resolve(shimDir, name), { force: true });
    }
  }
}
