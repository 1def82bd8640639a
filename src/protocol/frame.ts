/** UTF-16 indexes into a row's text, the end excluded. */
export type Span = [start: number, end: number];

/** Colours that hold from `start` to the next one. They can be compared, and mean nothing else. */
export type Ink = [start: number, foreground: number, background: number];

export interface FrameRow {
  /** Masked, and without trailing spaces. */
  text: string;
  /** It goes on from the row above. */
  wrapped?: true;
  /** Dim or grey, as placeholders and suggestions are. */
  faint?: Span[];
  /** Inverse, or on a background of its own. */
  highlighted?: Span[];
  /** The first few, and only on a row that has a background. */
  inks?: Ink[];
}

/** One record of the Program Status Protocol (OSC 7501). Any program can print one, so it is a claim. */
export interface ProgramReport {
  /** A path; empty for the root. */
  id: string;
  state: 'idle' | 'working' | 'done' | 'blocked' | 'error';
  kind?: 'permission' | 'question' | 'auth';
  progress?: number;
  app?: string;
  title?: string;
  msg?: string;
}

/** What a terminal shows at one moment, as plain data. */
export interface Frame {
  cols: number;
  rows: FrameRow[];
  cursor: { x: number; y: number; visible: boolean };
  title: string;
  alternate: boolean;
  reports: ProgramReport[];
}
