import * as z from 'zod';
import { agentHasExited, type Desk } from '../agents/guards';
import { pressInAgent } from '../agents/pressing';
import { sendToAgent } from '../agents/sending';
import { withDeadline } from '../protocol/emitter';
import { LIMITS } from '../protocol/limits';
import { Refusal } from '../protocol/refusal';
import { oneLine, shorten } from '../protocol/text';
import type { Call, Consent } from '../server/tool';
import { joinCursor } from '../terminals/cursor';
import { keyFault, parseKey } from '../terminals/keys';
import { checkAtPrompt, pasteInto, pressIn, refuseOthersText } from '../terminals/shellTyping';
import { byId, declare, type Services, targetOf, terminalId, timeoutMs } from './declare';

const INTERRUPT = '\x03';

const asCommand = z.boolean().default(false).describe('Supervisors only: an agent may take it as a command');

/** An unmarked shell would be a watched terminal's way out of every rule. */
function consentToTyping(call: Call, services: Services, first: string): Consent {
  const [caller, target] = [call.caller, targetOf(call)];
  const decision = services.settings().workerTyping;
  if (caller.record.mark !== 'watched' || decision === 'allow') return { decision: 'allow' };
  if (decision === 'deny') {
    return { decision, why: 'The person does not let a watched terminal type into another. Ask your supervisor.' };
  }
  if (caller.record.mayTypeInto.includes(target.id)) return { decision: 'allow' };
  return {
    decision,
    subject: `type into ${target.label}`,
    summary:
      `${caller.label} is watched, and asks to type into ${target.label} from now on, ` +
      `starting with: ${oneLine(shorten(services.terminals.maskTokens(first.slice(0, 1024)), 200))}`,
    granted: () => services.terminals.allowTyping(caller, target),
  };
}

interface Ways<T> {
  agent(desk: Desk): Promise<T>;
  /** `check` refuses if the terminal is no longer one to type into in this way. */
  other(check: () => void): Promise<T>;
}

/** Takes the call's turn at the terminal, and types in the way that fits what runs there by then. */
export function typeInto<T>(call: Call, { typist, agents }: Services, asCommand: boolean, ways: Ways<T>): Promise<T> {
  const terminal = targetOf(call);
  const { id } = terminal;
  const meantForAgent = agents.takesForAgent(terminal, call.from);
  const check = (): void => {
    if (agents.of(terminal))
      throw new Refusal('StateUnknown', `An agent has just started in ${id}. Make the call again.`);
    if (terminal.sensed?.state !== 'blocked' || asCommand) return;
    throw new Refusal(
      'PromptStanding',
      `${id} reports a prompt. Look with terminal_read; a supervisor can use asCommand.`,
    );
  };
  return typist.inTurn(terminal, async () => {
    await typist.steady(terminal, call);
    await typist.look(terminal);
    const agent = agents.of(terminal);
    if (agent) return ways.agent({ typist, terminal, agent, hand: call });
    agents.shownTo(terminal, call.from);
    if (meantForAgent) throw agentHasExited(id);
    return ways.other(check);
  });
}

const send = declare({
  name: 'terminal_send',
  alias: 'send',
  description:
    'Gives an agent a prompt, or pastes text into any program, and presses Enter. For a shell command use terminal_run. ' +
    'Then call terminal_wait with the cursor.',
  returns:
    '`{delivery, cursor, note?}`. `delivery` is `accepted` (an agent took it), `submitted` (Enter was pressed), `typed` (it was not) or `unknown`',
  parameters: {
    id: terminalId,
    text: z.string().describe('No control characters but tab and newline'),
    submit: z.boolean().default(true).describe('Press Enter after it'),
    whenIdle: z.boolean().default(false).describe("Wait for a working agent's turn to end"),
    asCommand,
    timeoutMs,
  },
  positional: ['id', 'text'],
  effect: 'acts',
  targets: byId,
  consent: ({ text }, call, services) => consentToTyping(call, services, text),
  async handle(params, call, services) {
    const { text, submit } = params;
    const target = targetOf(call);
    if (!text && !submit) throw new Refusal('BadParams', 'There is nothing to send: no text, and no Enter.');
    const sent = await typeInto(call, services, params.asCommand, {
      agent: (desk) => sendToAgent(desk, params),
      other: async (check) => {
        check();
        const cursor = await pasteInto(services.typist, target, call, params, (detail) => {
          check();
          refuseOthersText(detail, call.from);
        });
        return { delivery: submit ? 'submitted' : 'typed', cursor };
      },
    });
    return { ...sent, cursor: joinCursor([[target.id, sent.cursor]]) };
  },
});

