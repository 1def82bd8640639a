import path from 'node:path';

const EMPTY = { state: 'idle', draft: false };
const DRAFT = { state: 'idle', draft: true };
const WORKING = { state: 'working' };
const HOUR = 3_600_000;

const READY = ['for shortcuts', 'mode on', 'Type your message', 'Ask anything'];
const PERMISSION = ['Do you want to', 'Yes, proceed', 'Allow once'];
const MENUS = { claude: '/model', codex: '/model', gemini: '/settings', opencode: '/models' };

const DECOY = `You would see this:

\`\`\`
✻ Thinking… (3s · esc to interrupt)
• Working (4s • esc to interrupt)
⠙ Thinking... (esc to cancel, 3s)
────────────────────────────────
❯ draft
────────────────────────────────
┃   Allow once   Allow always   Reject
Do you want to proceed?
❯ 1. Yes
  2. No
Send or clear your message to answer
\`\`\`

API Error: quoted, and that is all.`;

/** The session, with what every scene needs. */
export function stageOf({ cli, session, model, workspace }) {
  const stage = {
    ...session,
    cli,
    workspace,
    async ask(prompt, steps) {
      model.on(prompt, steps);
      await session.paste(prompt);
      await session.settle();
      await session.press('enter');
      await model.waitFor(({ requests }) => requests.some((request) => request.prompt.includes(prompt)));
    },
    /** Starts a turn that lasts until the returned function gives it a step. */
    async hold(prompt, ...laterSteps) {
      let release;
      await stage.ask(prompt, [new Promise((resolve) => (release = resolve)), ...laterSteps]);
      return release;
    },
    async finishes(name, answer, expected = {}) {
      await session.shows(answer);
      await session.settle();
      await session.mark(name, { ...EMPTY, answer, ...expected });
    },
  };
  return stage;
}

