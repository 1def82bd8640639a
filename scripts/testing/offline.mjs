// Runs one command where real agent CLIs may start. It builds nothing.
import { spawn } from 'node:child_process';
import { endProcesses, family } from '../lib/processes.mjs';
import { sealed } from './isolation.mjs';
import { NEEDS } from './needs.mjs';

const argv = process.argv.slice(2);
if (argv.length === 0) {
  console.error('Usage: node scripts/testing/offline.mjs <program> [argument]…');
  process.exit(2);
}

try {
  await NEEDS.namespaces();
  const [program, ...args] = sealed(argv);
  await NEEDS.agentClis();
  const child = spawn(program, args, { stdio: 'inherit' });
  child.on('exit', (code) => (process.exitCode = code ?? 1));
  // Process 1 of a namespace ignores gentler signals.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => endProcesses(family(child.pid), 'SIGKILL'));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
