import { PERSON } from '../marks/marks';
import { LIMITS } from '../protocol/limits';
import type { PtyDetail } from '../protocol/link';
import { Refusal } from '../protocol/refusal';
import { checkOf } from '../protocol/scene';
import { framePaste, safeText } from '../terminals/paste';
import { guardPerson, guardPresence } from '../terminals/typist';
import {
  agentDoes,
  boxText,
  calm,
  type Desk,
  draftOwner,
  refuseBusy,
  refuseDraft,
  refuseIfPrompt,
  refuseUnknown,
  sceneOf,
} from './guards';

/** Gemini opens dialogs just after it has first drawn its input box. */
const START_CALM_MS = 1500;
/** An Enter soon after a burst of input is taken for a newline within it. */
const PASTE_CALM_MS = 200;
const ECHO_MS = 2000;
const EVIDENCE_MS = 5000;
/** How long a wait goes on expecting a turn that has not shown. A command need not start one. */
const TURN_MS = { prompt: 15_000, command: 1500 };

const COMMAND = /^[\s\p{Cf}]*[!/]/u;
/** Enter would complete the name, or take the backslash for a line break. */
const NEEDS_SPACE = /(?:@\S{0,4096}|\\)$/;

export interface Send {
  text: string;
  submit: boolean;
  asCommand: boolean;
  /** Waits for a turn to end, in place of `AgentBusy`. */
  whenIdle: boolean;
}

export interface Sent {
  delivery: 'typed' | 'submitted' | 'accepted' | 'unknown';
  cursor: string;
  note?: string;
}

/** The text as it is pasted into an agent. Throws if the agent would do more with it than read it. */
export function promptText({ text: given, submit, asCommand }: Omit<Send, 'whenIdle'>): string {
  const text = safeText(given);
  if (COMMAND.test(text) && !asCommand) {
    throw new Refusal(
      'UnsafeText',
      'An agent runs text that starts with ! or / as a command. Start it with a word; a supervisor can set asCommand.',
    );
  }
  const trimmed = text.trimEnd();
  return !submit ? text : NEEDS_SPACE.test(trimmed.slice(-4096)) ? `${trimmed} ` : trimmed;
}

/** Pastes into an empty input box, looks again, presses Enter, and looks for evidence that the agent took it. */
export async function sendToAgent(desk: Desk, send: Send): Promise<Sent> {
  const { typist, terminal, agent, hand } = desk;
  await untilReady(desk, send);
  refuseIfPrompt(desk);
  const text = promptText(send);
  if (!text) return submit(desk, send, undefined);

  const masked = await typist.mask(text);
  const before = { box: '', personInputs: 0 };
  const cursor = await typist.write(terminal, hand, (detail) => {
    const scene = checkBox(desk, send, detail);
    Object.assign(before, { box: boxText(agent.verdict.input), personInputs: detail.personInputs });
    return {
      data: framePaste(text, { ...detail, submit: false }),
      record: { text, echoed: agent.verdict.input && true },
      audit: { bytes: Buffer.byteLength(text), submit: send.submit, text: agent.verdict.input ? masked : null },
      scene,
    };
  });
  agent.lastPaste = { by: hand.from, personInputs: before.personInputs };
  const { input } = agent.verdict;
  const isShown = (): boolean => agent.isAsking || boxText(agent.verdict.input) !== before.box;
  if (input) await agentDoes(desk, isShown, ECHO_MS);
  if (!send.submit) return { delivery: 'typed', cursor };
  await calm(desk, () => agent.verdict.input?.text, PASTE_CALM_MS, ECHO_MS);
  return submitOrLeave(desk, send, cursor);
}

async function untilReady(desk: Desk, { whenIdle, asCommand }: Send): Promise<void> {
  const { agent, hand } = desk;
  await agentDoes(desk, () => !agent.starting, Math.min(hand.msLeft(), LIMITS.agentStartMs));
  if (whenIdle) await agentDoes(desk, () => agent.sensed.settled, hand.msLeft());
  const calmLeft = (agent.openedAt ?? -Infinity) + START_CALM_MS - performance.now();
  if (calmLeft > 0) await agentDoes(desk, () => agent.isAsking, calmLeft);
  // A screen that is being drawn afresh, or a prompt that is yet to be, is not worth a refusal.
  const isClear = (): boolean =>
    agent.isAsking ? agent.sensed.settled : asCommand || agent.verdict.state !== 'unknown';
  await agentDoes(desk, isClear, ECHO_MS);
}

