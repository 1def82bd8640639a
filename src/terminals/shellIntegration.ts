import * as path from 'node:path';

export interface Launch {
  argv: string[];
  env: Record<string, string>;
}

export interface IntegrationOptions {
  /** A copy of `media/shell`. */
  scriptsDir: string;
  /** Letters, digits and dashes: it is placed in prompts and escape sequences as it is. */
  nonce: string;
  platform?: NodeJS.Platform;
}

export interface IntegratedLaunch extends Launch {
  integrated: boolean;
  /** Only for a shell that keeps a line which does not parse in its editor: type this before each command. */
  clearLineKey?: string;
}

type Flag = 'login' | 'noRc' | 'noProfile' | 'other';

interface Request {
  program: string;
  args: string[];
  flags: Set<Flag>;
  env: Launch['env'];
  scriptsDir: string;
  platform: NodeJS.Platform;
}

interface Shell {
  /** Every argument that leaves the shell interactive. */
  flags: Record<string, Flag>;
  /** Turns an argument into keys of `flags`. */
  spell: (arg: string) => string[];
  /** The arguments to run with, and the variables to add. */
  inject: (request: Request) => { args: string[]; env: Launch['env'] };
  clearLineKey?: string;
}

const splitLetters = (arg: string) => (/^-[a-z]+$/i.test(arg) ? [...arg.slice(1)].map((flag) => `-${flag}`) : [arg]);

/** Carries a variable that we borrow to the script, which puts it back. */
const saved = (env: Launch['env'], name: string) =>
  env[name] === undefined ? {} : { [`TERMWARD_SAVED_${name}`]: env[name] };

