import * as vscode from 'vscode';
import { messageOf } from '../protocol/errors';
import type { Reporter } from '../protocol/settings';
import { inertLines, oneLine } from '../protocol/text';
import { plainText } from './plainText';

const REPEAT_MS = 60_000;
const TOKENS_ONLY = 'termward.windows.tokensOnly';

/** A message that names its cure gets a button for it. */
const REMEDIES = [
  { named: TOKENS_ONLY, button: 'Open Setting', command: ['workbench.action.openSettings', TOKENS_ONLY] },
  { named: 'Take Over Terminals', button: 'Take Over', command: ['termward.takeOver'] },
  { named: '', button: 'Show Log', command: ['termward.showLog'] },
] as const;

const remedyFor = (message: string) => REMEDIES.find(({ named }) => message.includes(named)) ?? REMEDIES[2];

/** The log channel, and notifications for what the person must know. */
export class WindowReporter implements Reporter, vscode.Disposable {
  readonly channel = vscode.window.createOutputChannel('Termward', { log: true });
  private readonly recent = new Set<string>();

  log(message: string): void {
    this.channel.warn(inertLines(message));
  }

  info(message: string): void {
    this.channel.info(oneLine(message));
  }

  problem(message: string): void {
    if (this.recent.has(message)) return;
    this.recent.add(message);
    setTimeout(() => this.recent.delete(message), REPEAT_MS).unref();
    this.channel.error(oneLine(message));
    const { button, command } = remedyFor(message);
    const [name, ...args] = command;
    void vscode.window
      .showErrorMessage(plainText(message), button)
      .then((chosen) => chosen && vscode.commands.executeCommand(name, ...args));
  }

  /** For work that nobody awaits. */
  watch(work: PromiseLike<unknown>): void {
    work.then(undefined, (error: unknown) => this.problem(messageOf(error)));
  }

  /** A failed command shows its own message. This adds the button for one that has a cure. */
  offerRemedy(error: unknown): void {
    if (remedyFor(messageOf(error)).named) this.problem(messageOf(error));
  }

  dispose(): void {
    this.channel.dispose();
  }
}
