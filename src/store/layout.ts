import * as path from 'node:path';

export const terminalsFolder = (stateDir: string): string => path.join(stateDir, 'terminals');

/** Holds one terminal's marks and transcript. */
export const terminalFolder = (stateDir: string, id: string): string => path.join(terminalsFolder(stateDir), id);

export const auditFolder = (stateDir: string): string => path.join(stateDir, 'audit');
