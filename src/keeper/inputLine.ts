import type { Keystrokes } from '../screen/keystrokes';

/** Who has typed into a terminal, and whether their text still stands in its line. It keeps no key. */
export class InputLine {
  personInputs = 0;
  personAt = 0;
  /** The person has typed since their last Enter or Ctrl-C. */
  draft = false;
  /** The same for another terminal. */
  unsent?: { by: string; atPrompt: boolean };
  owner: string | null = null;
  /** While an interactive program takes the keys: whether there was a draft before. */
  private draftOutside?: boolean;

  fromPerson(keys: Keystrokes, takenByProgram: boolean): void {
    if (!keys.typed) return;
    this.personInputs++;
    this.owner = null;
    this.personAt = performance.now();
    if (takenByProgram) this.draftOutside ??= this.draft;
    this.draft = keys.leavesText ?? this.draft;
    if (keys.leavesText === false) this.unsent = undefined;
  }

  fromTerminal(keys: Keystrokes, by: string, atPrompt: boolean): void {
    if (keys.leavesText !== undefined) this.unsent = keys.leavesText ? { by, atPrompt } : undefined;
  }

  /** The keys that it took, such as the q that ends a pager, are not in the shell's line. */
  programEnded(): void {
    this.draft &&= this.draftOutside ?? true;
    this.draftOutside = undefined;
  }
}
