import { SourceMap } from 'node:module';
import path from 'node:path';
import { format } from 'node:util';
import { readJson } from '../../scripts/lib/project.mjs';

/** What the workbench says on every start. Anything else is shown, as it may explain a failure. */
const CHATTER =
  /^(Resolv\w+ connection token|Creating a socket|Ignoring fetching additional|ChatSessionStore|\[Service Worker|\[reconnection-grace)/;

/** Prints the log of a workbench that runs the tests in `bundle`, with stack traces that point at their sources. */
export function workbenchLog(bundle) {
  const map = new SourceMap(readJson(`${bundle}.map`));
  const position = new RegExp(`[^\\s(]*${path.basename(bundle)}:(\\d+):(\\d+)`, 'g');
  const inSource = (inBundle, line, column) => {
    const { fileName, lineNumber } = map.findOrigin(Number(line), Number(column));
    return fileName ? `${fileName.replace('../', '')}:${lineNumber}` : inBundle;
  };
  return (_level, args) => {
    const text = format(...args);
    if (!CHATTER.test(text)) console.log(text.replace(position, inSource));
  };
}
