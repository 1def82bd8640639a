import type { Adapter } from '../adapter';
import { launcher } from './launch';
import { reader } from './read';

export const codex: Adapter = { cli: 'codex', title: 'Codex', newline: '\n', ...reader, ...launcher };
