export const TRANSCRIPT_VERSION = 1;

interface Dated {
  at: string;
  /** Recorded under a shield: for the person alone. */
  shielded?: true;
}

/** One line of output. */
export interface OutputRecord extends Dated {
  text: string;
}

/** What another terminal typed. `sent` is null where the program did not echo it, as at a password prompt. */
export interface SentRecord extends Dated {
  from: string;
  sent: string | null;
}

/** Something that Termward knows and the screen does not show, such as `exited with code 3`. */
export interface NoteRecord extends Dated {
  note: string;
}

export type TurnPart = 'prompt' | 'tool' | 'decision' | 'answer' | 'error';

/** A part of an agent's turn, which a full-screen agent never lets scroll off. */
export interface TurnRecord extends Dated {
  turn: TurnPart;
  said: string;
}

export type TranscriptRecord = OutputRecord | SentRecord | NoteRecord | TurnRecord;

export interface TranscriptSettings {
  enabled: boolean;
  maxDays: number;
  /** For all of a workspace's transcripts together. */
  maxBytes: number;
}
