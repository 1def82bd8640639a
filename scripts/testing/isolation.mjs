import { spawnSync } from 'node:child_process';

// The shell stays as process 1 to reap orphans. When it exits, the kernel ends whatever is left inside.
const INSIDE = ['sh', '-c', 'ip link set lo up && "$@"; exit $?', 'sh'];
const NETWORK = ['--net'];
const PROCESSES = ['--pid', '--fork', '--kill-child', '--mount-proc'];
const AS_ROOT = ['--user', '--map-root-user'];

/** The best first. A container may allow a network namespace, yet refuse to mount /proc. */
const CANDIDATES = [
  [...NETWORK, ...PROCESSES],
  [...AS_ROOT, ...NETWORK, ...PROCESSES],
  NETWORK,
  [...AS_ROOT, ...NETWORK],
].map((flags) => ['unshare', ...flags, ...INSIDE]);

let prefix;

/** Wraps an argv so that it has loopback as its only network and leaves no process behind, where the system allows. */
export function isolated(argv) {
  if (!prefix) {
    prefix = CANDIDATES.find(([program, ...args]) => spawnSync(program, [...args, 'true']).status === 0) ?? [];
    if (prefix.length === 0) console.log('No network namespace is to be had here, so VS Code can reach the network.');
  }
  return [...prefix, ...argv];
}