const keyName = z.string().superRefine((name, context) => {
  const message = keyFault(name);
  if (message) context.addIssue({ code: 'custom', message });
});

const key = declare({
  name: 'terminal_key',
  alias: 'key',
  description: 'Presses keys in a terminal, in order. An agent takes only escape and ctrl+c, which interrupt it.',
  returns: '`{cursor}`',
  parameters: {
    id: terminalId,
    keys: z
      .array(keyName)
      .min(1)
      .max(LIMITS.keysPerCall)
      .describe('Such as enter, escape, up, f1, q, ctrl+c or shift+tab'),
    asCommand,
    timeoutMs,
  },
  positional: ['id', 'keys'],
  effect: 'acts',
  targets: byId,
  consent: ({ keys }, call, services) => consentToTyping(call, services, `the keys ${keys.join(' ')}`),
  async handle(params, call, services) {
    const target = targetOf(call);
    const keys = params.keys.map(parseKey);
    const onlyStops = keys.every((pressed) => ['\x1b', INTERRUPT].includes(pressed.bytes(false)));
    const press = (check?: () => void) => pressIn(services.typist, target, call, keys, check);
    // A start-up file that hangs keeps every other job waiting, and this is the way out.
    const urgent = onlyStops && target.status?.phase === 'starting' && !services.agents.of(target);
    const cursor = await (urgent
      ? press()
      : typeInto(call, services, params.asCommand || onlyStops, {
          agent: (desk) => pressInAgent(desk, keys, params.asCommand),
          other: press,
        }));
    return { cursor: joinCursor([[target.id, cursor]]) };
  },
});

async function outputOf(since: string, call: Call, { terminals, typist }: Services): Promise<object> {
  const target = targetOf(call);
  const { id } = target;
  const { outcome, exitCode, text, truncated, cursor } = await withDeadline(call.msLeft(), call.signal, (signal) =>
    terminals.link.call('output', { id, since }, signal),
  );
  if (outcome !== 'incomplete') {
    return { done: outcome === 'ended', exitCode, output: text, truncated, cursor: joinCursor([[id, cursor]]) };
  }
  // An open quote would leave the shell waiting for more, so the line is taken back.
  await typist.inTurn(target, () => pressIn(typist, target, call, [parseKey('ctrl+c')]));
  throw new Refusal(
    'BadParams',
    'The command is incomplete, as with an open quote, so it was cancelled with Ctrl-C. Whole lines before that one ' +
      `may have run: terminal_read since ${joinCursor([[id, since]])} shows them.`,
  );
}

const run = declare({
  name: 'terminal_run',
  alias: 'run',
  description:
    "Runs a command at a shell's prompt, and returns its exit code and output. " +
    'If done is false it is still running: terminal_wait until command, since the cursor, gives the code.',
  returns: '`{done, exitCode, output, truncated, cursor}`. If `truncated`, `terminal_read` goes on from the cursor',
  parameters: { id: terminalId, command: z.string().min(1).describe("In that shell's syntax"), timeoutMs },
  positional: ['id', 'command'],
  effect: 'acts',
  reveals: true,
  untrusted: ['output'],
  targets: byId,
  consent: ({ command }, call, services) => consentToTyping(call, services, command),
  async handle({ command }, call, services) {
    const { typist, agents } = services;
    const target = targetOf(call);
    const since = await typist.inTurn(target, async () => {
      await typist.steady(target, call);
      return pasteInto(typist, target, call, { text: command, submit: true }, checkAtPrompt);
    });
    agents.shownTo(target, call.from);
    call.keepProgress?.(since);
    return outputOf(since, call, services);
  },
  resume: outputOf,
});

export const typingTools = [send, key, run];
