import * as fs from 'node:fs';
import type { Foreground } from '../protocol/link';

const MOST_PROCESSES = 8;
const MOST_WORDS = 32;
const WORD_CHARS = 512;

function read(pid: number, file: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function groupsOf(pid: number): { own: number; foreground: number } {
  const stat = read(pid, 'stat');
  // The name in brackets may hold spaces and brackets itself.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { own: Number(fields[2] ?? 0), foreground: Math.max(0, Number(fields[5] ?? 0)) };
}

/** The process group that has the terminal of `pid`, or 0 where that cannot be told. */
export const foregroundGroupOf = (pid: number): number => (process.platform === 'linux' ? groupsOf(pid).foreground : 0);

/** The group's leader first, then those of its descendants that are in the group, as under `npx` or a script. */
export function commandsOf(group: number): Foreground['commands'] {
  const pids = [group];
  for (const pid of pids) {
    const children = read(pid, `task/${pid}/children`).split(' ', MOST_PROCESSES).filter(Boolean).map(Number);
    pids.push(...children.filter((child) => groupsOf(child).own === group).slice(0, MOST_PROCESSES - pids.length));
  }
  return pids.map((pid) =>
    read(pid, 'cmdline')
      .replace(/\0+$/, '')
      .split('\0', MOST_WORDS)
      .map((word) => word.slice(0, WORD_CHARS)),
  );
}
