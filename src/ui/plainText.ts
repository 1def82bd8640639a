import { oneLine } from '../protocol/text';

/** Labels draw `$(name)` as an icon, and notifications link `[text](command:…)`. A zero-width space parts both. */
export function plainText(text: string): string {
  return oneLine(text).replace(/(?<=[$\]])\(/g, '\u200b(');
}
