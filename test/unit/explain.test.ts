import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { explainCast } from '../../src/cli/explain';
import { parseCast } from '../../src/cli/explainCast';
import { displayOf } from '../../src/cli/explainDisplay';
import { createSandbox } from '../support/sandbox';

const SAMPLE = 'test/fixtures/recordings/claude-prompt-shell.cast';
const HEADER = '{"version":2,"width":80,"height":24}';
const sample = fs.readFileSync(SAMPLE, 'utf8');
const explained = (text) => explainCast(parseCast(text, 'a.cast'));
const output = (text, seconds = 1) => JSON.stringify([seconds, 'o', text]);

describe('explaining a recording', () => {
  for (const [name, change] of Object.entries({
    'a byte order mark and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    'blank lines and comments': (text) => `# made by hand\n${text.replaceAll('\n', '\n\n  # note\n')}`,
    'version 3': (text) => `${text.replace(/^.*/, '{"version":3,"term":{"cols":100,"rows":30}}')}[0,"x",0]`,
    'a resize': (text) => text.replace(/^.*/, `${HEADER}\n[0,"r","100x30"]`),
    'input and markers': (text) => `${text}[9,"i","1"]\n[9,"m",""]\n`,
    'an update that is never finished': (text) => `${text}${output('\x1b[?2026h\x1b[2J')}`,
  })) {
    it(`gives the same with ${name}`, () => assert.deepEqual(explained(change(sample)), explained(sample)));
  }

  it('leaves out a torn last line, and says so', () => {
    const { state, why } = explained(`${sample}[9.1, "o", "\\u001b[2J`);
    assert.equal(state, 'blocked');
    assert.match(why.at(-1), /^Line \d+ .* cut short/);
  });

  for (const [text, message] of [
    ['\n', /is empty/],
    ['hello', /line 1: this is not the header/],
    ['{"version":1,"stdout":[]}', /line 1: this is asciicast v1/],
    ['{"version":2,"width":99999,"height":24}', /line 1: the size is 99999 by 24/],
    [`${HEADER}\n\n[1,"o"\n${output('a')}`, /line 3: this is not JSON/],
    [`${HEADER}\n["1","o","a"]`, /line 2: this is not an event/],
    [`${HEADER}\n[1,"r","0x0"]`, /line 2: the size is 0 by 0/],
  ]) {
    it(`refuses ${JSON.stringify(text)}`, () => assert.throws(() => explained(text), message));
  }

  it("reads any other program's reports, and dates a reset from the recording", () => {
    const msg = Buffer.from('Quota used up, resets in 2h').toString('base64');
    const header = '{"version":2,"width":80,"height":24,"timestamp":86400}';
    const { cli, state, resetsAt } = explained(`${header}\n${output(`\x1b]7501;state=error:msg=${msg}\x07`, 60)}`);
    assert.deepEqual([cli, state, resetsAt], [null, 'error', '1970-01-02T02:01:00.000Z']);
  });

  it("shows a prompt's text as inert rows", () => {
    const shown = displayOf({
      ...explained(sample),
      prompt: { kind: 'question', text: 'a\x1b[2J\nstate idle', options: [] },
    });
    assert.match(shown, /^ +\| a\\u001b\[2J\n +\| state idle$/m);
  });
});

describe('termward explain', () => {
  let sandbox;
  before(() => (sandbox = createSandbox()));
  after(() => sandbox.dispose());

  function run(...args) {
    const script = `require('./src/cli/explain').explain(${JSON.stringify(args)}).then((code) => (process.exitCode = code))`;
    return spawnSync(process.execPath, ['--import', 'tsx', '-e', script], { env: sandbox.env, encoding: 'utf8' });
  }

  it('prints JSON with no socket, also from UTF-16', () => {
    const file = path.join(sandbox.workspace, 'saved.cast');
    fs.writeFileSync(file, `\ufeff${sample}`, 'utf16le');
    const { status, stdout } = run(file, '--cli', 'claude', '--json');
    assert.deepEqual([status, JSON.parse(stdout)], [0, explained(sample)]);
  });

  for (const [args, code, message] of [
    [['missing.cast'], 2, /no such file/],
    [[SAMPLE, '--cli', 'vim'], 2, /--cli is one of claude, codex/],
    [['t1'], 3, /not a Termward terminal/],
  ]) {
    it(`exits ${code} for ${args.join(' ')}`, () => {
      const { status, stderr } = run(...args);
      assert.equal(status, code);
      assert.match(stderr, message);
    });
  }
});
