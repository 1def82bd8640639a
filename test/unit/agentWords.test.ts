import assert from 'node:assert/strict';
import { ADAPTERS } from '../../src/agents/adapters';
import { errorOf } from '../../src/agents/reading/errors';
import { optionOf } from '../../src/agents/reading/optionKinds';

describe("a usage limit's reset", () => {
  // A Saturday, and the night before Britain's clocks go forward.
  const now = new Date('2030-03-30T22:00:00Z');
  const local = (...fields) => new Date(...fields).toISOString();
  for (const [text, expected] of [
    ['resets 3am (Europe/London)', '2030-03-31T02:00Z'],
    ['resets 11:30pm (UTC)', '2030-03-30T23:30Z'],
    ['resets 10pm (UTC)', '2030-03-30T22:00Z'],
    ['resets 12am (America/ New_York)', '2030-03-31T04:00Z'],
    ['resets Apr 2, 12pm (Asia/Kolkata)', '2030-04-02T06:30Z'],
    ['resets Jan 2 at 9am (UTC)', '2031-01-02T09:00Z'],
    ['resets Mon 9am (UTC)', '2030-04-01T09:00Z'],
    ['Access resets at 3:05\u202fPM PDT.', '2030-03-30T22:05Z'],
    ['Access resets at 4:00 AM GMT+5:30.', '2030-03-30T22:30Z'],
    ['Try again at Apr 3rd, 2030 3:05 PM.', local(2030, 3, 3, 15, 5)],
    ['try again in 2 days 3 hours 5 minutes', '2030-04-02T01:05Z'],
    ['It will reset in less than a minute.', '2030-03-30T22:01Z'],
    ['Your quota will reset after 1h30m15s.', '2030-03-30T23:30:15Z'],
    ['It resets at 2030-04-01T01:02:03.000Z.', '2030-04-01T01:02:03Z'],
    ['Try again later.', undefined],
    ['resets 3am (Nowhere/Land)', undefined],
    ['resets 27pm', undefined],
    ['try again in 3 messages', undefined],
  ]) {
    it(text, () => {
      assert.equal(errorOf(`Usage limit · ${text}`, now).resetsAt, expected && new Date(expected).toISOString());
    });
  }

  it('is the next such time on the local clock', () => {
    const { resetsAt } = errorOf('You’ve hit your usage limit. Try again at 3:05 PM.', new Date(2030, 0, 1, 16));
    assert.equal(resetsAt, local(2030, 0, 2, 15, 5));
  });

  it('is not read from another error', () => {
    assert.equal(errorOf('Overloaded. Try again in 5 minutes.', now).resetsAt, undefined);
  });
});

describe("an option's kind", () => {
  for (const [kind, labels] of Object.entries({
    once: ['Yes', 'Yes, proceed (y)', 'Yes, just this once (y)', 'Allow', 'Allow once'],
    always: [
      'Yes, and don’t ask again for this tool in this project',
      'Yes, allow reading from src/',
      'Yes, and allow access to src/',
      'Yes, and remember this directory',
      'Yes, auto-accept edits',
      'Yes, grant these permissions for this turn (y)',
      'Yes, and allow this host in the future',
      'Allow tool for this session',
      'Always allow',
      'Trust parent folder (no)',
    ],
    deny: ['No', 'No, keep planning', 'Reject', 'Cancel', 'Don’t trust', 'No, continue without running it'],
    other: ['Modify with external editor', 'Yes, buy usage credits', 'No, keep bypass and don’t ask again', 'Note it'],
  })) {
    for (const label of labels)
      it(`of "${label}" is ${kind}`, () => assert.equal(optionOf(label, 'permission').kind, kind));
  }

  it('is never `once` outside a permission prompt', () => {
    assert.deepEqual([optionOf('Yes', 'startup').kind, optionOf('Yes', 'question').kind], ['other', 'other']);
  });
});

describe("an agent's process", () => {
  for (const [command, cli] of Object.entries({
    'claude --model opus': 'claude',
    'claude --resume update': 'claude',
    'claude -- -p': 'claude',
    'C:\\bin\\Claude.EXE': 'claude',
    '/u/.local/share/claude/versions/2.1.0': 'claude',
    'node --no-warnings /u/node_modules/@anthropic-ai/claude-code/cli.js': 'claude',
    'node /u/bin/codex -p work resume': 'codex',
    'codex -m exec': 'codex',
    '/u/codex-x86_64-unknown-linux-musl': 'codex',
    'node --max-old-space-size=4096 -r x /u/@google/gemini-cli/dist/index.js -i hello': 'gemini',
    'node /u/@google/gemini-cli/bundle/gemini.js': 'gemini',
    '/u/opencode-ai/bin/opencode.exe .': 'opencode',
    'claude -p hello': undefined,
    'claude -cp hello': undefined,
    'claude mcp serve': undefined,
    'codex -c a=b exec hello': undefined,
    'codex app-server': undefined,
    'gemini --prompt=hello': undefined,
    'opencode run hello': undefined,
    'opencode --version': undefined,
    'vim claude': undefined,
    'node /u/claude/cli.js': undefined,
    'node server.js codex': undefined,
    node: undefined,
  })) {
    it(`${command} is ${cli ?? 'none'}`, () => {
      const found = ADAPTERS.filter((adapter) => adapter.isProgram(command.split(' ')));
      assert.deepEqual(
        found.map((adapter) => adapter.cli),
        cli ? [cli] : [],
      );
    });
  }
});
