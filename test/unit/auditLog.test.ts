import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { AuditLog } from '../../src/policy/auditLog';
import { LIMITS } from '../../src/protocol/limits';
import { createSandbox } from '../support/sandbox';
import { until } from '../support/until';

const SEND = { event: 'call', by: 't1', tool: 'terminal_send', targets: ['t2'] };
const READ = { event: 'read', by: 't1', tool: 'terminal_read', targets: ['t2'] };
const SMALL_FILES = { auditFileBytes: 1000, auditFiles: 3 };
const SEEDED = { seed: 2025, numRuns: 40 };

describe('audit log', function () {
  this.timeout(30_000);
  let sandbox, folder, log, logs, reported;

  function reopen(limits = {}) {
    log = new AuditLog(folder, (message) => reported.push(message), { ...LIMITS, ...limits });
    logs.push(log);
  }
  function fresh(records = 0, limits = {}) {
    folder = path.join(fs.mkdtempSync(path.join(sandbox.root, 'state-')), 'audit');
    reopen(limits);
    for (let n = 1; n <= records; n++) log.record({ ...SEND, detail: { n } });
  }
  const files = () => fs.readdirSync(folder).filter((name) => name.endsWith('.log'));
  const lines = () => fs.readFileSync(log.currentFile, 'utf8').split('\n').slice(0, -1);
  const stored = () => lines().map((line) => JSON.parse(line));
  const rewrite = (change) => fs.writeFileSync(log.currentFile, change(lines()).join('\n') + '\n');
  const problems = async () => (await log.verify()).problems.join('\n');
  function resealed(line) {
    const body = line.slice(0, line.lastIndexOf(',"hash"')).replace('t1', 't9');
    return `${body},"hash":"${createHash('sha256').update(body).digest('hex')}"}`;
  }

  beforeEach(() => {
    sandbox = createSandbox();
    [logs, reported] = [[], []];
    fresh();
  });
  afterEach(() => {
    for (const each of logs) each.dispose();
    sandbox.dispose();
  });

  it('touches nothing before the first record', async () => {
    assert.deepEqual(await log.verify(), { ok: true, records: 0, problems: [] });
    assert.equal(log.currentFile, path.join(folder, 'audit-000001.log'));
    assert.equal(fs.existsSync(folder), false);
  });

  it('has stored a record, for the owner alone, when the call returns', () => {
    log.record(SEND);
    assert.deepEqual(stored()[0].targets, ['t2']);
    if (process.platform === 'win32') return;
    const paths = [folder, ...fs.readdirSync(folder).map((name) => path.join(folder, name))];
    assert.deepEqual(
      paths.map((each) => fs.statSync(each).mode & 0o777),
      [0o700, 0o600, 0o600],
    );
  });

  it('keeps one chain as the lease passes back and forth', async () => {
    const first = log;
    reopen();
    for (const each of [first, log, first, first, log]) each.record(SEND);
    assert.deepEqual(await log.verify(), { ok: true, records: 5, problems: [] });
  });

  it('stores any text inert and bounded', async () => {
    const text = '\x1b\x9b\u202e\n"\ud800';
    const wide = Object.fromEntries(Array.from({ length: 5000 }, (_, i) => [text + i, i]));
    for (const detail of [{ text }, { text: text.repeat(50_000), submit: true }, wide]) log.record({ ...SEND, detail });
    const [short, long] = stored();
    assert.deepEqual([short.detail, long.detail.submit, long.detail.truncated], [{ text }, true, true]);
    for (const line of lines()) assert.ok(/^[ -~…]+$/.test(line) && line.length < LIMITS.auditDetailChars + 400);
    assert.equal(await problems(), '');
  });

  it('rotates, and carries the chain across', async () => {
    fresh(30, SMALL_FILES);
    assert.deepEqual(files(), ['audit-000006.log', 'audit-000007.log', 'audit-000008.log']);
    assert.deepEqual(await log.verify(), { ok: true, records: 10, problems: [] });
  });

  it('verifies while records are written and rotated away', async () => {
    fresh(30, SMALL_FILES);
    const verdict = log.verify();
    for (let n = 0; n < 30; n++) log.record(SEND);
    assert.deepEqual((await verdict).problems, []);
  });

  it('opens the version 1 fixture, and goes on from it', async () => {
    fs.cpSync(path.resolve('test/fixtures/v1/audit'), folder, { recursive: true });
    assert.deepEqual(await log.verify(), { ok: true, records: 4, problems: [] });
    log.record(SEND);
    assert.deepEqual(await log.verify(), { ok: true, records: 5, problems: [] });
  });

  describe('verify', () => {
    for (const [what, change, expected] of [
      ['an edit', (all) => all.with(2, all[2].replace('t1', 't9')), /^[^\n]*line 3: record 3 was changed.$/],
      ['an edit with a new hash', (all) => all.with(2, resealed(all[2])), /record 4 does not follow/],
      ['the same at the end', (all) => all.with(4, resealed(all[4])), /record 5 was changed|record 6 does not/],
      ['a removal', (all) => all.toSpliced(1, 2), /records 2 to 3 are missing/],
      ['a cut-off start', (all) => all.slice(1), /record 1 is missing/],
      ['a cut-off tail', (all) => all.slice(0, 3), /records 4 to 5 are missing/],
      ['a swap', (all) => all.with(1, all[2]).with(2, all[1]), /record 2 is repeated or out of order/],
      ['a newer format', (all) => all.with(1, all[1].replace(':1,', ':2,')), /version 2. Update Termward/],
    ]) {
      it(`finds ${what}, also after more is written`, async () => {
        fresh(5);
        rewrite(change);
        assert.match(await problems(), expected);
        reopen();
        log.record(SEND);
        assert.match(await problems(), expected);
        assert.equal((await log.verify()).ok, false);
      });
    }

    for (const name of ['audit-000006.log', 'audit-000007.log', 'audit-000008.log', 'audit-head.json']) {
      it(`finds that ${name} was removed, also after more is written`, async () => {
        fresh(30, SMALL_FILES);
        fs.rmSync(path.join(folder, name));
        assert.match(await problems(), /missing|was lost/);
        reopen(SMALL_FILES);
        log.record(SEND);
        assert.match(await problems(), /missing|was lost/);
      });
    }

    it('finds any one changed byte', () =>
      fc.assert(
        fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 255 }), async (position, flip) => {
          fresh(3);
          const bytes = fs.readFileSync(log.currentFile);
          bytes[position % bytes.length] ^= flip;
          fs.writeFileSync(log.currentFile, bytes);
          assert.equal((await log.verify()).ok, false);
        }),
        SEEDED,
      ));

    it('reports a torn last line, and nothing else, as the chain goes on', () =>
      fc.assert(
        fc.asyncProperty(fc.integer({ min: 1, max: 200 }), async (length) => {
          fresh(2);
          fs.appendFileSync(log.currentFile, lines()[1].slice(0, length));
          reopen();
          log.record(SEND);
          assert.equal((await log.verify()).records, 3);
          assert.match(await problems(), /^audit-000001.log, line 3: not a whole record[^\n]*$/);
        }),
        SEEDED,
      ));
  });

  describe('count', () => {
    it('writes the first at once, and the repeats as one record when the period ends', async () => {
      fresh(0, { auditRepeatMs: 20 });
      for (let n = 0; n < 100; n++) log.count({ ...READ, detail: { n } });
      log.count({ ...READ, targets: ['t3'] });
      assert.equal(stored().length, 2);
      const counted = await until(() => stored()[2], 'the count');
      assert.deepEqual([counted.count, counted.targets, counted.varied], [99, ['t2'], undefined]);
      log.count(READ);
      assert.equal(stored().length, 4);
    });

    it('bounds a loop that varies its calls, loses no call, and still hears other callers', () => {
      const detail = { text: 'x'.repeat(300) };
      for (let n = 0; n < 3000; n++) log.count({ ...READ, tool: `tool${n}`, targets: [`t${n}`], detail });
      log.count({ ...READ, by: 't7', detail });
      assert.deepEqual([stored().at(-1).by, stored().at(-1).detail], ['t7', detail]);
      log.dispose();
      assert.ok(fs.statSync(log.currentFile).size < 2 * LIMITS.auditCountedBytesPerCaller);
      assert.equal(
        stored().reduce((sum, { count = 1 }) => sum + count, 0),
        3001,
      );
      assert.deepEqual([stored().at(-1).varied, stored().at(-1).tool], [true, '*']);
    });

    it('bounds a loop over many callers', () => {
      for (let n = 0; n < 5000; n++) log.count({ ...READ, by: `t${n}` });
      log.dispose();
      assert.ok(fs.statSync(log.currentFile).size < 3 * LIMITS.auditCountedBytes);
    });

    it('reports once where record throws, and catches up afterwards', async () => {
      fs.writeFileSync(folder, '');
      assert.throws(() => log.record(SEND));
      for (const by of ['t1', 't1', 't2']) log.count({ ...READ, by });
      assert.equal(reported.length, 1);
      fs.rmSync(folder);
      log.dispose();
      assert.deepEqual(
        stored().map(({ count }) => count),
        [2, 1],
      );
      assert.equal(await problems(), '');
    });
  });
});
