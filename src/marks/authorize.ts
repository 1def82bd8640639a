import { Refusal } from '../protocol/refusal';
import type { Settings } from '../protocol/settings';
import { oneLine, shorten } from '../protocol/text';
import type { Standing } from './marks';

/** What a tool's declaration says about reach. */
export interface Access {
  name: string;
  supervisorOnly?: boolean;
  /** It only looks, so the caller may be its own target. */
  onSelf?: boolean;
  /** It works on a closed terminal, under its last marks. */
  onClosed?: boolean;
  answersPrompts?: boolean;
}

export interface ReachQuestion {
  /** A plugin has `declared`: the tools that it said it would call. */
  caller: Pick<Standing, 'id' | 'mark'> & { declared?: string[] };
  tool: Access;
  asCommand: boolean;
  /** Each as the caller named it, with the terminal if there is one. */
  targets: { named: string; found?: Standing & { closed: boolean } }[];
  unmarkedReach: Settings['unmarkedReach'];
}

const ASK_PERSON = 'Only the person can change that.';

/** Every rule of reach, in the order in which they apply. A call is refused whole if one target is out of reach. */
export function authorize({ caller, tool, asCommand, targets, unmarkedReach }: ReachQuestion): Refusal | undefined {
  const supervises = caller.mark === 'supervisor';
  const wayUp = caller.mark === 'watched' ? 'Ask your supervisor.' : 'Call become_supervisor, or ask the person.';

  if (caller.declared && !caller.declared.includes(tool.name)) {
    return new Refusal('NotDeclared', `This plugin did not declare ${tool.name}. Add it to its manifest.`);
  }
  if ((tool.supervisorOnly || asCommand) && !supervises) {
    return new Refusal('NotPermitted', `${tool.supervisorOnly ? tool.name : 'asCommand'} is for supervisors. ${wayUp}`);
  }

  const missing = targets.find(({ found }) => !found || (found.closed && !tool.onClosed));
  if (missing) {
    const named = JSON.stringify(oneLine(shorten(missing.named, 80)));
    return new Refusal('UnknownTerminal', `No open terminal has the id or name ${named}. terminal_list shows them.`);
  }
  const others = targets.flatMap(({ found }) => (found && found.id !== caller.id ? [found] : []));
  if (others.length < targets.length && !tool.onSelf) {
    return new Refusal(
      'SelfTarget',
      `${caller.id} is your own terminal, and ${tool.name} is for others. Name another.`,
    );
  }

  const shielded = others.find((target) => target.shielded);
  if (shielded) {
    return new Refusal('Shielded', `${shielded.id} is shielded: no agent may read it or act on it. ${ASK_PERSON}`);
  }
  const supervised = others.find((target) => target.mark !== 'none');
  if (supervised && !supervises) {
    const mark = supervised.mark === 'watched' ? 'watched' : 'a supervisor';
    return new Refusal('Supervised', `${supervised.id} is ${mark}, so only a supervisor can reach it. ${wayUp}`);
  }
  if (others.length && !supervises && unmarkedReach === 'supervisors') {
    return new Refusal('NotPermitted', `The person lets only supervisors reach other terminals. ${wayUp}`);
  }
  const switchedOff = others.find((target) => !target.mayAuthorise);
  if (switchedOff && (tool.answersPrompts || asCommand)) {
    return new Refusal('AuthoriseOff', `The answer switch of ${switchedOff.id} is off. ${ASK_PERSON}`);
  }
  return undefined;
}
