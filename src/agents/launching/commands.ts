import { shellWord } from '../../protocol/shellWords';

export const WINDOWS = process.platform === 'win32';

export const SERVER = 'termward';
/** A hook gives up by itself well before this. */
export const HOOK_TIMEOUT_S = 5;

/** On Windows the launcher is a batch file, which only a shell can start. */
export function serverCommand(launcher: string): { command: string; args: string[] } {
  return WINDOWS ? { command: 'cmd', args: ['/d', '/c', launcher, 'mcp'] } : { command: launcher, args: ['mcp'] };
}

/** For PowerShell on Windows, and for the person's shell elsewhere. It succeeds even if the launcher is gone. */
export function hookCommand(launcher: string, cli: string): string {
  return WINDOWS
    ? `try { & '${launcher.replaceAll("'", "''")}' hook ${cli} } catch {}; exit 0`
    : `${shellWord(launcher)} hook ${cli} 2>/dev/null || true`;
}
