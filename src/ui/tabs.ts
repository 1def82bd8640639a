import * as vscode from 'vscode';
import type { Host, PersonsRequest } from '../host';
import { PERSON } from '../marks/marks';
import type { Size } from '../screen/emulator';
import { newNonce } from '../terminals/launchPlan';
import type { Terminal } from '../terminals/terminal';
import { tabName } from './labels';
import { plainText } from './plainText';
import type { WindowReporter } from './reporter';
import { PROFILE_ID } from './shellProfile';
import { Tab } from './tab';

export type Location = 'panel' | 'editor' | 'split';

/** VS Code 1.99 has no `shellIntegrationNonce`, and does without it. */
type TabOptions = vscode.ExtensionTerminalOptions & { pty: Tab; shellIntegrationNonce?: string };

const ICON = new vscode.ThemeIcon('terminal');
/** Showing one terminal hides another, which would cut off a person who is typing there. */
const TYPING_MS = 60_000;
const ANNOUNCE_MS = 10_000;
const WINDOW_START_MS = 3000;

/** Gives each terminal a tab, and keeps the two in step. */
export class Tabs implements vscode.Disposable {
  private readonly tabs = new Set<Tab>();
  private readonly subscriptions: vscode.Disposable[];
  private readonly greeted = new WeakSet<Terminal>();
  private readonly awaitingSplit = new Set<vscode.ExtensionTerminalOptions>();
  private startEndsAt = performance.now() + WINDOW_START_MS;
  private agentIsActive = false;
  private readonly announced = new Set<Terminal>();

  constructor(
    private readonly host: Host,
    private readonly reporter: WindowReporter,
  ) {
    this.subscriptions = [
      host.lease.onKeeperEvent((event) => event.event === 'output' && this.tabOf(event.id)?.write(event.data)),
      host.lease.onDidChange(() => host.terminals.open.forEach((terminal) => this.greet(terminal))),
      host.terminals.onDidChange((terminal) => {
        if (terminal.record.openedBy !== PERSON) this.greet(terminal);
        this.tabOf(terminal.id)?.refresh();
        this.noteActive();
      }),
      host.onDidAskToShow(({ terminal, by }) => reporter.watch(this.bringToAttention(terminal, by))),
      vscode.window.onDidChangeActiveTerminal((view) => {
        this.tabShownBy(view)?.becameActive();
        this.noteActive();
      }),
      vscode.window.onDidOpenTerminal((view) => this.opened(view)),
      vscode.window.onDidCloseTerminal((view) => this.closed(view)),
    ];
  }

  /** The terminal whose tab the person last used. */
  get active(): Terminal | undefined {
    return this.tabShownBy(vscode.window.activeTerminal)?.terminal;
  }

  /** The tab comes first, so that keys typed at once go to it and not to the terminal before. */
  async open(request: PersonsRequest, location?: Location): Promise<Terminal> {
    const cwd = request.cwd ?? (location === 'split' ? this.active?.status?.cwd : undefined);
    const options = this.optionsForNew({ ...request, cwd });
    if (location === 'split' && (await this.split(options))) return options.pty.ready;
    const places = { panel: vscode.TerminalLocation.Panel, editor: vscode.TerminalLocation.Editor, split: undefined };
    options.pty.view = vscode.window.createTerminal({ ...options, location: location && places[location] });
    options.pty.view.show();
    return options.pty.ready;
  }

  /** For the terminal's profile menu, where VS Code makes the tab itself. */
  async profile(resumed: Promise<void>): Promise<vscode.TerminalProfile> {
    const atStart = performance.now() < this.startEndsAt;
    await resumed;
    const [prepared] = this.awaitingSplit;
    if (prepared && this.awaitingSplit.delete(prepared)) return new vscode.TerminalProfile(prepared);
    // A window that starts with its panel open asks for a terminal, since it cannot know of those that have survived.
    const survivor = atStart ? [...this.tabs].find(({ terminal }) => terminal?.running) : undefined;
    this.startEndsAt = 0;
    survivor?.retire();
    const options = survivor?.terminal ? this.optionsFor(survivor.terminal) : this.optionsForNew({});
    this.reporter.watch(options.pty.ready);
    return new vscode.TerminalProfile(options);
  }

