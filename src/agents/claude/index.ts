import type { Adapter } from '../adapter';
import { launcher } from './launch';
import { reader } from './read';

export const claude: Adapter = { cli: 'claude', title: 'Claude Code', newline: '\n', ...reader, ...launcher };
