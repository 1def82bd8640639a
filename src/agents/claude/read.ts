import type { Frame } from '../../protocol/frame';
import type { InputBox, Reader, ScreenReading } from '../adapter';
import { runsInteractively } from '../reading/argv';
import { contentOf } from '../reading/input';
import { atInput, atPrompt, unrecognised } from '../reading/readings';
import { flat, range, rowAbove } from '../reading/rows';
import { ruledBox, type RuledBox } from '../reading/ruledBox';
import { readConversation } from './readConversation';
import { mainPaneOf } from './readLayout';
import { readPrompt } from './readPrompt';

const PROGRAM = {
  name: /^claude(-code)?$/,
  entry: /\/(@anthropic-ai\/claude-code\/cli\.m?js|claude\/versions\/[\d.]{1,20})$/,
  headlessFlags: ['-p', '--print', '-v'],
  headlessCommands: 'auth config doctor install mcp plugin plugins setup-token update upgrade'.split(' '),
  valueFlags: '--model --permission-mode --settings --mcp-config --agent --resume -r --name -n --worktree -w'.split(
    ' ',
  ),
};
const PLACEHOLDER = /^(Try "|Press up to edit queued messages)/;
const FOOTER = /(manual|plan|auto) mode on\b|accept edits on|permissions on|! for (shell|bash) mode/;
const MARKS = '❯>!';
const COMPLETION = /^ {2}(❯ | {2})(\/\S|[+*◇] )/;
const WORKING_TITLE = /^[◐◑◒◓⠁-⣿] /;

function inputOf(frame: Frame, lines: string[], { top, bottom, mark }: RuledBox): InputBox {
  const rows = range(top + 1, bottom);
  const content = contentOf(frame, lines, { rows, column: 2, placeholder: PLACEHOLDER, suggests: true });
  // The list lies over the conversation, or in the classic layout takes the footer's place.
  const beside = [
    ...lines.slice(rowAbove(lines, top, (line) => !line.startsWith('  ')) + 1, top),
    ...lines.slice(bottom + 1),
  ];
  const completing =
    /^\/|@/.test(content.text) &&
    beside.some((line, index) => COMPLETION.test(line) || (index > 0 && /^ {0,2}[/+]/.test(line)));
  return { ...content, commandMode: mark === '!', completing, rows };
}

function readRows(frame: Frame, now: Date): ScreenReading {
  const { lines, cols } = mainPaneOf(frame);
  const box = ruledBox(frame, lines, MARKS);
  const input = box && inputOf(frame, lines, box);
  const prompt = readPrompt({ ...frame, cols }, lines, box?.top);
  if (prompt) return atPrompt(prompt, input);
  if (!box || !input) return unrecognised();
  const conversation = readConversation(lines.slice(0, box.top), cols);
  const footer = flat(lines.slice(box.bottom + 1));
  conversation.failure ??= /Usage limit reached · limit resets [^·]{1,80}/.exec(footer)?.[0];
  if (/esc to interrupt/.test(footer)) conversation.work ??= '"esc to interrupt"';
  return atInput(input, input.completing ? { work: conversation.work } : conversation, now);
}

export const reader: Reader = {
  isProgram: (argv) => runsInteractively(argv, PROGRAM),

  recognises(frame) {
    const { lines, cols } = mainPaneOf(frame);
    const box = ruledBox(frame, lines, MARKS);
    if (!box) return readPrompt({ ...frame, cols }, lines) !== undefined;
    const named = /^[✳◐◑] |^Claude Code/.test(frame.title) || frame.reports.some(({ app }) => app === 'claude-code');
    return named || FOOTER.test(flat(lines.slice(box.bottom + 1)));
  },

  read: (frame, now) => ({
    ...readRows(frame, now),
    titleState: WORKING_TITLE.test(frame.title) ? 'working' : undefined,
  }),
};
