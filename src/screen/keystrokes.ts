/** What a terminal sends by itself: replies to queries, and focus and mouse reports. */
const REPORT = new RegExp(
  [
    /\x1b\[[IO]/,
    /\x1b\[<[\d;]+[Mm]/,
    /\x1b\[M[^]{3}/,
    /\x1b\[[?>][\d;]*[cuRnS]/,
    /\x1b\[\??[\d;]*(?:\$y|[nt])/,
    /\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** One key or one paste. Alt and a key count as one, so Alt+Enter is no Enter. */
const KEY = /\x1b\[200~[^]*?(?:\x1b\[201~|$)|\x1b\[[\d;:]*[@-~]|\x1b[^]|[^\x00-\x1f]+|[^]/g;

/** With the kitty keyboard protocol's spellings, with or without Caps Lock and Num Lock. */
const ENTER = /^(?:[\r\n]|\x1b\[(?:13|57414)(?:;(?:1|65|129|193)(?::[12])?)?u)$/;
const INTERRUPT = /^(?:\x03|\x1b\[99(?::\d*)*;(?:5|69|133|197)(?::[12])?u|\x1b\[27;5;99~)$/;
/** Ctrl-D, Ctrl-L and Ctrl-Z, a key's release, and a modifier alone. */
const LEAVES_NO_TEXT =
  /^(?:[\x04\x0c\x1a]|\x1b\[(?:100|108|122);5u|\x1b\[[\d:]*;\d+:3[\d;]*.|\x1b\[574[45]\d[\d;:]*u)$/;

export interface Keystrokes {
  /** False if the input held only reports. */
  typed: boolean;
  entered: boolean;
  interrupted: boolean;
  /** Whether the input line holds text afterwards; undefined if that has not changed. */
  leavesText?: boolean;
}

/** Says what some input does to the line being typed, without keeping any of it. */
export function keystrokesIn(input: string): Keystrokes {
  const keys = input.replace(REPORT, '');
  const result: Keystrokes = { typed: keys !== '', entered: false, interrupted: false };
  for (const [key] of keys.matchAll(KEY)) {
    const [entered, interrupted] = [ENTER.test(key), INTERRUPT.test(key)];
    result.entered ||= entered;
    result.interrupted ||= interrupted;
    if (!LEAVES_NO_TEXT.test(key)) result.leavesText = !entered && !interrupted;
  }
  return result;
}
