import { spawnSync } from 'node:child_process';
import os from 'node:os';

// The shell stays as process 1 to reap orphans. When it exits, the kernel ends whatever is left inside.
const inside = (setUp) => ['sh', '-c', `${setUp} && "$@"; exit $?`, 'sh'];
const LOOPBACK = 'ip link set lo up';
const NETWORK = ['--net'];
const PROCESSES = ['--pid', '--fork', '--kill-child', '--mount-proc'];
const AS_ROOT = ['--user', '--map-root-user'];

/** The best first. A container may allow a network namespace, yet refuse to mount /proc. */
const CANDIDATES = [
  [...NETWORK, ...PROCESSES],
  [...AS_ROOT, ...NETWORK, ...PROCESSES],
  NETWORK,
  [...AS_ROOT, ...NETWORK],
];

/** Where an agent CLI finds the machine's settings and other agents' sockets, whatever its HOME is. */
const AGENT_FOLDERS =
  '/etc/claude-code /etc/codex /etc/gemini-cli /etc/opencode /run/user /tmp/cc-socks* /tmp/claude-* /tmp/codex-daemon*';
const HIDE = [
  // Codex ignores TMPDIR for this one, and only a folder that exists can be covered.
  'mkdir -p -m 700 /tmp/codex-daemon-$(id -u)',
  `for f in ${AGENT_FOLDERS}; do [ ! -d "$f" ] || mount -t tmpfs -o mode=700 hidden "$f" || exit; done`,
].join('; ');

const INHERITED = /^(PATH|HOME|USER|LOGNAME|LANG|TERM|CI|NO_COLOR|TERMWARD_(DIST|CACHE|CHROMIUM))$/;

function firstThatWorks(candidates, setUp) {
  return candidates
    .map((flags) => ['unshare', ...flags, ...inside(setUp)])
    .find(([program, ...args]) => spawnSync(program, [...args, 'true']).status === 0);
}

let prefix;

/** Wraps an argv so that it has loopback as its only network and leaves no process behind, where the system allows. */
export function isolated(argv) {
  if (!prefix) {
    prefix = firstThatWorks(CANDIDATES, LOOPBACK) ?? [];
    if (prefix.length === 0) console.log('No network namespace is to be had here, so VS Code can reach the network.');
  }
  return [...prefix, ...argv];
}

let sealedPrefix;

/** Why real agent CLIs cannot run on this machine, or undefined if they can. */
export function whyNotSealed() {
  if (process.platform !== 'linux') return 'The agent CLIs run only in a network namespace, which takes Linux';
  sealedPrefix ??= firstThatWorks(CANDIDATES.slice(0, 2), `${HIDE}; ${LOOPBACK}`);
  if (!sealedPrefix) return 'The agent CLIs run only in network, process and mount namespaces, and unshare made none';
}

/** As `isolated`, for real agent CLIs: it never settles for less, and hides the machine's own agents from them. */
export function sealed(argv) {
  const reason = whyNotSealed();
  if (reason) throw new Error(reason);
  const names = Object.keys(process.env).filter((name) => INHERITED.test(name));
  const variables = names.map((name) => `${name}=${process.env[name]}`);
  return ['env', '-i', ...variables, 'TERMWARD_SEALED=1', ...sealedPrefix, ...argv];
}

/** Throws unless this process was started through `sealed`. */
export function assertSealed() {
  const addresses = Object.values(os.networkInterfaces()).flat();
  if (process.env.TERMWARD_SEALED && addresses.every(({ internal }) => internal)) return;
  throw new Error(
    'Real agent CLIs run only with loopback as their network. Use "npm test -- agents" or scripts/testing/offline.mjs.',
  );
}
