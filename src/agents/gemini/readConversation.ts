import { entriesOf, paragraphOf, textOf } from '../reading/entries';
import type { Conversation } from '../reading/readings';
import { block, flat, lastFilled, rowAbove } from '../reading/rows';
import type { Composer } from './readInput';

const TOOL = /^│ \S {1,2}(\S[^│]{0,1000})│$/;

/** A hook's spinner lingers after its turn. During the turn the title tells. */
function showsWork(status: string): boolean {
  return (
    /\(esc to cancel|Retrying in|Attempt \d/.test(status) || (/^[⠁-⣿] /.test(status) && !/Executing Hook/.test(status))
  );
}

/** The first rows of the status, which sits right on the rule. The minimal layout has no rule. */
function statusStart(lines: string[], top: number): number {
  const end = lines[top]?.startsWith('─') ? top : Math.max(top - 2, lastFilled(lines, top) + 1);
  const start = rowAbove(lines, end, (line) => !line) + 1;
  return /^[✦✕ℹ╭]|^ {2}\S/.test(lines[start] ?? '') ? end : start;
}

export function readConversation(screen: string[], { top }: Composer): Conversation {
  const status = statusStart(screen, top);
  // A prompt's mark stands one column in when it has a background.
  const lines = screen.slice(0, status).map((line) => (/^(▄{20}|▀{20})/.test(line) ? '' : line.replace(/^ > /, '>  ')));
  const entries = entriesOf(lines);
  const start = entries.findLastIndex(({ mark }) => mark === '>');
  const [asked, replies] = [entries[start], entries.slice(start + 1)];
  const last = replies.findLast(({ mark }) => !'ℹ⚠'.includes(mark));
  const tools = replies.flatMap(({ y }) => (lines[y - 1]?.startsWith('╭') && TOOL.exec(lines[y] ?? '')?.[1]) || []);
  const said = last?.mark === '✦' ? last : undefined;
  return {
    work: showsWork(flat(screen.slice(status, top))) ? 'a spinner' : undefined,
    failure: last?.mark === '✕' ? flat(paragraphOf(last)) : undefined,
    ended: replies.some((entry) => entry.mark === 'ℹ' && flat(paragraphOf(entry)) === 'Request cancelled.'),
    turn:
      asked || said
        ? { prompt: asked && block(paragraphOf(asked)), tools: tools.map((tool) => flat([tool])), answer: textOf(said) }
        : undefined,
  };
}
