import { SPARE_TOKEN } from '../agents/launching/variables';

/** For hooks and the MCP server alone: a shell command from which the CLI withheld the token stays without it. */
export function restoreToken(): void {
  const spare = process.env[SPARE_TOKEN];
  if (spare) process.env.TERMWARD_TOKEN ||= spare;
}