const bash: Shell = {
  flags: { '-l': 'login', '--login': 'login', '-i': 'other', '--norc': 'noRc', '--noprofile': 'noProfile' },
  spell: splitLetters,
  inject({ program, args, flags, env, scriptsDir, platform }): ReturnType<Shell['inject']> {
    const script = path.join(scriptsDir, 'integration.bash');
    const [files, skip] = flags.has('login') ? (['profile', 'noProfile'] as const) : (['rc', 'noRc'] as const);
    const startup = flags.has(skip) ? 'none' : files;
    // Apple's bash does not read ENV, and Git's is untried, so there the script only plays a login shell.
    const readsEnv = platform !== 'win32' && !(platform === 'darwin' && ['bash', '/bin/bash'].includes(program));
    if (startup === 'rc' || !readsEnv) return { args: ['--init-file', script], env: { TERMWARD_STARTUP: startup } };

    // A login shell ignores --init-file, but in POSIX mode it reads ENV and nothing else. ENV's value is expanded.
    return {
      args: ['--posix', ...args],
      env: {
        TERMWARD_STARTUP: startup,
        ENV: script.replace(/[\\$`"]/g, '\\$&'),
        ...saved(env, 'ENV'),
        ...saved(env, 'HISTFILE'),
      },
    };
  },
};

const zsh: Shell = {
  flags: {
    '-l': 'login',
    '--login': 'login',
    '-i': 'other',
    '--interactive': 'other',
    '-f': 'noRc',
    '--no-rcs': 'noRc',
  },
  spell: splitLetters,
  inject: ({ flags, env, scriptsDir }) => ({
    // -f would skip our .zshenv too, so that file applies it instead.
    args: flags.has('login') ? ['-l'] : [],
    env: {
      TERMWARD_STARTUP: flags.has('noRc') ? 'none' : 'rc',
      ZDOTDIR: path.join(scriptsDir, 'zsh'),
      ...saved(env, 'ZDOTDIR'),
    },
  }),
};

const fish: Shell = {
  // Ctrl+Alt+Shift+F12, which the script binds.
  clearLineKey: '\x1b[24;8~',
  flags: {
    '-l': 'login',
    '--login': 'login',
    '-i': 'other',
    '--interactive': 'other',
    '-N': 'noRc',
    '--no-config': 'noRc',
  },
  spell: splitLetters,
  inject: ({ args, env, scriptsDir }) => ({
    // As a vendor's snippet the script runs before config.fish. --no-config skips those, hence the `source`.
    args: [
      ...args,
      '--init-command',
      'set -q __termward_nonce; or source $TERMWARD_SCRIPTS/fish/vendor_conf.d/termward.fish; __termward_install',
    ],
    env: {
      TERMWARD_SCRIPTS: scriptsDir,
      XDG_DATA_DIRS: `${scriptsDir}:${env.XDG_DATA_DIRS || '/usr/local/share:/usr/share'}`,
      ...saved(env, 'XDG_DATA_DIRS'),
    },
  }),
};

// Profiles are loaded here and not in the script, which an execution policy may refuse while it allows them.
// Single quotes only: the text travels as one Windows argument.
const POWERSHELL_TAKE =
  '$__termward = @{ Nonce = $env:TERMWARD_NONCE; Script = $env:TERMWARD_SCRIPT }; ' +
  'Remove-Item Env:TERMWARD_NONCE, Env:TERMWARD_SCRIPT; ';
const POWERSHELL_PROFILES =
  `foreach ($__termwardProfile in 'AllUsersAllHosts', 'AllUsersCurrentHost', 'CurrentUserAllHosts', ` +
  `'CurrentUserCurrentHost') { if (Test-Path -LiteralPath $PROFILE.$__termwardProfile) ` +
  '{ . $PROFILE.$__termwardProfile } }; ';
const POWERSHELL_LOAD = 'try { . $__termward.Script } catch {}';

const powershell: Shell = {
  flags: {
    '-l': 'login',
    '-login': 'login',
    '-i': 'other',
    '-interactive': 'other',
    '-nol': 'other',
    '-nologo': 'other',
    '-noe': 'other',
    '-noexit': 'other',
    '-nop': 'noProfile',
    '-noprofile': 'noProfile',
  },
  spell: (arg) => [arg.toLowerCase().replace(/^--/, '-')],
  inject: ({ flags, scriptsDir }) => ({
    args: [
      ...(flags.has('login') ? ['-Login'] : []),
      ...['-NoLogo', '-NoProfile', '-NoExit', '-Command'],
      POWERSHELL_TAKE + (flags.has('noProfile') ? '' : POWERSHELL_PROFILES) + POWERSHELL_LOAD,
    ],
    env: { TERMWARD_SCRIPT: path.join(scriptsDir, 'integration.ps1') },
  }),
};

const SHELLS = new Map(Object.entries({ bash, zsh, fish, powershell, pwsh: powershell, 'pwsh-preview': powershell }));

/** Windows' own bash.exe starts a shell in WSL, where neither our paths nor our variables arrive. */
const WSL_LAUNCHER = /[\\/](system32|sysnative|windowsapps)[\\/]bash(\.exe)?$/i;

/** Makes an interactive shell load our script. Anything else comes back as it was. */
export function withShellIntegration(
  { argv, env }: Launch,
  { scriptsDir, nonce, platform = process.platform }: IntegrationOptions,
): IntegratedLaunch {
  if (!/^[A-Za-z0-9-]+$/.test(nonce)) throw new Error('A shell nonce may hold only letters, digits and dashes.');
  const unchanged = { argv, env, integrated: false };
  const [program = '', ...args] = argv;
  const shell = SHELLS.get(path.win32.basename(program.toLowerCase(), '.exe'));
  if (!shell || WSL_LAUNCHER.test(program)) return unchanged;

  const flags = new Set<Flag>();
  for (const key of args.flatMap(shell.spell)) {
    const flag = Object.hasOwn(shell.flags, key) && shell.flags[key];
    if (!flag) return unchanged;
    flags.add(flag);
  }
  const injected = shell.inject({ program, args, flags, env, scriptsDir, platform });
  return {
    argv: [program, ...injected.args],
    env: { ...env, ...injected.env, TERMWARD_NONCE: nonce },
    integrated: true,
    ...(shell.clearLineKey && { clearLineKey: shell.clearLineKey }),
  };
}