/** Refuses unless the agent's input box may be typed into. Returns what must still be on screen at the write. */
function checkBox(desk: Desk, { asCommand }: Send, detail: PtyDetail) {
  const { agent, hand, terminal } = desk;
  const byPerson = hand.from === PERSON;
  refuseIfPrompt(desk);
  const { state, input } = agent.verdict;
  if (state === 'working' && !(byPerson && input)) refuseBusy(terminal.id);
  if ((state === 'unknown' || !input) && !asCommand) refuseUnknown(terminal.id);
  const owner = draftOwner(agent, detail);
  if (owner && owner !== hand.from && !byPerson) refuseDraft(terminal.id, owner);
  if (!asCommand && (input?.commandMode || COMMAND.test(input?.text ?? ''))) {
    throw new Refusal('UnsafeText', `${terminal.id} would run its input as a command. A supervisor can set asCommand.`);
  }
  if (!byPerson) (input ? guardPresence : guardPerson)(detail);
  const scene = sceneOf(desk);
  return checkOf(scene, input?.rows ?? []);
}

/** What stops the Enter leaves a paste in the box, and the sender has to know that. */
async function submitOrLeave(desk: Desk, send: Send, cursor: string): Promise<Sent> {
  try {
    return await submit(desk, send, cursor);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const left = 'The text was pasted, but Enter was not pressed.';
    if (['PromptStanding', 'Exited'].includes(error.reason))
      throw new Refusal(error.reason, `${left} ${error.message}`);
    if (!['AgentBusy', 'StateUnknown', 'DraftInLine', 'UserPresent', 'UnsafeText', 'Busy'].includes(error.reason))
      throw error;
    return {
      delivery: 'typed',
      cursor,
      note: `${left} An empty terminal_send submits it; ctrl+c clears it. ${error.message}`,
    };
  }
}

async function submit(desk: Desk, send: Send, pastedAt: string | undefined): Promise<Sent> {
  const { typist, terminal, agent, hand } = desk;
  const isCommand = (): boolean =>
    Boolean(agent.verdict.input?.commandMode) || COMMAND.test(boxText(agent.verdict.input));
  if (agent.verdict.input?.completing && !isCommand()) {
    await typist.write(terminal, hand, (detail) => ({ scene: checkBox(desk, send, detail), data: ' ' }));
    await calm(desk, () => agent.verdict.input, PASTE_CALM_MS, ECHO_MS);
  }
  const before = { taken: 0, command: false };
  const cursor = await typist
    .write(terminal, hand, (detail) => {
      const scene = checkBox(desk, send, detail);
      const { input } = agent.verdict;
      if (input && !boxText(input) && (input.suggestion || !pastedAt)) {
        throw new Refusal(
          'UnsafeText',
          `The input box of ${terminal.id} is empty, and Enter could submit a suggestion. Send text.`,
        );
      }
      Object.assign(before, { taken: agent.turns.taken, command: !input || isCommand() });
      agent.turns.expect(TURN_MS[before.command ? 'command' : 'prompt']);
      return { data: '\r', record: pastedAt ? undefined : { keys: '[enter]' }, audit: { submit: true }, scene };
    })
    .catch((error: unknown) => {
      agent.turns.stopExpecting();
      throw error;
    });
  agent.review();

  const isTaken = (): boolean => agent.turns.taken > before.taken;
  const hasLeftBox = (): boolean => !boxText(agent.verdict.input);
  await agentDoes(desk, () => isTaken() || (before.command && hasLeftBox()), EVIDENCE_MS);
  const delivery = isTaken() ? 'accepted' : hasLeftBox() ? 'submitted' : 'unknown';
  const note =
    delivery === 'unknown'
      ? 'Enter was pressed, but the text still shows in the box. Look before you send again.'
      : undefined;
  return { delivery, cursor: pastedAt ?? cursor, note };
}
