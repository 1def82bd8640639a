import { inertLines, oneLine } from '../protocol/text';
import type { Fields } from './connection';
import { table } from './layout';
import { shellWord } from '../protocol/shellWords';

/** A result for a person. `out` may be piped on, so everything said about it is in `notes`, for stderr. */
export interface Display {
  out: string;
  notes?: (string | false)[];
}

const cell = (value: unknown): string => oneLine(typeof value === 'string' ? value : JSON.stringify(value ?? null));
const word = (value: unknown): string => shellWord(cell(value));
const lines = (value: unknown): string => inertLines(value as string);

function fields(result: Fields): string {
  const known = Object.entries(result).filter(([name, value]) => value !== null && name !== 'note');
  return table(known.map(([name, value]) => [name, cell(value)]));
}

function terminalRow(terminal: Fields): string[] {
  const { id, name, mark, shielded, supervisor, mayAuthorise, draft, state = '-', exitCode, cwd } = terminal;
  const notes = [
    id === process.env.TERMWARD_ID && 'you',
    shielded ? 'shielded' : !('state' in terminal) && 'out of reach',
    supervisor && `under ${cell(supervisor)}`,
    mayAuthorise === false && 'answers off',
    draft && 'draft',
    exitCode !== undefined && `code ${cell(exitCode)}`,
  ];
  return [id, name, mark, state, notes.filter(Boolean).join(', ') || '-', cwd ?? '-'].map(cell);
}

const DISPLAYS: Record<string, (result: Fields, params: Fields) => Display> = {
  terminal_list: ({ terminals }) => ({
    out: table([['ID', 'NAME', 'MARK', 'STATE', 'NOTES', 'FOLDER'], ...(terminals as Fields[]).map(terminalRow)]),
  }),

  // Alone, so that `id=$(termward open)` works.
  terminal_open: ({ id }) => ({ out: `${cell(id)}\n` }),

  terminal_read({ text, truncated, cursor }, { id, since }) {
    const next = `termward read ${word(id)} --since ${word(cursor)}`;
    // Pages get no newline of their own, so that they can be put end to end.
    if (truncated) return { out: lines(text), notes: [`There is more: ${next}`] };
    if (since !== undefined) return { out: lines(text), notes: [`For what comes next: ${next}`] };
    return { out: text ? `${lines(text)}\n` : '' };
  },

  terminal_run: ({ output, truncated, done, cursor }, { id }) => ({
    out: lines(output),
    notes: [
      Boolean(truncated) && `The output is cut short. For the rest: termward read ${word(id)} --since ${word(cursor)}`,
      !done && `It is still running. For its end: termward wait ${word(id)} --until command --since ${word(cursor)}`,
    ],
  }),

  terminal_wait: (result) => ({
    out: fields(result),
    notes: [!result.met && `Timed out. To wait on without a gap, repeat this with --since ${word(result.cursor)}`],
  }),

  transcript_read: ({ text, truncated, cursor }, { id, times }) => ({
    out: lines(text),
    notes: [
      Boolean(truncated) &&
        `There is more: termward transcript-read ${word(id)}${times ? ' --times' : ''} --cursor ${word(cursor)}`,
    ],
  }),

  transcript_search({ hits, cursor }) {
    const out = (hits as Fields[]).map(({ at, text }) => `${cell(at)}  ${cell(text)}\n`).join('');
    if (cursor) return { out, notes: [`There is more to search: repeat this with --cursor ${word(cursor)}`] };
    return { out, notes: [!out && 'Nothing found.'] };
  },
};

/** A tool with no display of its own shows its fields, one a line. */
export function display(tool: string, result: Fields, params: Fields): Display {
  const { out, notes = [] } = DISPLAYS[tool]?.(result, params) ?? { out: fields(result) };
  return { out, notes: [result.note !== undefined && cell(result.note), ...notes] };
}
