import type { InputBox, ScreenPrompt, ScreenReading } from '../adapter';
import { errorOf } from './errors';
import { flat } from './rows';

/** What stands above an input box. */
export interface Conversation {
  /** The sign of work, in words. */
  work?: string;
  /** The error that the newest turn ends in. */
  failure?: string;
  ended?: boolean;
  turn?: ScreenReading['turn'];
}

export const unrecognised = (): ScreenReading => ({
  state: 'unknown',
  why: ['The screen shows neither an input box nor a prompt.'],
});

export function atPrompt(prompt: ScreenPrompt, input?: InputBox): ScreenReading {
  const why = [`The screen shows a ${prompt.kind} prompt.`];
  if (!prompt.answerable)
    why.push(input ? 'It takes no answer while there is a draft.' : 'It cannot be answered by a key.');
  return { state: 'blocked', prompt, ...(input && { input }), why };
}

/** A dialog about a usage limit is an error that has options. */
export function atDialog(prompt: ScreenPrompt, now: Date): ScreenReading {
  if (prompt.kind === 'permission' || !/^Usage limit reached/.test(prompt.text)) return atPrompt(prompt);
  const why = ['The screen shows a dialog about a usage limit.'];
  return { state: 'error', prompt, error: errorOf(flat([prompt.text]), now), why };
}

export function atInput(input: InputBox, { work, failure, ended, turn }: Conversation, now: Date): ScreenReading {
  const holds = input.text ? 'holds a draft' : input.suggestion ? 'holds only a suggestion' : 'is empty';
  const reading = (state: ScreenReading['state'], why: string): ScreenReading => ({
    state,
    input,
    ...(turn && { turn }),
    why: [`The input box ${holds}.`, why],
  });
  if (work) return reading('working', `The screen shows ${work}.`);
  if (failure)
    return { ...reading('error', 'The newest turn ends in an error.'), error: errorOf(failure, now), turnEnded: ended };
  return { ...reading('idle', 'The screen shows no work and no prompt.'), turnEnded: ended };
}
