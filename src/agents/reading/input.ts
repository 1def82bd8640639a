import type { Frame } from '../../protocol/frame';
import type { InputBox } from '../adapter';
import { covers, flat } from './rows';

export interface InputArea {
  /** The rows that hold text, and the column at which it starts. */
  rows: number[];
  column: number;
  /** The CLI's fixed placeholders. A narrow box may cut or wrap them. */
  placeholder: RegExp;
  /** The CLI offers dim suggestions. In one that does not, grey text is a draft in some theme. */
  suggests?: boolean;
}

/** Stands for something that was pasted or attached, however it is coloured. */
const ATTACHMENT = /\[(?:Pasted|Image|\.{3}Truncated)/i;

function allFaint(frame: Frame, lines: string[], { rows, column }: InputArea): boolean {
  return rows.every((y) => {
    const [line = '', row] = [lines[y], frame.rows[y]];
    // A drawn caret inverts the first character, in place of dimming it.
    const caret = y === rows[0] && line.length > column + 1 && covers(row?.highlighted, column);
    for (let x = column + (caret ? 1 : 0); x < line.length; x++) {
      if (line[x] !== ' ' && !covers(row?.faint, x)) return false;
    }
    return true;
  });
}

/** Text is a draft unless the caret stands before it and it is a known placeholder, or dim. */
export function contentOf(frame: Frame, lines: string[], area: InputArea): Pick<InputBox, 'text' | 'suggestion'> {
  const shown = area.rows.map((y) => lines[y]?.slice(area.column) ?? '');
  const { x, y } = frame.cursor;
  const caretInText = area.rows.includes(y) && (y !== area.rows[0] || x > area.column);
  const text = shown.join('\n').trimEnd();
  // Spaces and empty lines would be sent with the next prompt too.
  if (!text) return { text: caretInText ? '\n'.repeat(area.rows.indexOf(y)) || ' '.repeat(x - area.column) : '' };
  if (caretInText || ATTACHMENT.test(text)) return { text };
  if (area.placeholder.test(flat(shown))) return { text: '' };
  return area.suggests && allFaint(frame, lines, area) ? { text: '', suggestion: flat(shown) } : { text };
}
