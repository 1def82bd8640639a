import { spawnSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';

const WINDOWS = process.platform === 'win32';
const GRACE_MS = 10_000;
const POLL_MS = 25;

/** Zombies are left out: in a container with no init, an orphan that has exited is never reaped. */
export function listProcesses() {
  const ps = spawnSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8', maxBuffer: Infinity });
  if (ps.error) throw ps.error;
  return [...ps.stdout.matchAll(/^ *(\d+) +(\d+) +([^Z\s]\S*) +(.*)$/gm)].map(([, pid, parent, , command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

/** A process and its descendants, also those that began a session of their own. */
export function family(pid) {
  if (WINDOWS) return [pid];
  const all = listProcesses();
  const members = [pid];
  for (const member of members) members.push(...all.filter((one) => one.parent === member).map((one) => one.pid));
  return members;
}

function send(pid, signal) {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

function stillRunning(pids) {
  const present = pids.filter((pid) => send(pid, 0));
  if (WINDOWS || present.length === 0) return present;
  const live = new Set(listProcesses().map(({ pid }) => pid));
  return present.filter((pid) => live.has(pid));
}

/** Resolves once all are gone, with those that outlasted `signal` and had to be killed. */
export async function endProcesses(pids, signal = 'SIGTERM') {
  for (const pid of pids) {
    if (WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
    else send(pid, signal);
  }
  const deadline = Date.now() + GRACE_MS;
  let left = pids;
  while ((left = stillRunning(left)).length > 0 && Date.now() < deadline) await delay(POLL_MS);
  if (left.length > 0 && signal !== 'SIGKILL') await endProcesses(left, 'SIGKILL');
  return left;
}
