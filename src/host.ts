import { type Mark, markedByPerson, PERSON } from './marks/marks';
import { Approvals } from './policy/approvals';
import { type AuditEntry, AuditLog } from './policy/auditLog';
import { Emitter } from './protocol/emitter';
import { messageOf } from './protocol/errors';
import type { Reporter, Settings } from './protocol/settings';
import type { Size } from './screen/emulator';
import { AgentServer } from './server/agentServer';
import { Gate } from './server/gate';
import { auditFolder, terminalsFolder } from './store/layout';
import { pruneTranscripts } from './store/transcripts/prune';
import { KeeperLink } from './terminals/keeperLink';
import { type LaunchDefaults, type LaunchPlan, type LaunchRequest, planLaunch } from './terminals/launchPlan';
import { Lease } from './terminals/lease';
import { Records } from './terminals/records';
import type { Runtime } from './terminals/runtime';
import type { Terminal } from './terminals/terminal';
import { Terminals } from './terminals/terminals';
import { Typist } from './terminals/typist';
import { TOOLS } from './tools';
import type { OpenRequest, Services } from './tools/declare';

/** All that the deciding code needs from its surroundings. */
export interface HostOptions {
  stateDir: string;
  reporter: Reporter;
  /** The environment from which the keeper gets the little that it needs. */
  env: NodeJS.ProcessEnv;
  runtime(): Promise<Runtime>;
  settings(): Settings;
  launchDefaults(): Promise<LaunchDefaults>;
}

export interface PersonsRequest extends LaunchRequest {
  name?: string;
  mark?: Mark;
}

/** Builds the parts and wires them together. Its methods are what the person can do. */
export class Host {
  readonly stateDir: string;
  readonly audit: AuditLog;
  readonly approvals = new Approvals();
  readonly terminals: Terminals;
  readonly lease: Lease;
  socket?: string;
  /** For a terminal that starts before it has a tab. */
  usualSize: Size = { cols: 120, rows: 30 };

  private readonly records: Records;
  private readonly server: AgentServer;
  private readonly rulesChanged = new Emitter();
  readonly onDidChangeRules = this.rulesChanged.event;
  private readonly shown = new Emitter<{ terminal: Terminal; by: Terminal }>();
  readonly onDidAskToShow = this.shown.event;

  constructor(private readonly options: HostOptions) {
    const { stateDir, reporter } = options;
    this.stateDir = stateDir;
    this.audit = new AuditLog(auditFolder(stateDir), (message) => reporter.problem(message));
    this.records = new Records(stateDir, reporter);
    this.terminals = new Terminals(this.records, this.audit, reporter);
    this.terminals.onDidChangeReach(({ id }) => this.approvals.withdraw(id));

    const gate = new Gate(TOOLS, this.services(), reporter);
    this.server = new AgentServer(this.terminals, this.audit, (caller, { method, params }, signal) =>
      gate.call(caller, method, params, signal),
    );
    this.lease = new Lease({
      stateDir,
      reporter,
      startKeeper: async () =>
        KeeperLink.start(stateDir, await options.runtime(), { env: options.env, ...options.settings() }),
      serve: async (link, { socket, terminals }) => {
        this.records.forget();
        this.socket = socket;
        link.tell('configure', { transcripts: options.settings().transcripts });
        this.terminals.adopt(link, socket, terminals);
        await this.server.listen(socket, options.settings().tokensOnly);
      },
      stopServing: () => {
        this.socket = undefined;
        this.server.close();
        this.terminals.release();
        this.audit.flush();
      },
    });
    this.lease.onKeeperEvent((event) => {
      if (event.event === 'status') this.terminals.update(event.status);
      if (event.event === 'problem') reporter.problem(event.message);
    });
  }

  get paused(): boolean {
    return this.records.paused;
  }

  /** Takes up the terminals that are running already, and prunes. It starts no keeper. */
  async resume(): Promise<void> {
    await this.lease.join();
    const { transcripts } = this.options.settings();
    if (this.lease.state === 'none') pruneTranscripts(terminalsFolder(this.stateDir), transcripts);
    if (this.lease.state !== 'elsewhere') this.terminals.prune(transcripts.maxDays);
  }

