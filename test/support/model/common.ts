export const QUESTION_OPTIONS = [
  { label: 'Red', description: 'Warm' },
  { label: 'Blue', description: 'Cool' },
];

let count = 0;
export const nextId = (kind) => `${kind}_${++count}`;

/** Every format gives content as a string or as a list of parts. */
export const textsOf = (content) =>
  typeof content === 'string' ? [content] : (content ?? []).flatMap((part) => part.text ?? []);
