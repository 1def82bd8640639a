import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { findAll } from '../../src/store/transcripts/pages';
import { TranscriptWriter } from '../../src/store/transcripts/writer';
import { TranscriptPager } from '../../src/ui/transcriptPager';
import { describeHit, documentText, locate, renderPage } from '../../src/ui/transcriptText';
import { createSandbox } from '../support/sandbox';

const AT = new Date(2025, 2, 1, 12, 30, 5).toISOString();
const numbered = (from, to) => Array.from({ length: to - from }, (_, i) => `line ${from + i}`);

describe('transcript pager', function () {
  this.timeout(30_000);
  let sandbox, folder, writer, pager;

  function fresh(records = 10) {
    folder = fs.mkdtempSync(path.join(sandbox.root, 't'));
    writer = new TranscriptWriter(folder, () => {});
    pager = new TranscriptPager(folder, { records, bytes: 1000 });
  }
  /** Each seventh line starts a new day, and so a new segment. */
  function write(from, to, screen = 0) {
    for (let n = from; n < to; n++) writer.appendLines(`line ${n}\n`, Math.floor(n / 7) * 86_400_000, false);
    writer.saveScreen(numbered(to, to + screen).map((text) => ({ at: AT, text })));
  }
  const shown = () => pager.page.items.map(({ record }) => record?.text);
  async function hitsOf(text) {
    const hits = [];
    for await (const batch of findAll(folder, text, new AbortController().signal)) hits.push(...batch);
    return hits;
  }

  beforeEach(() => {
    sandbox = createSandbox();
    fresh();
  });
  afterEach(() => sandbox.dispose());

  it('reaches every line going forward or back', () =>
    fc.assert(
      fc.asyncProperty(fc.nat(30), fc.nat(3), fc.integer({ min: 2, max: 12 }), async (count, screen, size) => {
        fresh(size);
        write(0, count, screen);
        await pager.first();
        const forward = shown();
        while (pager.page.hasLater) forward.push(...(await pager.later().then(shown)));
        assert.deepEqual(forward, numbered(0, count + screen));

        await pager.latest();
        const back = shown();
        while (pager.page.hasEarlier) back.unshift(...(await pager.earlier().then(shown)));
        // The first page is filled up, so it may overlap the second.
        assert.deepEqual([...new Set(back)], forward);
      }),
      { seed: 2025, numRuns: 30 },
    ));

  it('keeps its start as output comes, then moves on for someone who follows', async () => {
    write(0, 30, 2);
    await pager.latest();
    write(30, 40, 2);
    await pager.refresh(true);
    assert.deepEqual(shown(), numbered(20, 42));
    write(40, 100, 2);
    await pager.refresh(true);
    assert.deepEqual([shown(), pager.page.hasLater], [numbered(90, 102), false]);
  });

  it('stays behind for someone who scrolled up', async () => {
    write(0, 30);
    await pager.latest();
    write(30, 100);
    await pager.refresh(false);
    assert.deepEqual([shown(), pager.page.hasLater], [numbered(20, 40), true]);
  });

  it('keeps showing a page that is pruned while it is being read', async () => {
    write(0, 5);
    await pager.latest();
    fs.rmSync(folder, { recursive: true });
    write(5, 8);
    await pager.refresh(false);
    assert.deepEqual(shown(), numbered(0, 5));
    await pager.later();
    assert.deepEqual(shown(), numbered(5, 8));
  });

  it('opens the page around a hit, also one that has left the screen since', async () => {
    write(0, 50, 3);
    const [[stored], [onScreen]] = [await hitsOf('line 23'), await hitsOf('line 52')];
    write(50, 90);
    assert.equal(await pager.goTo(stored), 5);
    assert.deepEqual(shown(), numbered(18, 28));
    const index = await pager.goTo(onScreen);
    assert.equal(shown()[index], 'line 52');
    fs.rmSync(folder, { recursive: true });
    assert.equal(await pager.goTo(stored), -1);
  });

  it('finds sends, notes and shielded lines for the person', async () => {
    const records = [{ from: 't2', sent: 'key' }, { note: 'a key' }, { text: 'keys', shielded: true }];
    for (const record of records) writer.append({ at: AT, ...record });
    writer.flush();
    assert.equal((await hitsOf('key')).length, 3);
  });

  it('shows where a record is damaged', async () => {
    write(0, 2);
    fs.appendFileSync(path.join(folder, fs.readdirSync(folder)[0]), 'garbage\n{"at":"20');
    await pager.latest();
    assert.deepEqual(shown(), ['line 0', 'line 1', undefined, undefined]);
  });
});

describe('transcript text', () => {
  const render = (fields, withTimes = false) =>
    renderPage({ items: [{ record: fields && { at: AT, ...fields } }] }, withTimes);

  for (const [what, fields, expected] of [
    ['output', { text: 'a\tb' }, '  a\tb\n'],
    ['control bytes, spelled out', { text: '\x1b[2J\r\u202e' }, '  \\u001b[2J\\u000d\\u202e\n'],
    ['output that poses as a send, indented', { text: '▶ t1 sent: x' }, '  ▶ t1 sent: x\n'],
    ['a shielded line', { text: 'mine', shielded: true }, '░ mine\n'],
    ['a send of two lines', { from: 't1', sent: 'a\nb' }, '▶ t1 sent: a\n▶          b\n'],
    ['a send without echo', { from: 't1', sent: null }, '▶ t1 sent: (not recorded: echo was off)\n'],
    ['a note', { note: 'exited with code 3' }, '◆ exited with code 3\n'],
    ['damage', undefined, '▲ A damaged record is left out here.\n'],
  ]) {
    it(`shows ${what}`, () => assert.equal(documentText(render(fields)), expected));
  }

  it('says so when there is nothing, or more on other pages', () => {
    assert.match(documentText(renderPage({ items: [] }, false)), /is empty/);
    assert.match(
      documentText(renderPage({ items: [], hasEarlier: true, hasLater: true }, false)),
      /Earlier.*\n.*Later/,
    );
  });

  it('shows local times on request, and locates a hit past them', () => {
    const lines = render({ text: 'in 2025' }, true);
    assert.equal(documentText(lines), '  2025-03-01 12:30:05  in 2025\n');
    assert.deepEqual(locate(lines, 0, '2025'), { line: 0, from: 26, to: 30 });
  });

  it('lists a hit as inert text near the match', () => {
    const { label } = describeHit({ at: AT, text: `${'x'.repeat(500)}$(bell)\x07needle` }, 'needle');
    assert.match(label, /^…x{32}\$\u200b\(bell\)\\u0007needle$/);
  });
});
