import { oneLine } from '../protocol/text';

/** JSON with the same value, in which the control and direction characters that it allows raw are escaped too. */
export const inertJson = (value: unknown): string => oneLine(JSON.stringify(value));
