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
const PLACEHOLDER = /^Ask Codex to do anything$/;

function inputOf(frame: Frame, lines: string[], { top, bottom, mark }: RuledBox): InputBox {
  const content = contentOf(frame, lines, { rows: range(top + 1, bottom), column: 2, placeholder: PLACEHOLDER });
  return { ...content, commandMode: mark === '!', completing: false, rows: range(top + 1, bottom) };
}

function readRows(frame: Frame, now: Date): ScreenReading {
  const lines = linesOf(frame);
  const box = ruledBox(frame, lines, '›»!');
  if (box) return atInput(inputOf(frame, lines, box), readConversation(lines.slice(0, box.top), frame.cols), now);
  const prompt = readPrompt(frame, lines);
  return prompt ? atPrompt(prompt) : unrecognised();
}

function titleStateOf(title: string): ScreenReading['titleState'] {
  if (/^\[ [!.] \] Action Required/.test(title)) return 'blocked';
  return /^[⠁-⣿] /.test(title) ? 'working' : undefined;
}

export const reader: Reader = {
  isProgram: (argv) => runsInteractively(argv, PROGRAM),

  recognises(frame) {
    const lines = linesOf(frame);
    const box = ruledBox(frame, lines, '›»!');
    if (!box) return readPrompt(frame, lines) !== undefined;
    const named = frame.reports.some(({ app }) => app === 'codex') || /OpenAI Codex|Ask Codex/.test(flat(lines));
    return named && (box.mark !== '!' || !/^[✳◐◑]/.test(frame.title));
  },

  read: (frame, now) => ({ ...readRows(frame, now), titleState: titleStateOf(frame.title) }),
};
