import type { ParameterSchema } from '../protocol/catalog';
import { UsageError } from './failures';
import { didYouMean } from './suggest';

const NUMBER = /^-?\d+(\.\d+)?(e\d+)?$/i;

/** Turns one word into the type that its parameter has. `label` is the parameter as the user would write it. */
export function valueOf(word: string, schema: ParameterSchema, label: string): unknown {
  const wrong = (wanted: string, hint = ''): UsageError =>
    new UsageError(`${label} must be ${wanted}, not "${word}".${hint}`);

  if (schema.anyOf) {
    const takesNumber = schema.anyOf.some(({ type }) => type === 'number' || type === 'integer');
    return takesNumber && NUMBER.test(word) ? Number(word) : word;
  }
  switch (schema.type) {
    case 'boolean':
      if (word !== 'true' && word !== 'false') throw wrong('true or false');
      return word === 'true';
    case 'number':
    case 'integer':
      if (!NUMBER.test(word)) throw wrong('a number');
      return Number(word);
    case 'object':
      return jsonObjectOf(word, label);
    default:
      if (schema.enum?.includes(word) !== false) return word;
      throw wrong(`one of ${schema.enum.join(', ')}`, didYouMean(word, schema.enum));
  }
}

export function jsonObjectOf(text: string, label: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    if (value instanceof Object && !Array.isArray(value)) return value as Record<string, unknown>;
  } catch {
    // The same advice serves for both faults.
  }
  throw new UsageError(`${label} must be one JSON object, such as '{"id":"t2"}'.`);
}