  /** Refuses what cannot work. The function that it returns starts the terminal, once its size is known. */
  async prepare({ name, mark = 'none', ...request }: PersonsRequest): Promise<(size?: Size) => Promise<Terminal>> {
    const plan = await this.plan(request, name);
    return (size = this.usualSize) =>
      this.start(plan, size, { ...request, name, marking: this.personsMarking(mark), openedBy: PERSON });
  }

  mark(terminal: Terminal, mark: Mark): void {
    const { record } = terminal;
    const marking = this.personsMarking(mark, terminal);
    // Confirming a worker's mark does not take it from its supervisor.
    const supervisor = mark === 'watched' ? (record.supervisor ?? marking.supervisor) : null;
    this.terminals.setMarks(terminal, { ...marking, supervisor }, PERSON);
  }

  setSwitches(terminal: Terminal, switches: { shielded: boolean } | { mayAuthorise: boolean }): void {
    this.terminals.setMarks(terminal, switches, PERSON);
  }

  decide(id: string, allow: boolean): void {
    const approval = this.approvals.waiting.find((candidate) => candidate.id === id);
    if (!approval) throw new Error('This request is no longer waiting.');
    const { caller, targets, tool, subject } = approval;
    this.note({ event: allow ? 'approved' : 'denied', tool, targets, detail: { caller, subject } });
    this.approvals.decide(id, allow);
  }

  setPaused(paused: boolean): void {
    this.lease.refuseIfElsewhere();
    if (paused === this.paused) return;
    try {
      this.records.paused = paused;
    } finally {
      this.note({ event: paused ? 'paused' : 'resumed' });
      this.settingsChanged();
    }
  }

  settingsChanged(): void {
    this.lease.link?.tell('configure', { transcripts: this.options.settings().transcripts });
    this.rulesChanged.fire();
    this.approvals.withdraw();
  }

  async dispose(): Promise<void> {
    await this.lease.dispose();
    this.audit.dispose();
  }

  private services(): Services {
    const { terminals, approvals, audit, stateDir, onDidChangeRules } = this;
    return {
      ...{ terminals, approvals, audit, stateDir, onDidChangeRules },
      typist: new Typist(terminals),
      settings: () => this.options.settings(),
      paused: () => this.paused,
      show: (terminal, by) => this.shown.fire({ terminal, by }),
      open: async (request) => {
        const plan = await this.plan(request, request.name);
        this.terminals.checkRoomFor(request.name);
        request.commit();
        return this.start(plan, this.usualSize, request);
      },
    };
  }

  private async plan(request: LaunchRequest, name: string | undefined): Promise<LaunchPlan> {
    const [defaults, runtime] = await Promise.all([
      this.options.launchDefaults(),
      this.options.runtime(),
      this.lease.hold(),
    ]);
    this.terminals.checkRoomFor(name);
    return planLaunch(request, defaults, runtime);
  }

  private start(plan: LaunchPlan, size: Size, request: Omit<OpenRequest, 'commit'>): Promise<Terminal> {
    const { name, openedBy, marking, command } = request;
    const { mayAuthorise } = this.options.settings();
    return this.terminals.start(plan, { name, openedBy, ...marking, mayAuthorise, defaultShell: !command, ...size });
  }

  private personsMarking(mark: Mark, terminal?: Terminal) {
    const supervisors = this.terminals.open.filter((other) => other.running && other.record.mark === 'supervisor');
    const ids = supervisors.filter((other) => other !== terminal).map(({ id }) => id);
    return markedByPerson(mark, ids);
  }

  private note(entry: Omit<AuditEntry, 'by'>): void {
    try {
      this.audit.record({ ...entry, by: PERSON });
    } catch (error) {
      this.options.reporter.problem(`The audit log has a gap. ${messageOf(error)}`);
    }
  }
}
