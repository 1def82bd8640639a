import type { Reader } from '../adapter';
import { runsInteractively } from '../reading/argv';
import { atInput, atPrompt, unrecognised } from '../reading/readings';
import { readConversation } from './readConversation';
import { readInput } from './readInput';
import { mainColumnOf } from './readLayout';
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

export const reader: Reader = {
  isProgram: (argv) => runsInteractively(argv, PROGRAM),

  recognises(frame) {
    const lines = mainColumnOf(frame);
    return frame.alternate && (readPrompt(frame, lines) ?? readInput(frame, lines)) !== undefined;
  },

  read(frame, now) {
    const lines = mainColumnOf(frame);
    const prompt = readPrompt(frame, lines);
    if (prompt) return atPrompt(prompt);
    const found = readInput(frame, lines);
    return found ? atInput(found.input, readConversation(frame, lines, found), now) : unrecognised();
  },
};
