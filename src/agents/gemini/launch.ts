import type { Launcher } from '../adapter';
import { firstNotAllowed, isInteractive, list, NAME } from '../launching/args';
import { withSpareToken } from '../launching/variables';
import { readHook } from './hooks';
import { withEditor } from './launchEditor';
import { extension, switchedOn } from './launchExtension';
import { policyFlags } from './launchPolicy';

const GRAMMAR = {
  valued: list(`-m --model -p --prompt -i --prompt-interactive -w --worktree --approval-mode --policy --admin-policy
    --allowed-mcp-server-names --allowed-tools -e --extensions -r --resume --session-file --session-id
    --delete-session --include-directories -o --output-format`),
  headless: list(`-p --prompt -h --help -v --version --acp --experimental-acp -l --list-extensions --list-models
    --list-sessions --delete-session`),
  subcommands: list('extension extensions gemma hook hooks mcp models skill skills'),
};

const ALLOWED = { '--model': NAME, '-m': NAME, '--resume': NAME, '-r': NAME, '--session-id': NAME };

export const launcher: Launcher = {
  testedVersion: '0.72.0',
  childVariable: 'GEMINI_CLI',
  lastingChange: extension,
  isInteractive: (args) => isInteractive(args, GRAMMAR),
  forbiddenArgument: (args) => firstNotAllowed(args, ALLOWED),
  readHook,

  wire(wiring) {
    const env = withEditor(wiring);
    if (!extension.isMade(env)) return { args: wiring.args, env };
    // The extension may be from an older Termward, or from another editor's that has gone.
    extension.make(env, wiring.launcher);
    return {
      args: [...policyFlags(wiring), ...wiring.args],
      env: { ...withSpareToken(env), ...switchedOn(wiring.launcher) },
    };
  },
};
