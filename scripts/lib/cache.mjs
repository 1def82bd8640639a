import os from 'node:os';
import path from 'node:path';

/** Large downloads live outside the checkout, so that every clone shares them. */
export const CACHE = path.resolve(process.env.TERMWARD_CACHE || path.join(os.homedir(), '.cache', 'termward'));
