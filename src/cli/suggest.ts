/** Edits between two words, counting swapped neighbours as one. */
function distance(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number): number => rows[i]?.[j] ?? Infinity;
  for (let i = 0; i <= a.length; i++) {
    const row: number[] = (rows[i] = []);
    for (let j = 0; j <= b.length; j++) {
      const replaced = at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Infinity;
      row[j] = i && j ? Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replaced, swapped) : i + j;
    }
  }
  return at(a.length, b.length);
}

/** A sentence to append, if `word` is a slip away from one of `known` or a part of it. */
export function didYouMean(word: string, known: string[]): string {
  const slips = word.length > 5 ? 2 : 1;
  const near = known
    .filter((name) => Math.abs(name.length - word.length) <= slips && distance(word, name) <= slips)
    .sort((a, b) => distance(word, a) - distance(word, b));
  const best = near[0] ?? known.find((name) => word.length > 3 && name.includes(word));
  return best ? ` Did you mean "${best}"?` : '';
}
