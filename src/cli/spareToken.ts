import { SPARE_TOKEN } from '../agents/launching/variables';

/** For hooks and the MCP server alone. Any other verb goes by what the CLI let through. */
export function restoreToken(): void {
  const spare = process.env[SPARE_TOKEN];
  if (spare) process.env.TERMWARD_TOKEN ||= spare;
}
