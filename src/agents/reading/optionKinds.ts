import type { PromptOption, ScreenPrompt } from '../adapter';

const REFUSES =
  /^(no|reject|deny|decline|cancel|stop|(don't|do not) (trust|allow|enable)|continue without|back|go back|quit|exit|not now)\b/;
/** A "no" that keeps a standing permission, or changes a setting, is more than a refusal. */
const REFUSAL_WITH_EFFECT = /\b(ask (about them )?again|bypass|auto mode|in the future)\b/;
const GRANTS = /^(yes|allow|always|approve|accept|trust|enable|grant)\b/;
const LASTS =
  /\b(always|trust|session|conversation|turn|again|future|remember|permanent(ly)?|all|auto|automatically|bypass|mode|default|from now|accept edits|this project)\b|^yes, (and )?(allow|switch)\b/;
const ONCE =
  /^(yes|yes, proceed|yes, (just|only) this (once|time)|(yes, )?(allow|approve|run|run it) once|allow|approve)$/;

function kindOf(words: string, prompt: ScreenPrompt['kind']): PromptOption['kind'] {
  if (REFUSES.test(words)) return REFUSAL_WITH_EFFECT.test(words) ? 'other' : 'deny';
  if (ONCE.test(words)) return prompt === 'permission' ? 'once' : 'other';
  return GRANTS.test(words) && LASTS.test(words) ? 'always' : 'other';
}

/** By the label alone. Only a wording that is known to allow one thing is `once`. */
export function optionOf(label: string, prompt: ScreenPrompt['kind']): PromptOption {
  const words = label
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/ \((?:\w|esc|enter|recommended)\)$/, '');
  return { label, kind: prompt === 'question' ? 'other' : kindOf(words, prompt) };
}
