import { Refusal } from '../protocol/refusal';

/** The command line makes no sense, so nothing was asked of Termward. */
export class UsageError extends Refusal {
  constructor(message: string, reason: 'BadParams' | 'UnknownMethod' = 'BadParams') {
    super(reason, message);
  }
}

/** Termward could not be reached, or went away before it answered. */
export class Unreachable extends Refusal {}

export function noTerminal(missing: string[]): Unreachable {
  return new Unreachable(
    'Unavailable',
    `This is not a Termward terminal: ${missing.join(' and ')} ${missing.length > 1 ? 'are' : 'is'} not set.\n` +
      'To get a supervised terminal, run "Termward: New Terminal" in the Command Palette, ' +
      'or pick "Termward" in the terminal\'s profile menu.\n' +
      "In one already? Then an agent has filtered the environment: have its settings (an MCP server's env or " +
      'env_vars) pass on TERMWARD_SOCKET and TERMWARD_TOKEN.',
  );
}

export function cannotConnect(socket: string, code: string): Unreachable {
  return new Unreachable('Unavailable', `Cannot connect to Termward at ${socket} (${code}).\n${adviceOn(code)}`);
}

function adviceOn(code: string): string {
  if (code === 'EPERM' || code === 'EACCES') {
    return (
      "The likely cause is the agent's sandbox, which keeps its shell commands from using sockets. " +
      'Use the same tools through the MCP server, "termward mcp", which agents run outside their sandbox.'
    );
  }
  return 'Nothing was done. Its VS Code window may be reloading or closed: try again once it is open.';
}

export function connectionLost(tool: string, acts: boolean): Unreachable {
  const lost = `The connection to Termward was lost during ${tool}, as when its window reloads.`;
  return acts
    ? new Unreachable(
        'OutcomeUnknown',
        `${lost} The call may have taken effect. Look before you repeat it, unless it had a key: that makes a repeat safe.`,
      )
    : new Unreachable('Unavailable', `${lost} The call changes nothing, so it is safe to repeat.`);
}
