import * as vscode from 'vscode';
import { messageOf } from '../protocol/errors';
import type { Reporter } from '../protocol/settings';
import { inertLines, oneLine } from '../protocol/text';
import { plainText } from './plainText';

const REPEAT_MS = 60_000;
const TOKENS_ONLY = 'termward.windows.tokensOnly';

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
    const action = message.includes(TOKENS_ONLY) ? 'Open Setting' : 'Show Log';
    void vscode.window.showErrorMessage(plainText(message), action).then((chosen) => {
      if (chosen === 'Show Log') this.channel.show();
      else if (chosen) void vscode.commands.executeCommand('workbench.action.openSettings', TOKENS_ONLY);
    });
  }

  /** For work that nobody awaits. */
  watch(work: PromiseLike<unknown>): void {
    work.then(undefined, (error: unknown) => this.problem(messageOf(error)));
  }

  /** A failed command shows its own message. This adds the button for the one failure that a setting mends. */
  offerRemedy(error: unknown): void {
    if (messageOf(error).includes(TOKENS_ONLY)) this.problem(messageOf(error));
  }

  dispose(): void {
    this.channel.dispose();
  }
}
