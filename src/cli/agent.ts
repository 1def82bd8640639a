// A bundle of its own: only these verbs pay for loading the adapters.
import { doctor } from './doctor';
import { codeOfRefusal } from './exitCodes';
import { hook } from './hook';
import { report } from './output';
import { agentCommand, agentRun } from './start';

const VERBS = { doctor, hook, 'agent-command': agentCommand, 'agent-run': agentRun };

/** Returns the exit code. Failures are told here, since the main bundle has other copies of their classes. */
export function run(verb: keyof typeof VERBS, args: string[], json = false): Promise<number> {
  return VERBS[verb](args, json).catch(async (error: unknown) => codeOfRefusal(await report(error, { json })));
}
