import * as fs from 'node:fs';
import * as path from 'node:path';
import { shellWord } from '../protocol/shellWords';
import { replaceFile, unlessMissing } from '../store/privateFiles';

/** Starts the agent that a terminal was opened for. A folder that holds it is a folder of shims. */
export const AGENT_STARTER = 'termward-agent';

interface Scripts {
  sh: string;
  cmd: string;
}

const WINDOWS = process.platform === 'win32';
const forCmd = (word: string): string => `"${word.replaceAll('%', '%%')}"`;
const batch = (...lines: string[]): string => ['@echo off', 'setlocal', 'chcp 65001 >nul', ...lines, ''].join('\r\n');

/** The person's NODE_OPTIONS are meant for their own Node. */
export function launcherScripts(...words: string[]): Scripts {
  return {
    sh: `#!/bin/sh\nNODE_OPTIONS= ELECTRON_RUN_AS_NODE=1 exec ${words.map(shellWord).join(' ')} "$@"\n`,
    cmd: batch('set NODE_OPTIONS=', 'set ELECTRON_RUN_AS_NODE=1', `${words.map(forCmd).join(' ')} %*`),
  };
}

/** With no shims on its PATH, a CLI that is itself a wrapper cannot come back to ours without end. */
const LEAVE_SHIMS = `set -f
IFS=:
termward_path=
for termward_folder in $PATH; do
  if [ -e "$termward_folder/${AGENT_STARTER}" ]; then termward_folder=\${termward_folder%/*}/bin; fi
  termward_path=$termward_path:$termward_folder
done
PATH=\${termward_path#:}
unset IFS`;

/** The shim for `cli`, or without one the agent starter. A shim starts its CLI even if Termward's Node is gone. */
export function shimScripts(shimDir: string, cli?: string): Scripts {
  const launcher = path.join(shimDir, 'termward');
  const words = [path.dirname(shimDir), cli ?? '-'];
  const call = (verb: string): string => `${[launcher, verb, ...words].map(shellWord).join(' ')} "$@"`;
  const start = cli
    ? `if [ -t 0 ] && [ -t 1 ]; then eval "$(${call('agent-command')})"; fi\nexec ${cli} "$@"`
    : `termward_line=$(${call('agent-command')}) || exit\neval "$termward_line"`;
  return {
    sh: WINDOWS
      ? `#!/bin/sh\nTERMWARD_NODE_OPTIONS=$NODE_OPTIONS exec ${call('agent-run')}\n`
      : `#!/bin/sh\n${LEAVE_SHIMS}\n${start}\n`,
    cmd: batch(
      'set "TERMWARD_NODE_OPTIONS=%NODE_OPTIONS%"',
      `${forCmd(`${launcher}.cmd`)} agent-run ${words.map(forCmd).join(' ')} %*`,
    ),
  };
}

export function writeScripts(folder: string, name: string, { sh, cmd }: Scripts): void {
  for (const [ending, script] of Object.entries(WINDOWS ? { '': sh, '.cmd': cmd } : { '': sh })) {
    const file = path.join(folder, name + ending);
    if (unlessMissing(() => fs.readFileSync(file, 'utf8')) !== script) replaceFile(file, script, { mode: 0o700 });
  }
}
