import type { Wiring } from '../adapter';

type Env = Wiring['env'];

/** Names the CLI that was wired. Only that one's hooks report, and an agent beneath it is not wired again. */
export const WIRED = 'TERMWARD_AGENT';

/** The token again, for the hooks and MCP server of a CLI that drops variables by names such as `*_TOKEN`. */
export const SPARE_TOKEN = 'TERMWARD_LINK';

export const withSpareToken = (env: Env): Env => ({ ...env, [SPARE_TOKEN]: env.TERMWARD_TOKEN ?? '' });

export function without(env: Env, names: RegExp): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));
}
