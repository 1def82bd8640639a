import type { Frame } from '../../protocol/frame';
import type { InputBox, Reader, ScreenReading } from '../adapter';
import { runsInteractively } from '../reading/argv';
import { contentOf } from '../reading/input';
import { atInput, atPrompt, unrecognised } from '../reading/readings';
import { flat, linesOf, range } from '../reading/rows';
import { ruledBox, type RuledBox } from '../reading/ruledBox';
import { readConversation } from './readConversation';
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
const FOOTER = /\? for shortcuts|mode on\b|accept edits on|permissions on|esc to interrupt|for (shell|bash) mode/;

function inputOf(frame: Frame, lines: string[], { top, bottom, mark }: RuledBox): InputBox {
  const content = contentOf(frame, lines, {
    rows: range(top + 1, bottom),
    column: 2,
    placeholder: PLACEHOLDER,
    suggests: true,
  });
  return { ...content, commandMode: mark === '!', completing: false, rows: range(top + 1, bottom) };
}

function readRows(frame: Frame, now: Date): ScreenReading {
  const lines = linesOf(frame);
  const box = ruledBox(frame, lines, '❯>!');
  const input = box && inputOf(frame, lines, box);
  const prompt = readPrompt(frame, lines, box?.top);
  if (prompt) return atPrompt(prompt, input);
  if (!box || !input) return unrecognised();
  const conversation = readConversation(lines.slice(0, box.top), frame.cols);
  if (/esc to interrupt/.test(flat(lines.slice(box.bottom + 1)))) conversation.work ??= '"esc to interrupt"';
  return atInput(input, conversation, now);
}

export const reader: Reader = {
  isProgram: (argv) => runsInteractively(argv, PROGRAM),

  recognises(frame) {
    const lines = linesOf(frame);
    const box = ruledBox(frame, lines, '❯>!');
    if (!box) return readPrompt(frame, lines) !== undefined;
    return /^[✳◐◑] |^Claude Code/.test(frame.title) || FOOTER.test(flat(lines.slice(box.bottom + 1)));
  },

  read: (frame, now) => ({
    ...readRows(frame, now),
    ...(/^[◐◑◒◓⠁-⣿] /.test(frame.title) && { titleState: 'working' }),
  }),
};
