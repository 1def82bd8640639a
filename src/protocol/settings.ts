import type { TranscriptSettings } from './transcript';

export type Decision = 'ask' | 'allow' | 'deny';

/** The person's settings, as the deciding code sees them. */
export interface Settings {
  unmarkedReach: 'anyone' | 'supervisors';
  selfPromotion: Decision;
  workerTyping: Decision;
  /** A new terminal's answer switch. */
  mayAuthorise: boolean;
  transcripts: TranscriptSettings;
  tokensOnly: boolean;
}

export const DEFAULT_SETTINGS: Settings = {
  unmarkedReach: 'anyone',
  selfPromotion: 'ask',
  workerTyping: 'ask',
  mayAuthorise: true,
  transcripts: { enabled: true, maxDays: 30, maxBytes: 512 * 1024 * 1024 },
  tokensOnly: false,
};

/** Where the deciding code reports. A problem is something that the person must be told. */
export interface Reporter {
  log(message: string): void;
  problem(message: string): void;
}
