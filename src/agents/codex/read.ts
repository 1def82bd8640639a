import type { Frame } from '../../protocol/frame';
import type { Reader, ScreenReading } from '../adapter';
import { runsInteractively } from '../reading/argv';
import { atInput, atPrompt, unrecognised } from '../reading/readings';
import { flat, linesOf } from '../reading/rows';
import { readConversation } from './readConversation';
import { readInput } from './readInput';
import { readPrompt } from './readPrompt';

const PROGRAM = {
  name: /^codex(-(x86_64|aarch64)-[\w-]+)?$/,
  entry: /\/@openai\/codex\/bin\/[\w.]{1,20}$/,
  headlessFlags: ['-V'],
  headlessCommands:
    'a app app-server apply completion debug doctor e exec exec-server features help login logout mcp mcp-server plugin queue review sandbox update'.split(
      ' ',
    ),
  valueFlags:
    '-c --config -m --model -p --profile -s --sandbox -a --ask-for-approval -C --cd -i --image --add-dir --enable --disable'.split(
      ' ',
    ),
};

function readRows(frame: Frame, now: Date): ScreenReading {
  const lines = linesOf(frame);
  const prompt = readPrompt(frame, lines);
  if (prompt) return atPrompt(prompt);
  const found = readInput(frame, lines);
  if (!found) return unrecognised();
  const conversation = readConversation(lines.slice(0, found.top), frame.cols);
  // The first box has no status line below it and no report behind it, and a trust dialog may yet replace it.
  const footer = lines.slice((found.input.rows.at(-1) ?? 0) + 1).filter((line) => line.startsWith(' '));
  if (footer.length <= 1 && !frame.reports.length && !frame.title && !conversation.turn && !conversation.work) {
    return { state: 'unknown', why: ['Codex has drawn an input box, but is still starting.'] };
  }
  return atInput(found.input, conversation, now);
}

function titleStateOf(title: string): ScreenReading['titleState'] {
  if (/^\[ [!.] \] Action Required/.test(title)) return 'blocked';
  return /^[⠁-⣿] /.test(title) ? 'working' : undefined;
}

export const reader: Reader = {
  isProgram: (argv) => runsInteractively(argv, PROGRAM),

  recognises(frame) {
    const lines = linesOf(frame);
    const reports = frame.reports.some(({ app }) => app === 'codex');
    const found = readInput(frame, lines);
    if (!found) return readPrompt(frame, lines) !== undefined;
    const [above, below] = [flat(lines.slice(0, found.top)), flat(lines.slice(found.top))];
    // Claude's shell mode has the same mark, and a shell's prompt may too.
    const named = found.input.commandMode
      ? /Shell mode/.test(below)
      : /Ask Codex|\? for shortcuts|context left/.test(below);
    return reports || named || (frame.alternate && above.startsWith('>_ OpenAI Codex'));
  },

  read: (frame, now) => ({ ...readRows(frame, now), titleState: titleStateOf(frame.title) }),
};
