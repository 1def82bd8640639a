import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { segmentName } from '../../src/store/transcripts/format';
import { pruneTranscripts } from '../../src/store/transcripts/prune';
import { createSandbox } from '../support/sandbox';

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);
const segment = (id, offset, age = 0) => `${id}/${segmentName(offset, daysAgo(age).toISOString().slice(0, 10)).name}`;

describe('pruning transcripts', () => {
  let sandbox;
  beforeEach(() => (sandbox = createSandbox()));
  afterEach(() => sandbox.dispose());

  /** Each file is `[name, size, days since it was written]`. */
  function check(limits, { removed, kept }) {
    const inside = (name) => path.join(sandbox.workspace, name);
    for (const [name, size, age = 0] of [...removed, ...kept]) {
      fs.mkdirSync(path.dirname(inside(name)), { recursive: true });
      fs.writeFileSync(inside(name), 'x'.repeat(size));
      fs.utimesSync(inside(name), daysAgo(age), daysAgo(age));
    }
    pruneTranscripts(sandbox.workspace, { maxDays: 30, maxBytes: Infinity, ...limits });
    assert.deepEqual(
      [...removed, ...kept].filter(([name]) => fs.existsSync(inside(name))),
      kept,
    );
  }

  it('removes what is too old', () =>
    check(
      {},
      {
        removed: [
          [segment('t1', 0, 32), 10],
          ['t2/screen.jsonl', 10, 31],
        ],
        kept: [
          [segment('t1', 10, 29), 10, 29],
          ['t1/screen.jsonl', 10],
        ],
      },
    ));

  it('makes a flood evict its own oldest segments, not an older quiet terminal', () =>
    check(
      { maxBytes: 260 },
      {
        removed: [0, 100].map((offset) => [segment('t2', offset), 100]),
        kept: [[segment('t1', 0, 20), 50, 20], ...[200, 300].map((offset) => [segment('t2', offset), 100])],
      },
    ));

  it('shares the room between two floods', () =>
    check(
      { maxBytes: 200 },
      {
        removed: [segment('t1', 0), segment('t1', 100), segment('t2', 0)].map((name) => [name, 100]),
        kept: [segment('t1', 200), segment('t2', 100)].map((name) => [name, 100]),
      },
    ));

  it('touches only what the writer names', () =>
    check(
      { maxBytes: 0 },
      {
        removed: [segment('t1', 0), 't1/screen.jsonl'].map((name) => [name, 10]),
        kept: ['t1/terminal.json', 't1/notes.jsonl', segment('t1/deeper', 0), 'stray'].map((name) => [name, 10, 99]),
      },
    ));

  it('does not create a folder that is not there', () => {
    pruneTranscripts(path.join(sandbox.workspace, 'none'), { maxDays: 1, maxBytes: 1 });
    assert.deepEqual(fs.readdirSync(sandbox.workspace), []);
  });
});
