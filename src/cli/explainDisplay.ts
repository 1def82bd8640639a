import type { PromptOption } from '../agents/adapter';
import { oneLine } from '../protocol/text';
import { table } from './layout';

export interface Explanation {
  cli: string | null;
  state: string;
  draft: boolean | null;
  prompt: { id: string; kind: string; text: string; options: PromptOption[] } | null;
  resetsAt: string | null;
  why: string[];
}

const labelled = (label: string, lines: string[]): string[][] =>
  lines.map((line, index) => [index ? '' : label, oneLine(line)]);

/** For a person. The bar keeps the screen's text from passing for a field. */
export function displayOf({ cli, state, draft, prompt, resetsAt, why }: Explanation): string {
  const options = prompt?.options.map(({ label, kind }, index) => `${index + 1}. [${kind}] ${label}`) ?? [];
  return table([
    ...labelled('cli', [cli ?? 'none recognised']),
    ...labelled('state', [state]),
    ...labelled('draft', [draft === null ? 'cannot be told' : draft ? 'yes' : 'no']),
    ...labelled('resets at', resetsAt ? [resetsAt] : []),
    ...labelled('prompt', prompt ? [prompt.kind, ...prompt.text.split('\n').map((line) => `| ${line}`)] : []),
    ...labelled('options', options),
    ...labelled('why', why),
  ]);
}
