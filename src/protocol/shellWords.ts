/** One argument as bash, zsh and fish all read it. Only fish sees escapes in single quotes, so `\` stays outside. */
export function shellWord(word: string): string {
  if (/^[\w./:+-][\w./:+=-]*$/.test(word)) return word;
  return `'${word.replace(/['\\]/g, "'\\$&'")}'`;
}
