import * as path from 'node:path';
import * as vscode from 'vscode';

export const PROFILE_ID = 'termward.profile';
const PROFILE_TITLE = 'Termward';
const OFFERED = 'defaultProfileOffered';

export const PLATFORM = process.platform === 'win32' ? 'windows' : process.platform === 'darwin' ? 'osx' : 'linux';

interface Profile {
  path?: string | (string | { path: string })[];
  source?: string;
  args?: string | string[];
  env?: Record<string, string | null>;
}

/** Its words may still hold variables such as `${env:HOME}`. */
export interface ShellProfile {
  /** The first that exists is used. */
  programs: string[];
  args: string[];
  env: Record<string, string | null>;
}

const SOURCES: Record<string, Profile> = {
  PowerShell: { path: ['${env:ProgramFiles}\\PowerShell\\7\\pwsh.exe', 'powershell.exe'] },
  'Git Bash': { path: '${env:ProgramFiles}\\Git\\bin\\bash.exe', args: ['--login', '-i'] },
};

const integrated = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('terminal.integrated');
const defaultProfileName = (): string | undefined =>
  integrated().get<string>(`defaultProfile.${PLATFORM}`) ?? undefined;

/** The profile of an ordinary terminal, or, once Termward itself is the default, the one that it replaced. */
export function shellProfile(): ShellProfile {
  const usual = defaultProfileName() === PROFILE_TITLE ? undefined : defaultProfileName();
  const name = vscode.workspace.getConfiguration('termward').get<string>('shellProfile') || usual;
  const declared = name ? integrated().get<Record<string, Profile | null>>(`profiles.${PLATFORM}`)?.[name] : undefined;
  const profile = { ...SOURCES[declared?.source ?? ''], ...declared };

  const fallback = vscode.env.shell || process.env.SHELL || process.env.ComSpec || '/bin/sh';
  const paths = [profile.path ?? []].flat().map((entry) => (typeof entry === 'string' ? entry : entry.path));
  // VS Code has found the program of a detected profile, but tells only its default one's.
  const programs = declared?.source && name === usual ? [fallback] : paths.length ? paths : [fallback];
  const isLogin = !declared && PLATFORM === 'osx' && /^(ba|z|fi)sh$/.test(path.basename(fallback));
  const args = typeof profile.args === 'string' ? profile.args.split(/\s+/).filter(Boolean) : profile.args;
  return { programs, args: args ?? (isLogin ? ['-l'] : []), env: profile.env ?? {} };
}

export async function makeDefaultProfile(): Promise<void> {
  const replaced = defaultProfileName();
  if (replaced === PROFILE_TITLE) return;
  const own = vscode.workspace.getConfiguration('termward');
  if (replaced && !own.get('shellProfile')) await own.update('shellProfile', replaced, true);
  await integrated().update(`defaultProfile.${PLATFORM}`, PROFILE_TITLE, true);
}

export async function offerDefaultProfileOnce(memory: vscode.Memento): Promise<void> {
  if (memory.get(OFFERED) || defaultProfileName() === PROFILE_TITLE) return;
  await memory.update(OFFERED, true);
  const question = 'Open every new terminal through Termward? Your shell stays the same.';
  if ((await vscode.window.showInformationMessage(question, 'Make Default', 'No')) === 'Make Default') {
    await makeDefaultProfile();
  }
}
