import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import type { Wiring } from '../adapter';
import { provide } from '../launching/files';
import { without } from '../launching/variables';

/** No system gives out a process id this large. */
const NO_EDITOR = 2 ** 31 - 1;

/** Gemini joins any editor that has left a record, unless the one named by its variable has a record of its own. */
function provideEmptyRecord(env: Wiring['env']): void {
  const uid = process.getuid?.();
  const folder = path.join(env.TMPDIR || os.tmpdir(), uid === undefined ? 'gemini/ide' : `gemini-ide-${uid}`);
  const found = fs.lstatSync(folder, { throwIfNoEntry: false });
  // Gemini would not read from such a folder either.
  if (found && (!found.isDirectory() || (uid !== undefined && found.uid !== uid))) return;
  provide(path.join(folder, `gemini-ide-server-${NO_EDITOR}.json`), {});
}

export function withEditor({ env, editor }: Wiring): Wiring['env'] {
  if (editor) return { GEMINI_CLI_IDE_PID: String(editor.pid), ...env };
  provideEmptyRecord(env);
  return { ...without(env, /^(?:GEMINI_CLI_IDE_\w+|TERM_PROGRAM)$/), GEMINI_CLI_IDE_PID: String(NO_EDITOR) };
}
