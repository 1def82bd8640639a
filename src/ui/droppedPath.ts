import * as fs from 'node:fs';
import * as path from 'node:path';
import { shellWord } from '../protocol/shellWords';

/**
 * VS Code quotes a dropped path for its own terminals only. It arrives as one piece of input, which typing never
 * does, and without the brackets of a paste. "Run Active File" adds an Enter.
 */
export function quoteIfDroppedPath(input: string, program: string): string {
  const file = input.replace(/\r$/, '');
  if (file.length > 4096 || !path.isAbsolute(file) || shellWord(file) === file || !fs.existsSync(file)) return input;
  const quoted = /^(pwsh|powershell)$/i.test(program)
    ? `'${file.replace(/['\u2018-\u201b]/g, '$&$&')}'`
    : /^cmd$/i.test(program)
      ? `"${file}"`
      : shellWord(file);
  return quoted + input.slice(file.length);
}
