import type { Frame, ProgramReport } from '../protocol/frame';
import type { AgentState, HookReport, Reader, ScreenReading } from './adapter';
import { errorOf } from './reading/errors';

/** A hook runs ahead of the screen by far less. After this the screen alone counts. */
export const HOOK_BRIDGE_MS = 800;

export type Verdict = ScreenReading & { draft: boolean | null };

export interface Signs {
  frame: Frame;
  /** Undefined for a program that is no known agent. */
  adapter: Reader | undefined;
  /** The newest hook. */
  hook?: { event: HookReport['event']; ageMs: number } | undefined;
  now: Date;
}

interface Claim {
  state: AgentState;
  why: string;
  message?: string;
}

const MOST_URGENT_FIRST: ProgramReport['state'][] = ['blocked', 'working', 'error', 'done', 'idle'];

// A permission hook is not `blocked`: another hook may decide it, and then no dialog ever opens.
const MID_TURN_HOOKS: HookReport['event'][] = ['prompted', 'tool', 'permission'];

/** Joins all signs of a terminal's state. Where they disagree, the one that allows less typing wins. */
export function judge({ frame, adapter, hook, now }: Signs): Verdict {
  const reported = reportedClaim(frame.reports);
  if (!adapter) return fromReportAlone(reported, now);

  const screen = adapter.read(frame, now);
  const claims = [reported, titleClaim(screen)].filter((claim) => claim !== undefined);
  const verdict: Verdict = { ...screen, why: [...screen.why], draft: screen.input ? screen.input.text !== '' : null };
  for (const claim of claims) weigh(verdict, claim, now);
  if (hook && hook.ageMs < HOOK_BRIDGE_MS) bridge(verdict, hook.event);
  if (verdict.state !== 'error') delete verdict.error;
  return verdict;
}

function reportedClaim(reports: ProgramReport[]): Claim | undefined {
  const root = reports.find(({ id }) => !id);
  // One failed part is not the failure of a program that reports on itself.
  const telling = reports.filter(({ id, state }) => !root || !id || state !== 'error');
  const report = MOST_URGENT_FIRST.map((urgent) => telling.findLast(({ state }) => state === urgent)).find(Boolean);
  if (!report) return undefined;
  const { id, state, kind, msg } = report;
  return {
    state: state === 'done' ? 'idle' : state,
    why: `The program reports ${state}${kind ? ` (${kind})` : ''}${id ? ' for one of its parts' : ''}`,
    message: msg,
  };
}

function titleClaim({ titleState }: ScreenReading): Claim | undefined {
  return titleState && { state: titleState, why: `The title says ${titleState}` };
}

const reportedError = ({ message }: Claim, now: Date) => errorOf(message ?? 'The program reports an error.', now);

function fromReportAlone(claim: Claim | undefined, now: Date): Verdict {
  if (!claim) return { state: 'unknown', draft: null, why: ['It is no known agent, and it reports no status.'] };
  const verdict: Verdict = { state: claim.state, draft: null, why: [`${claim.why}.`] };
  return claim.state === 'error' ? { ...verdict, error: reportedError(claim, now) } : verdict;
}

/** Why the claim does not change the verdict, if it does not. */
function objectionTo(claim: Claim, { state, prompt, turnEnded, error }: Verdict): string | undefined {
  if (prompt || state === 'blocked') return 'a prompt outweighs that';
  if (claim.state === 'blocked') return undefined;
  if (state === 'working') return 'work outweighs that';
  if (claim.state !== 'working') {
    if (state === 'unknown') return 'that is not taken on trust';
    return state === 'error' ? 'the screen shows an error' : claim.state === 'error' ? undefined : 'it is not so';
  }
  if (error?.resetsAt) return 'it is waiting for a usage limit to reset';
  return turnEnded ? 'the screen shows that the turn has ended' : undefined;
}

function weigh(verdict: Verdict, claim: Claim, now: Date): void {
  if (claim.state === verdict.state) return void verdict.why.push(`${claim.why}, which agrees.`);
  const objection = objectionTo(claim, verdict);
  verdict.why.push(objection ? `${claim.why}, but ${objection}.` : `${claim.why}, which is the more cautious reading.`);
  if (objection) return;
  verdict.state = claim.state;
  if (claim.state === 'error') verdict.error = reportedError(claim, now);
}

function bridge(verdict: Verdict, event: HookReport['event']): void {
  if (verdict.prompt || ['blocked', 'working'].includes(verdict.state) || !MID_TURN_HOOKS.includes(event)) return;
  verdict.state = 'working';
  verdict.why.push(`A hook has just said "${event}", and the screen may not have caught up.`);
}
