import * as fs from 'node:fs';
import * as path from 'node:path';
import { type Environment, pathNameIn } from '../../terminals/environment';
import { AGENT_STARTER } from '../../terminals/runtimeScripts';
import { WINDOWS } from './commands';

const ENDINGS = WINDOWS ? ['.exe', '.com', '.cmd', '.bat'] : [''];

export const holdsShims = (folder: string): boolean => fs.existsSync(path.join(folder, AGENT_STARTER));

export const foldersOnPath = (env: Environment): string[] =>
  (env[pathNameIn(env)] ?? '').split(path.delimiter).filter(Boolean);

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

export function firstProgram(name: string, folders: string[]): string | undefined {
  return folders.flatMap((folder) => ENDINGS.map((ending) => path.resolve(folder, name + ending))).find(isProgram);
}

/** The real program on `env`'s PATH, past the shims of this and any other copy of Termward. */
export function findCli(cli: string, env: Environment): string | undefined {
  return firstProgram(
    cli,
    foldersOnPath(env).filter((folder) => !holdsShims(folder)),
  );
}
