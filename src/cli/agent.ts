// A bundle of its own: only these verbs pay for loading the adapters.
export { doctor } from './doctor';
export { hook } from './hook';
export { agentCommand, agentRun } from './start';