  show(terminal: Terminal, { preserveFocus = false } = {}): void {
    (this.tabOf(terminal.id) ?? this.addTab(terminal)).view?.show(preserveFocus);
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  /** VS Code ignores `parentTerminal` once that terminal has opened, but it can split through the profile. */
  private async split(options: vscode.ExtensionTerminalOptions): Promise<boolean> {
    this.awaitingSplit.add(options);
    const config = { extensionIdentifier: 'termward.termward', id: PROFILE_ID, title: options.name };
    await vscode.commands.executeCommand('workbench.action.terminal.split', { config });
    return !this.awaitingSplit.delete(options);
  }

  private optionsForNew(request: PersonsRequest): TabOptions {
    this.host.lease.refuseIfElsewhere();
    this.startEndsAt = 0;
    const nonce = newNonce();
    const starter = this.host.prepare({ ...request, nonce }).then((start) => async (size?: Size) => {
      const terminal = await start(size);
      this.greeted.add(terminal);
      return terminal;
    });
    return this.options(new Tab(this.host, starter), plainText(request.name ?? 'Termward'), nonce);
  }

  private optionsFor(terminal: Terminal): TabOptions {
    return this.options(new Tab(this.host, terminal), tabName(terminal), terminal.status?.nonce);
  }

  private options(pty: Tab, name: string, shellIntegrationNonce: string | undefined): TabOptions {
    this.tabs.add(pty);
    return { name, pty, iconPath: ICON, isTransient: true, shellIntegrationNonce };
  }

  /** A terminal that an agent opened, or that outlived a reload, gets its tab without being brought to the front. */
  private greet(terminal: Terminal): void {
    if (this.greeted.has(terminal) || !terminal.status?.pid || terminal.closed) return;
    this.greeted.add(terminal);
    if (terminal.running || terminal.record.openedBy !== PERSON) this.addTab(terminal);
  }

  private addTab(terminal: Terminal): Tab {
    const options = this.optionsFor(terminal);
    options.pty.view = vscode.window.createTerminal({ ...options, location: vscode.TerminalLocation.Panel });
    return options.pty;
  }

  private noteActive(): void {
    const isAgent = Boolean(this.active?.sensed?.cli);
    if (isAgent !== this.agentIsActive)
      void vscode.commands.executeCommand('setContext', 'termward.agentActive', isAgent);
    this.agentIsActive = isAgent;
  }

  private opened(view: vscode.Terminal): void {
    const tab = this.tabShownBy(view);
    if (!tab || tab.view) return;
    tab.view = view;
    view.show();
  }

  private closed(view: vscode.Terminal): void {
    const tab = this.tabShownBy(view);
    if (!tab) return;
    this.tabs.delete(tab);
    // A reload closes every tab too, and the terminals must outlive that.
    const { User, Extension } = vscode.TerminalExitReason;
    if (view.exitStatus?.reason !== User && view.exitStatus?.reason !== Extension) return;
    const close = (terminal: Terminal): void => this.reporter.watch(this.host.terminals.close(terminal, PERSON));
    if (tab.terminal) close(tab.terminal);
    else tab.ready.then(close, () => undefined);
  }

  private async bringToAttention(terminal: Terminal, by: Terminal): Promise<void> {
    const { activeTerminal } = vscode.window;
    const { active } = this;
    const [detail] =
      active && !active.closed ? await this.host.terminals.link.call('inspect', { ids: [active.id] }) : [];
    const mayBeTyping = active
      ? active.draft || (detail?.sincePersonMs ?? Infinity) < TYPING_MS
      : activeTerminal !== undefined;
    if (!mayBeTyping && !terminal.closed) this.show(terminal, { preserveFocus: true });

    if (this.announced.has(terminal)) return;
    this.announced.add(terminal);
    setTimeout(() => this.announced.delete(terminal), ANNOUNCE_MS).unref();
    const message = plainText(`${by.label} asks you to look at ${terminal.label}.`);
    if ((await vscode.window.showInformationMessage(message, 'Go to Terminal')) && !terminal.closed)
      this.show(terminal);
  }

  private tabOf(id: string): Tab | undefined {
    return [...this.tabs].findLast(({ terminal }) => terminal?.id === id);
  }

  private tabShownBy(view: vscode.Terminal | undefined): Tab | undefined {
    const options = view?.creationOptions;
    return options && 'pty' in options && options.pty instanceof Tab ? options.pty : undefined;
  }
}
