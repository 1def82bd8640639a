import type { Frame } from '../../protocol/frame';
import type { Reader } from '../adapter';
import { runsInteractively } from '../reading/argv';
import { contentOf } from '../reading/input';
import { atInput, atPrompt, unrecognised } from '../reading/readings';
import { cursorIsBelow, flat, indentOf, linesOf, range, rowAbove } from '../reading/rows';
import { readConversation } from './readConversation';
import { readPrompt } from './readPrompt';

const PROGRAM = {
  name: /^\.?opencode$/,
  entry: /\/opencode-ai\/bin\/[\w.]{1,20}$/,
  headlessFlags: ['-v'],
  headlessCommands:
    'acp agent auth completion db debug export github import mcp models plugin providers run serve session stats uninstall upgrade web'.split(
      ' ',
    ),
  valueFlags: '-m --model -s --session --prompt --agent --port --hostname --log-level'.split(' '),
};
const PLACEHOLDER = /^(Ask anything|Run a command)(…|\.{3})/;

function boxOf(frame: Frame, lines: string[]) {
  const bottom = rowAbove(lines, lines.length, (line) => line.trimStart().startsWith('╹'));
  const bar = indentOf(lines[bottom] ?? '');
  const top = rowAbove(lines, bottom, (line) => line[bar] !== '┃') + 1;
  return bottom - top < 4 || cursorIsBelow(frame, bottom) ? undefined : { top, bottom, bar };
}

export const reader: Reader = {
  isProgram: (argv) => runsInteractively(argv, PROGRAM),

  recognises(frame) {
    const lines = linesOf(frame);
    return frame.alternate && (boxOf(frame, lines) ?? readPrompt(frame, lines)) !== undefined;
  },

  read(frame, now) {
    const lines = linesOf(frame);
    const prompt = readPrompt(frame, lines);
    if (prompt) return atPrompt(prompt);
    const box = boxOf(frame, lines);
    if (!box) return unrecognised();
    const rows = range(box.top + 1, box.bottom - 2);
    const content = contentOf(frame, lines, { rows, column: box.bar + 3, placeholder: PLACEHOLDER });
    const commandMode = /┃ +Shell\b/.test(lines[box.bottom - 1] ?? '');
    const conversation = readConversation(lines.slice(0, box.top));
    if (/[■⬝]{3}|esc (again to )?interrupt/.test(flat(lines.slice(box.bottom + 1))))
      conversation.work = 'a progress bar';
    return atInput({ ...content, commandMode, completing: false, rows }, conversation, now);
  },
};
