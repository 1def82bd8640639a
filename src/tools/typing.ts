import * as z from 'zod';
import { withDeadline } from '../protocol/emitter';
import { LIMITS } from '../protocol/limits';
import type { PtyDetail } from '../protocol/link';
import { Refusal } from '../protocol/refusal';
import { oneLine, shorten } from '../protocol/text';
import type { Call, Consent } from '../server/tool';
import { joinCursor } from '../terminals/cursor';
import { parseKey } from '../terminals/keys';
import { framePaste, safeText } from '../terminals/paste';
import { byId, declare, type Services, targetOf, terminalId, timeoutMs } from './declare';

const INTERRUPT = '\x03';

const asCommand = z.boolean().default(false).describe('Supervisors only: an agent may take it as a command');
const approvalMs = timeoutMs.describe("How long to wait for the person's approval, if that is needed");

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
      `starting with: ${oneLine(shorten(first, 200))}`,
    granted: () => services.terminals.allowTyping(caller, target),
  };
}

function refuseUnsent({ id, unsentBy }: PtyDetail): never {
  throw new Refusal(
    'DraftInLine',
    `Text that ${unsentBy} typed stands unsubmitted in ${id}. terminal_key submits it (enter) or clears it (ctrl+c).`,
  );
}

async function paste(call: Call, services: Services, given: string, submit: boolean, check: (now: PtyDetail) => void) {
  const text = safeText(given);
  const masked = await services.terminals.link.call('mask', { text });
  return services.typist.type(targetOf(call), {
    from: call.caller.id,
    signal: call.signal,
    compose(detail) {
      check(detail);
      const clearLine = detail.phase === 'ready' && !detail.unsentBy ? (detail.clearLineKey ?? '') : '';
      return {
        data: clearLine + framePaste(text, { ...detail, submit }),
        record: text ? { text } : { keys: '[enter]' },
      };
    },
    // Anywhere but at the shell's prompt, the text may be a password.
    commit: ({ phase }) =>
      call.act({ bytes: Buffer.byteLength(text), submit, text: phase === 'ready' ? masked : null }),
  });
}

const send = declare({
  name: 'terminal_send',
  alias: 'send',
  description:
    'Pastes text into a terminal and presses Enter. For a shell command whose result you need, use terminal_run. ' +
    'Pass the cursor to terminal_wait or terminal_read to see what follows.',
  returns: '`{delivery, cursor}`. `delivery` is `submitted`, or `typed` without the Enter',
  parameters: {
    id: terminalId,
    text: z.string().describe('No control characters but tab and newline'),
    submit: z.boolean().default(true).describe('Press Enter after it'),
    asCommand,
    timeoutMs: approvalMs,
  },
  positional: ['id', 'text'],
  effect: 'acts',
  targets: byId,
  consent: ({ text }, call, services) => consentToTyping(call, services, text),
  async handle({ text, submit }, call, services) {
    if (!text && !submit) throw new Refusal('BadParams', 'There is nothing to send: no text, and no Enter.');
    const cursor = await paste(call, services, text, submit, (detail) => {
      if ((detail.unsentBy ?? call.caller.id) !== call.caller.id) refuseUnsent(detail);
    });
    return { delivery: submit ? 'submitted' : 'typed', cursor: joinCursor([[targetOf(call).id, cursor]]) };
  },
});

const key = declare({
  name: 'terminal_key',
  alias: 'key',
  description: 'Presses keys in a terminal, in order.',
  returns: '`{cursor}`',
  parameters: {
    id: terminalId,
    keys: z
      .array(z.string().max(64))
      .min(1)
      .max(LIMITS.keysPerCall)
      .describe('Such as enter, escape, tab, up, pagedown, f1, q, ctrl+c, alt+b or shift+tab'),
    asCommand,
    timeoutMs: approvalMs,
  },
  positional: ['id', 'keys'],
  effect: 'acts',
  targets: byId,
  consent: ({ keys }, call, services) => consentToTyping(call, services, `the keys ${keys.join(' ')}`),
  async handle(params, call, { typist }) {
    const target = targetOf(call);
    const keys = params.keys.map(parseKey);
    const names = keys.map(({ name }) => `[${name}]`).join(' ');
    const cursor = await typist.type(target, {
      from: call.caller.id,
      signal: call.signal,
      urgent: keys.every((pressed) => pressed.bytes(false) === INTERRUPT),
      compose: ({ applicationCursor }) => ({
        data: keys.map((pressed) => pressed.bytes(applicationCursor)).join(''),
        record: { keys: names },
      }),
      commit: () => call.act({ keys: names }),
    });
    return { cursor: joinCursor([[target.id, cursor]]) };
  },
});

function checkAtPrompt(detail: PtyDetail): void {
  const { id, phase } = detail;
  if (phase === 'ready') return detail.unsentBy ? refuseUnsent(detail) : undefined;
  const why =
    phase === 'none' || phase === 'starting'
      ? 'shows no shell with shell integration. Use terminal_send and terminal_wait'
      : phase === 'incomplete'
        ? 'is in the middle of a command line. terminal_key with ctrl+c clears it'
        : 'is running a command. Use terminal_wait until command first, or terminal_send to answer it';
  throw new Refusal('NotAtShell', `${id} ${why}.`);
}

/** An open quote would leave the shell waiting for more, so the line is taken back. */
async function cancelIncomplete(call: Call, { typist }: Services): Promise<never> {
  await typist.type(targetOf(call), {
    from: call.caller.id,
    signal: call.signal,
    compose: () => ({ data: INTERRUPT, record: { keys: '[ctrl+c]' } }),
    commit: () => call.act(),
  });
  throw new Refusal('BadParams', 'The command is incomplete, as with an open quote, so it was cancelled with Ctrl-C.');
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
    const { id } = targetOf(call);
    const since = await paste(call, services, command, true, checkAtPrompt);
    const { outcome, exitCode, text, truncated, cursor } = await withDeadline(call.msLeft(), call.signal, (signal) =>
      services.terminals.link.call('output', { id, since }, signal),
    );
    if (outcome === 'incomplete') return cancelIncomplete(call, services);
    return { done: outcome === 'ended', exitCode, output: text, truncated, cursor: joinCursor([[id, cursor]]) };
  },
});

export const typingTools = [send, key, run];
