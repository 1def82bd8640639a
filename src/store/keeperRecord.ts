import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf } from '../protocol/errors';
import { namesIn, replaceFile } from './privateFiles';

export interface KeeperRecord {
  pid: number;
  link: string;
  secret: string;
}

const VERSION = 1;
const fileOf = (stateDir: string, generation: number): string => path.join(stateDir, `keeper.${generation}.json`);

function generationsIn(stateDir: string): number[] {
  return namesIn(stateDir).flatMap((name) => /^keeper\.(\d+)\.json$/.exec(name)?.slice(1).map(Number) ?? []);
}

/** The last keeper to start here. It has no record once it has ended. */
export function newestKeeper(stateDir: string): { generation: number; record?: KeeperRecord } {
  const generation = Math.max(0, ...generationsIn(stateDir));
  try {
    const { pid, link, secret } = JSON.parse(fs.readFileSync(fileOf(stateDir, generation), 'utf8')) as KeeperRecord;
    return { generation, record: link && secret ? { pid, link, secret } : undefined };
  } catch {
    return { generation };
  }
}

/** Of two keepers that start at once for one generation, only one can create its file. */
export function claimGeneration(stateDir: string, generation: number, record: KeeperRecord): boolean {
  const draft = path.join(stateDir, `.keeper-${record.pid}.tmp`);
  replaceFile(draft, JSON.stringify({ version: VERSION, ...record }), { durable: false });
  try {
    fs.linkSync(draft, fileOf(stateDir, generation));
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  } finally {
    fs.rmSync(draft);
  }
  for (const old of generationsIn(stateDir)) if (old < generation) fs.rmSync(fileOf(stateDir, old), { force: true });
  return true;
}

/** The file stays, so that its generation is never claimed twice. */
export function retireGeneration(stateDir: string, generation: number): void {
  const file = fileOf(stateDir, generation);
  if (fs.existsSync(file)) replaceFile(file, JSON.stringify({ version: VERSION }), { durable: false });
}
