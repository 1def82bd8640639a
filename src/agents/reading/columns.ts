const WIDE = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60]/u;

/** Where a screen column falls in a row's text. Close enough to cut a side pane off. */
export function indexOfColumn(line: string, column: number): number {
  let [index, cells] = [0, 0];
  for (const character of line) {
    if (cells >= column) break;
    index += character.length;
    cells += character > '\u10ff' && WIDE.test(character) ? 2 : 1;
  }
  return index;
}