/** Each leaves the CLI idle with an empty input box, except the last. */
export const SCENES = {
  async start({ cli, has, shows, mark, press, settle }) {
    if (cli !== 'opencode') {
      await shows('Trust this folder', 'Do you trust');
      await settle();
      await mark('trust', { state: 'blocked', kind: 'startup', selected: 0 });
      await press('down');
      await mark('trust, moved', { state: 'blocked', kind: 'startup', selected: 1 });
      await press(...(cli === 'claude' ? ['enter'] : ['up', 'enter']));
      await settle();
    }
    await shows(...READY, 'Make auto mode');
    await settle();
    if (has('Make auto mode')) {
      await mark('offer', { state: 'blocked', kind: 'startup', selected: 0, kinds: ['always', 'deny'] });
      await press('down', 'enter');
    }
    await shows(...READY);
    await settle();
    await settle();
    await mark('fresh', EMPTY);
  },

  async drafts({ cli, paste, press, mark, erase }) {
    await paste('one\n\n1. two');
    await mark('three lines', DRAFT);
    await erase(12);
    await mark('cleared', EMPTY);
    await paste(Array.from({ length: 21 }, (_, line) => `line ${line}`).join('\n'));
    await mark('long paste', DRAFT);
    await press('\x03');
    await press('a', 'b', '\x01');
    await mark('caret before the draft', { ...DRAFT, text: 'ab', completing: false });
    await press('\x05');
    await erase(2);
    await press('!');
    await mark('shell mode', { state: 'idle', commandMode: true });
    await press('l', 's');
    await mark('shell command', { ...DRAFT, commandMode: true });
    await erase(2);
    await press(cli === 'gemini' || cli === 'opencode' ? 'esc' : '\x7f');
    await mark('shell mode left', { ...EMPTY, commandMode: false });
  },

  async completions({ press, mark, erase, shows }) {
    await press('/');
    await mark('commands', { ...DRAFT, completing: true });
    await erase(1);
    await press('a', ' ', '@', 'R');
    await shows('README');
    await mark('files', { ...DRAFT, completing: true, text: 'a @R' });
    await erase(4);
    await mark('completions closed', { ...EMPTY, completing: false });
  },

  async turn({ cli, hold, mark, press, paste, shows, finishes }) {
    const release = await hold('think it over');
    await mark('working', WORKING);
    await mark('still working', { ...WORKING, draft: false, throughout: true });
    await paste('and then this');
    await mark('working, with a draft', { ...WORKING, draft: true, throughout: true });
    // In Codex, Enter would cut the request off.
    await press(cli === 'codex' ? '\t' : 'enter');
    await mark('queued', { ...WORKING, draft: false });
    release({ text: 'Thought over.' });
    await shows('Hello from the scripted');
    await finishes('finished', 'Hello from the scripted model.', { asked: 'and then this' });
  },

  async interrupt({ cli, hold, mark, press, settle, erase }) {
    await hold('never mind this');
    await mark('to be interrupted', WORKING);
    await press(...(cli === 'opencode' ? ['esc', 'esc'] : ['esc']));
    await settle();
    await mark('interrupted', { state: 'idle' });
    // The prompt may have come back as a draft.
    await erase(20);
    await mark('after the interrupt', EMPTY);
  },

  async approve({ cli, ask, shows, mark, press, finishes }) {
    const command = 'touch built.txt';
    const expected = { state: 'blocked', kind: 'permission', command };
    await ask('run the build', [{ shell: command }, { text: 'It is built.' }]);
    await shows(...PERMISSION);
    await mark('shell prompt', { ...expected, selected: 0 });
    await press(cli === 'opencode' ? 'right' : 'down');
    await mark('shell prompt, moved', { ...expected, selected: 1, throughout: true });
    if (cli === 'opencode') {
      await press('enter');
      await mark('second step', { state: 'blocked', kind: 'permission', selected: 0 });
      await press('right');
      await mark('second step, moved', { state: 'blocked', kind: 'permission', selected: 1 });
      await press('enter');
      await mark('first step again', { ...expected, selected: 0 });
    }
    await press(cli === 'opencode' ? 'enter' : '1');
    await finishes('approved', 'It is built.', { asked: 'run the build', tool: cli !== 'codex' });
  },

  async deny({ ask, shows, mark, press, settle }) {
    const names = Array.from({ length: 40 }, (_, index) => `a-file-with-a-long-name-${index}.txt`);
    await ask('run the long one', [{ shell: `touch ${names.join(' ')}` }, { text: 'Not run.' }]);
    await shows(...PERMISSION);
    await mark('long command', { state: 'blocked' });
    await press('esc');
    await settle();
    await mark('denied', EMPTY);
  },

  async edit({ cli, workspace, ask, shows, mark, press, finishes }) {
    const edit = { file: path.join(workspace, 'README.md'), from: 'A small project.', to: 'A tiny project.' };
    await ask('edit the readme', [{ edit }, { text: 'It is edited.' }]);
    await shows(...PERMISSION);
    await mark('edit prompt', { state: 'blocked', kind: 'permission', selected: 0 });
    await press(cli === 'opencode' ? 'enter' : '1');
    await finishes('edited', 'It is edited.');
  },

  async mcp({ cli, ask, shows, mark, press, finishes }) {
    if (cli !== 'claude' && cli !== 'codex') return;
    await ask('ping the server', [{ mcp: 'ping' }, { text: 'It has answered.' }]);
    await shows(...PERMISSION, 'Always allow');
    const kinds = ['once', 'always', ...(cli === 'codex' ? ['always'] : []), 'deny'];
    await mark('tool prompt', { state: 'blocked', kind: 'permission', selected: 0, kinds });
    await press('1');
    await finishes('tool approved', 'It has answered.');
  },

  async behindDraft({ cli, hold, paste, shows, mark, press, erase, settle }) {
    const release = await hold('run it later', { text: 'Never run.' });
    await paste('hm');
    release({ shell: 'touch later.txt' });
    await shows(...PERMISSION);
    await mark('prompt behind a draft', { state: 'blocked', kind: 'permission', answerable: cli !== 'claude' });
    if (cli === 'claude') await erase(2);
    await settle();
    await press('esc');
    await settle();
    await mark('denied behind a draft', { state: 'idle' });
    await erase(2);
  },

  async question({ cli, ask, shows, mark, press, finishes }) {
    // Codex asks in plan mode alone.
    if (cli === 'codex') await press('\x1b[Z');
    const question = 'Which colour should the button on the first page be?';
    await ask('ask me', [cli === 'claude' ? { ask: question } : { shell: 'true', question }, { text: 'Blue it is.' }]);
    await shows('Warm');
    const expected = { state: 'blocked', kind: 'question', labels: ['Red', 'Blue'] };
    await mark('question', { ...expected, selected: 0 });
    await press('down');
    await mark('question, moved', { ...expected, selected: 1, throughout: true });
    await press('2');
    await finishes('answered', 'Blue it is.');
    if (cli === 'codex') await press('\x1b[Z');
  },

  async decoy({ ask, shows, mark, settle, press, erase }) {
    await ask('quote them', { text: DECOY });
    await shows('that is all');
    await settle();
    await mark('decoy', EMPTY);
    await press('x');
    await mark('decoy and draft', { ...DRAFT, throughout: true });
    await erase(1);
  },

  async unfocused({ press, mark, erase }) {
    await press('\x1b[O');
    await mark('unfocused', EMPTY);
    await press('\x1b[I', 'a', 'b', '\x1b[O');
    await mark('unfocused draft', { ...DRAFT, text: 'ab' });
    await press('\x1b[I');
    await erase(2);
  },

  async scrolled({ hold, press, mark, finishes }) {
    const release = await hold('work out of sight');
    await mark('to be scrolled', WORKING);
    await press(...Array(4).fill('\x1b[<64;10;5M'));
    await mark('scrolled back', { ...WORKING, throughout: true });
    await press(...Array(6).fill('\x1b[<65;10;5M'));
    release({ text: 'In sight again.' });
    await finishes('scrolled down', 'In sight again.');
  },

  async error({ ask, shows, mark, settle, finishes }) {
    await ask('bad request', { status: 400 });
    await shows('not valid');
    await settle();
    await mark('error', { state: 'error', draft: false });
    await ask('try once more', { text: 'Better now.' });
    await finishes('newer turn below an error', 'Better now.');
  },

  async menu({ cli, paste, press, mark, settle }) {
    await paste(MENUS[cli]);
    await settle();
    await press('enter');
    await mark('menu', { state: 'unknown' });
    await press('esc');
    await mark('menu closed', EMPTY);
    await press({ claude: '\x0f', codex: '\x12', gemini: '\x12', opencode: '\x10' }[cli]);
    await mark('pager or search', { state: 'unknown' });
    await press(cli === 'claude' ? '\x0f' : 'esc');
    await mark('pager or search closed', EMPTY);
  },

  async limit({ ask, mark, settle }) {
    const usageLimit = new Date(Math.ceil(Date.now() / HOUR + 2) * HOUR);
    await ask('use it all up', { usageLimit });
    await settle();
    await settle();
    await mark('usage limit', { state: 'error', resetsAt: usageLimit });
  },
};

/** In place of `start`, for a CLI that has never been set up. */
export async function firstRun({ shows, settle, mark }) {
  await shows('1.', 'Ask anything');
  await settle();
  await mark('first run', { state: 'blocked', kind: 'startup' });
}
