import * as vscode from 'vscode';
import * as z from 'zod';
import type { Adapter } from '../agents/adapter';
import { ADAPTERS, adapterNamed } from '../agents/adapters';
import { Waiting } from '../agents/attention';
import type { Host } from '../host';
import { MARKS } from '../marks/marks';
import { parseParams } from '../server/params';
import type { Terminal } from '../terminals/terminal';
import { cliName } from '../tools/agents';
import { osString } from '../tools/declare';
import { answerWaiting } from './attentionNotices';
import { isRow, terminalChooser } from './choosing';
import type { Commands } from './commands';
import type { LastingChanges } from './lastingChanges';
import type { WindowReporter } from './reporter';
import type { Tabs } from './tabs';

const launchRequest = z.strictObject({
  cli: cliName.optional(),
  name: z.string().optional(),
  cwd: osString.optional(),
  mark: z.enum(MARKS).optional(),
  args: z.array(osString).default([]),
  role: z.undefined('there is no such role').optional(),
});

export interface AgentCommandParts {
  host: Host;
  tabs: Tabs;
  changes: LastingChanges;
  reporter: WindowReporter;
  appointed(terminal: Terminal): void;
}

async function pickAgent(adapters: Adapter[]): Promise<Adapter | undefined> {
  if (!adapters.length) {
    throw new Error(
      `No agent is installed. Termward looks on the PATH for ${ADAPTERS.map(({ cli }) => cli).join(', ')}.`,
    );
  }
  const items = adapters.map((adapter) => ({ label: adapter.title, description: adapter.cli, adapter }));
  return (await vscode.window.showQuickPick(items, { title: 'Launch Agent' }))?.adapter;
}

export function agentCommands(parts: AgentCommandParts): Commands {
  const { host, tabs, changes, reporter } = parts;
  const choose = terminalChooser(host, tabs);

  async function launchAgent(given: unknown): Promise<{ id: string } | undefined> {
    const { cli, args, name, cwd, mark } = parseParams(
      'termward.launchAgent',
      launchRequest,
      isRow(given) ? {} : given,
    );
    const { adapters, env } = await host.opener.installed();
    const adapter = cli ? adapterNamed(cli) : await pickAgent(adapters);
    if (!adapter) return undefined;
    // A program that names the CLI has nobody to answer, so its launch does not wait.
    const offered = adapters.includes(adapter) ? changes.offerOnce(adapter, env, { modal: !cli }) : Promise.resolve();
    if (cli) reporter.watch(offered);
    else await offered;
    const terminal = await tabs.open({ name, cwd, mark, agent: { adapter, args } });
    if (mark === 'supervisor') parts.appointed(terminal);
    return { id: terminal.id };
  }

  const answer = (choice: 'once' | 'deny') => async (row: unknown) => {
    const [terminal] = row instanceof Waiting ? [row.terminal] : await choose([row], 'Answer');
    const waiting = row instanceof Waiting ? row : terminal && host.attention.of(terminal);
    if (terminal && !waiting) throw new Error(`${terminal.label} is not waiting at a prompt.`);
    if (waiting) await answerWaiting(host, waiting, choice);
  };

  return {
    launchAgent,
    allowOnce: answer('once'),
    denyPrompt: answer('deny'),
    async nextWaiting() {
      const terminals = host.attention.due.map(({ terminal }) => terminal);
      const next = terminals[(terminals.findIndex((terminal) => terminal === tabs.active) + 1) % terminals.length];
      if (next) tabs.show(next);
      else if (host.approvals.waiting.length) await vscode.commands.executeCommand('termward.decide');
      else vscode.window.setStatusBarMessage('No terminal is waiting for you.', 3000);
    },
    async doctor() {
      const { id } = await tabs.open({ typed: 'termward doctor' });
      return { id };
    },
    async makeLastingChanges() {
      const { adapters, env } = await host.opener.installed();
      const wanting = adapters.filter(({ lastingChange }) => lastingChange && !lastingChange.isMade(env));
      if (!wanting.length) void vscode.window.showInformationMessage('No installed agent needs setting up.');
      for (const adapter of wanting) await changes.offer(adapter, env);
    },
    async undoLastingChanges() {
      const undone = changes.undo(ADAPTERS, (await host.opener.installed()).env);
      void vscode.window.showInformationMessage(
        undone.length ? `Undone for ${undone.join(', ')}.` : 'There is none to undo.',
      );
    },
  };
}
