import { createHash, randomBytes } from 'node:crypto';

export const newToken = (): string => randomBytes(32).toString('hex');

/**
 * Only this hash is kept, and a token is looked up by it in a hash table. So the time taken depends on neither the
 * number of terminals nor how much of a guess is right.
 */
export const hashToken = (token: string): string => createHash('sha256').update(token).digest('hex');
