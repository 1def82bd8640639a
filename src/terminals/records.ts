import * as fs from 'node:fs';
import * as path from 'node:path';
import * as z from 'zod';
import { MARKS, PERSON, UNMARKED } from '../marks/marks';
import { messageOf } from '../protocol/errors';
import { LIMITS } from '../protocol/limits';
import { Refusal } from '../protocol/refusal';
import type { Reporter } from '../protocol/settings';
import { terminalFolder, terminalsFolder } from '../store/layout';
import { ensurePrivateFolder, namesIn, replaceFile, unlessMissing } from '../store/privateFiles';
import { hasTranscript } from '../store/transcripts/reader';
import { looksLikeId } from './names';
import type { TerminalRecord } from './terminal';

const VERSION = 1;
const DAY_MS = 24 * 60 * 60 * 1000;

const storedWorkspace = z.object({ version: z.literal(VERSION), nextId: z.int(), paused: z.boolean() });

const storedTerminal = z.object({
  version: z.literal(VERSION),
  name: z.string(),
  openedBy: z.string(),
  openedAt: z.string(),
  program: z.string(),
  defaultShell: z.boolean(),
  mark: z.enum(MARKS),
  markedBy: z.nullable(z.string()),
  supervisor: z.nullable(z.string()),
  shielded: z.boolean(),
  mayAuthorise: z.boolean(),
  mayTypeInto: z.array(z.string()),
  preapproved: z.boolean(),
  tokenSha256: z.nullable(z.string()),
});

type Workspace = Omit<z.infer<typeof storedWorkspace>, 'version'>;

const numberOf = (id: string): number => Number(id.slice(1));

/** The marks on disk. What cannot be read fails closed, and the person is told. */
export class Records {
  private workspace?: Workspace;

  constructor(
    private readonly stateDir: string,
    private readonly reporter: Reporter,
  ) {}

  /** Another holder of the lease may have written since. */
  forget(): void {
    this.workspace = undefined;
  }

  get paused(): boolean {
    return this.readWorkspace().paused;
  }

  /** Holds from now on, even if it throws because it could not be stored. */
  set paused(paused: boolean) {
    this.writeWorkspace({ paused });
  }

  /** Oldest first. */
  ids(): string[] {
    const ids = namesIn(terminalsFolder(this.stateDir)).filter(looksLikeId);
    return ids.sort((a, b) => numberOf(a) - numberOf(b));
  }

  newId(): string {
    const { nextId } = this.readWorkspace();
    this.writeWorkspace({ nextId: nextId + 1 });
    return `t${nextId}`;
  }

  read(id: string): TerminalRecord {
    try {
      return { id, ...storedTerminal.parse(JSON.parse(fs.readFileSync(this.fileOf(id), 'utf8'))) };
    } catch {
      this.reporter.problem(`The marks of ${id} cannot be read from ${this.fileOf(id)}, so it is shielded.`);
      const unknown = {
        name: `unknown-${id}`,
        openedBy: PERSON,
        openedAt: new Date(0).toISOString(),
        program: '',
        defaultShell: false,
      };
      return {
        id,
        ...unknown,
        ...UNMARKED,
        shielded: true,
        mayAuthorise: false,
        mayTypeInto: [],
        preapproved: false,
        tokenSha256: null,
      };
    }
  }

  write(record: TerminalRecord): void {
    this.store(this.fileOf(record.id), record);
  }

  remove(id: string): void {
    fs.rmSync(terminalFolder(this.stateDir, id), { recursive: true, force: true });
  }

  /** Forgets closed terminals that have no transcript left, once they are old or many. */
  prune(open: string[], maxDays: number): string[] {
    const closed = this.ids().filter((id) => !open.includes(id));
    const stale = closed.filter((id, index) => {
      const folder = terminalFolder(this.stateDir, id);
      const spare = index < closed.length - LIMITS.closedTerminals;
      return (spare || fs.statSync(folder).mtimeMs < Date.now() - maxDays * DAY_MS) && !hasTranscript(folder);
    });
    for (const id of stale) this.remove(id);
    return stale;
  }

  private readWorkspace(): Workspace {
    if (this.workspace) return this.workspace;
    const file = path.join(this.stateDir, 'workspace.json');
    let stored = { nextId: 1, paused: false };
    try {
      stored = unlessMissing(() => storedWorkspace.parse(JSON.parse(fs.readFileSync(file, 'utf8')))) ?? stored;
    } catch {
      this.reporter.problem(`${file} cannot be read, so agents' access is paused until you resume it.`);
      stored.paused = true;
    }
    const nextId = Math.max(stored.nextId, numberOf(this.ids().at(-1) ?? 't0') + 1);
    return (this.workspace = { nextId, paused: stored.paused });
  }

  private writeWorkspace(change: Partial<Workspace>): void {
    this.workspace = { ...this.readWorkspace(), ...change };
    this.store(path.join(this.stateDir, 'workspace.json'), this.workspace);
  }

  private store(file: string, content: object): void {
    try {
      ensurePrivateFolder(path.dirname(file));
      replaceFile(file, `${JSON.stringify({ version: VERSION, ...content })}\n`);
    } catch (error) {
      throw new Refusal('StoreFailed', `Termward cannot write its records. Tell the person: ${messageOf(error)}`);
    }
  }

  private fileOf(id: string): string {
    return path.join(terminalFolder(this.stateDir, id), 'terminal.json');
  }
}
