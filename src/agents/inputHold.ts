import { keystrokesIn } from '../screen/keystrokes';
import type { Agent } from './agent';

/** An extension that activates an environment types when it has seen the shell's first prompt, or given up on it. */
const ACTIVATION_MS = 4000;

/**
 * Other extensions send Ctrl-C and a command line to each new terminal, which would end an agent or become its first
 * prompt. Such input is dropped while it starts. The person's own characters are kept for its input box.
 */
export class InputHold {
  private readonly endsAt = performance.now() + ACTIVATION_MS;
  private kept = '';

  constructor(
    private readonly agent: Agent,
    private readonly deliver: (data: string) => void,
    private readonly dropped: () => void,
  ) {
    const subscription = agent.onDidChange(() => {
      if (agent.starting && !agent.gone) return;
      subscription.dispose();
      // At a dialog, a digit would be an answer.
      if (this.kept && !agent.gone && agent.verdict.state === 'idle') deliver(this.kept);
    });
  }

  take(data: string): void {
    const { starting, gone } = this.agent;
    const { typed, interrupted, entered } = keystrokesIn(data);
    const likeActivation = interrupted || (entered && /[^\r\n]/.test(data) && !data.startsWith('\x1b'));
    const early = performance.now() < this.endsAt;
    if (!typed || gone || (interrupted && !early)) this.deliver(data);
    else if (likeActivation && (starting || early)) this.dropped();
    else if (!starting) this.deliver(data);
    else if (/^\P{Cc}+$/u.test(data)) this.kept += data;
  }
}
