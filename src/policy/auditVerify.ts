import { readFile } from 'node:fs/promises';
import * as path from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { codeOf, messageOf } from '../protocol/errors';
import {
  AUDIT_VERSION,
  auditFile,
  CHAIN_START,
  decodeLine,
  fileNumbersIn,
  type Head,
  HEAD_FILE,
  type Link,
  readHead,
  type StoredLink,
} from './auditFormat';

const LISTED_PROBLEMS = 100;
/** Hashing this many lines holds the event loop for a few milliseconds. */
const LINES_PER_TURN = 1000;

export interface AuditVerdict {
  /** Whether there are no problems. */
  ok: boolean;
  records: number;
  problems: string[];
}

export async function verifyAudit(folder: string): Promise<AuditVerdict> {
  const head = readHead(folder);
  const numbers = fileNumbersIn(folder);
  const check = new ChainCheck(head);
  for (const number of numbers) {
    const file = auditFile(folder, number);
    const name = path.basename(file);
    let lines: string[] = [];
    try {
      lines = (await readFile(file, 'utf8')).split('\n');
    } catch (error) {
      if (codeOf(error) === 'ENOENT' && readHead(folder)?.firstSeq !== head?.firstSeq) return verifyAudit(folder);
      check.report(`${name} cannot be read: ${messageOf(error)}`);
    }
    if (lines.at(-1) === '') lines.pop();
    for (const [index, line] of lines.entries()) {
      check.next(decodeLine(line), `${name}, line ${index + 1}`);
      if (index % LINES_PER_TURN === 0) await breathe();
    }
  }
  return check.finish();
}

class ChainCheck {
  private readonly problems: string[] = [];
  private unlisted = 0;
  private records = 0;
  private previous: Link | undefined;
  private highest = 0;

  constructor(private readonly head: Head | undefined) {}

  report(problem: string): void {
    if (this.problems.length < LISTED_PROBLEMS) this.problems.push(problem);
    else this.unlisted++;
  }

  next(link: StoredLink | undefined, where: string): void {
    if (!link) return this.report(`${where}: not a whole record. A crash or a full disk can tear one.`);
    const problem = this.problemWith(link);
    if (problem) this.report(`${where}: ${problem}`);
    this.records++;
    this.previous = link;
    this.highest = Math.max(this.highest, link.seq);
  }

  finish(): AuditVerdict {
    const { head, highest, records, problems } = this;
    if (head && head.seq > highest) this.report(`The log was cut short: ${missing(highest + 1, head.seq)}`);
    if (head ? head.firstSeq === null : records > 0) {
      this.report(`${HEAD_FILE} was lost or damaged, so records may have been cut from either end unnoticed.`);
    }
    if (this.unlisted > 0) problems.push(`There are ${this.unlisted} more problems.`);
    return { ok: problems.length === 0, records, problems };
  }

  private problemWith({ version, seq, prev, hash, intact }: StoredLink): string | undefined {
    const { head } = this;
    if (version > AUDIT_VERSION) return `record ${seq} has format version ${version}. Update Termward to check it.`;
    if (!intact || (seq === head?.seq && hash !== head.hash)) return `record ${seq} was changed.`;
    const previous = this.previous ?? (seq === 1 ? CHAIN_START : undefined);
    if (!previous) return head?.firstSeq && seq > head.firstSeq ? missing(head.firstSeq, seq - 1) : undefined;
    if (seq <= this.highest) return `record ${seq} is repeated or out of order.`;
    if (seq > this.highest + 1) return missing(this.highest + 1, seq - 1);
    const follows = prev === previous.hash || previous.seq !== seq - 1;
    return follows ? undefined : `record ${seq} does not follow from the one before it, so one of them was replaced.`;
  }
}

function missing(from: number, to: number): string {
  return from === to ? `record ${from} is missing.` : `records ${from} to ${to} are missing.`;
}
