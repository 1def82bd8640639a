import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { useShell } from '../support/markedShell';

const posixNote = (name) => `export SEEN="$SEEN ${name}$TERMWARD_NONCE"; PATH=/usr/bin:/bin`;

const SHELLS = {
  bash: {
    files: ['.bash_profile', '.profile', '.bashrc'],
    note: posixNote,
    loads: {
      '': '.bashrc',
      '-l': '.bash_profile',
      '--noprofile -i': '.bashrc',
      '--norc -l': '.bash_profile',
      '--norc': '',
      '--noprofile --login': '',
    },
    rc: '.bashrc',
    prompt: `alias hi='echo hello'; set -u; PS1='[$?]> '`,
    newPrompt: `PS1="(env) $PS1"`,
  },
  zsh: {
    files: ['.zshenv', '.zprofile', '.zshrc', '.zlogin'],
    note: posixNote,
    loads: { '': '.zshenv .zshrc', '-l': '.zshenv .zprofile .zshrc .zlogin', '-f': '' },
    rc: '.zshrc',
    prompt: `alias hi='echo hello'; set -u; theme() { PS1="[$?]> " }; precmd_functions=(theme)`,
    newPrompt: `env_theme() { PS1="(env) $PS1" }; precmd_functions+=(env_theme)`,
  },
  fish: {
    files: ['.config/fish/config.fish'],
    note: (name) => `set -gx SEEN "$SEEN ${name}$TERMWARD_NONCE"; set PATH /usr/bin /bin`,
    loads: { '': 'config.fish', '-l': 'config.fish', '--no-config': '' },
    rc: '.config/fish/config.fish',
    prompt: `alias hi 'echo hello'; function fish_prompt; echo "[$status]> "; end`,
    newPrompt: `functions -c fish_prompt old; function fish_prompt; printf '(env) %s' (old); end`,
  },
  pwsh: {
    files: ['.config/powershell/profile.ps1', '.config/powershell/Microsoft.PowerShell_profile.ps1'],
    note: (name) => `$env:SEEN += " ${name}$env:TERMWARD_NONCE"; $env:PATH = '/usr/bin:/bin'`,
    loads: {
      '': 'profile.ps1 Microsoft.PowerShell_profile.ps1',
      '-Login': 'profile.ps1 Microsoft.PowerShell_profile.ps1',
      '-NoProfile': '',
    },
    rc: '.config/powershell/profile.ps1',
    prompt: `function hi { 'hello' }; Set-StrictMode -Version Latest; function prompt { "[$([int](-not $?))]> " }`,
    newPrompt: `Copy-Item Function:prompt Function:old; function prompt { '(env) ' + (old) }`,
  },
};

for (const [name, { files, note, loads, rc, prompt, newPrompt }] of Object.entries(SHELLS)) {
  describe(`start-up of ${name}`, function () {
    this.timeout(60_000);
    const { start } = useShell(name);

    for (const [flags, expected] of Object.entries(loads)) {
      it(`with ${flags || 'no flags'} loads ${expected || 'nothing'}, and then puts termward on PATH`, async () => {
        const shell = await start({
          args: flags.split(' ').filter(Boolean),
          files: Object.fromEntries(files.map((file) => [file, note(path.basename(file))])),
          env: { TERMWARD_BIN: '/my bin' },
        });
        const { output } = await shell.run(`sh -c 'echo $SEEN; echo "\${PATH%%:*}"'`);
        assert.equal(output, `${expected}\n/my bin\n`);
      });
    }

    it("keeps the person's aliases, strict mode and prompt, also once a command changes it", async () => {
      const shell = await start({ files: { [rc]: prompt } });
      assert.equal((await shell.run('hi')).output, 'hello\n');
      assert.deepEqual((await shell.run('false')).edges, ['start', 'end;1']);
      assert.equal(shell.line, '[1]> ');
      await shell.run(newPrompt);
      const { edges, output, viewer } = await shell.run('hi');
      assert.deepEqual({ edges, output }, { edges: ['start', 'end;0'], output: 'hello\n' });
      assert.deepEqual(viewer.slice(-2), ['A', 'B']);
      assert.equal(shell.line, '(env) [0]> ');
    });
  });
}

describe('start-up of bash, in particular', function () {
  this.timeout(60_000);
  const context = useShell('bash');
  const withRc = (text) => context.start({ files: { '.bashrc': text } });
  const inHome = (name) => fs.readFileSync(path.join(context.sandbox.home, name), 'utf8');

  it('is a true login shell, out of POSIX mode, with its usual history file and logout script', async () => {
    const shell = await context.start({
      args: ['-l'],
      files: { '.bash_logout': 'echo bye > ~/left' },
      env: { ENV: '/mine' },
    });
    const command = 'shopt -q login_shell && ! shopt -qo posix && printenv ENV';
    assert.equal((await shell.run(command)).output, '/mine\n');
    await shell.exit('logout');
    assert.equal(inHome('left'), 'bye\n');
    assert.ok(inHome('.bash_history').includes(command));
  });

  it('plays a login shell where bash would not read ENV', async () => {
    const shell = await context.start({
      args: ['-l'],
      files: { '.profile': 'SEEN=profile', '.bashrc': 'SEEN=rc' },
      platform: 'win32',
    });
    assert.equal((await shell.run('echo $SEEN')).output, 'profile\n');
  });

  for (const [form, value] of [
    ['a string', `'theme;'`],
    ['a string that ends in a comment', `'theme # mine'`],
    ['an array', `(theme 'PS1+=" "')`],
  ]) {
    it(`runs a PROMPT_COMMAND that is ${form}, with $? and $_, after the output has ended`, async function () {
      if (form === 'an array' && context.oldBash()) this.skip();
      const shell = await withRc(`theme() { PS1="[$? $_]>"; echo banner; }; PROMPT_COMMAND=${value}`);
      const { edges, output } = await shell.run('false word');
      assert.deepEqual({ edges, output }, { edges: ['start', 'end;1'], output: '' });
      assert.equal(shell.line, form === 'an array' ? '[1 word]> ' : '[1 word]>');
    });
  }

  it('survives commands that change PROMPT_COMMAND', async function () {
    if (context.oldBash()) this.skip();
    const shell = await withRc('');
    for (const change of ['"echo a;$PROMPT_COMMAND"', '"$PROMPT_COMMAND;echo b"', '"echo c"']) {
      assert.deepEqual((await shell.run(`PROMPT_COMMAND=${change}; (exit 5)`)).edges, ['start', 'end;5']);
      const { output, raw } = await shell.run('echo out');
      assert.equal(output, 'out\n');
      assert.doesNotMatch(raw, /syntax error/);
    }
  });

  it('shows DEBUG and ERR traps only the commands of the person', async () => {
    const shell = await withRc(`trap 'seen+="$BASH_COMMAND,"' DEBUG; trap 'errors+=x' ERR`);
    await shell.run('seen= errors=');
    await shell.run('false');
    assert.match((await shell.run('echo "$errors $seen"')).output, /^x (false,)+echo "\$errors \$seen",\n$/);
  });

  it('lets a hook that installs its DEBUG trap at the first prompt see the first command', async () => {
    const shell = await withRc(`
      __bp_interactive_mode() { armed=1; }
      on_debug() { [[ $armed ]] && armed= && ran=$BASH_COMMAND; }
      PROMPT_COMMAND='trap on_debug DEBUG; PROMPT_COMMAND=\${PROMPT_COMMAND/trap on_debug DEBUG/:}; __bp_interactive_mode'`);
    assert.equal((await shell.run('echo $ran')).output, 'echo $ran\n');
  });

  it('stays out of a trace', async () => {
    const shell = await withRc('');
    await shell.run('set -x');
    const { output, raw } = await shell.run('true');
    assert.equal(output, '+ true\n');
    assert.doesNotMatch(raw, /__termward/);
  });

  it('does not integrate a nested shell, even with everything exported', async () => {
    const shell = await withRc(`set -a; export PS1='$ ' PS2 PROMPT_COMMAND=true`);
    assert.ok(!(await shell.run('env')).output.includes(shell.nonce));
    const { marks, raw } = await shell.run(`echo 'exit 6' | bash --norc -i`);
    assert.deepEqual(marks.filter((mark) => mark !== 'ready').slice(0, 2), ['start', 'end;6']);
    assert.doesNotMatch(raw, /not found|7770;;/);
  });

  // Without promptvars the script takes the path that it takes before 4.4.
  it("falls back on a DEBUG trap, beside the person's own", async () => {
    const shell = await withRc(`shopt -u promptvars; note() { ran=$BASH_COMMAND; }; trap 'note "$_"' DEBUG`);
    const { edges, output } = await shell.run('echo $ran; false word');
    assert.deepEqual({ edges, output }, { edges: ['start', 'end;1'], output: 'echo $ran\n' });
    assert.equal((await shell.run('echo $? $_')).output, '1 word\n');
    assert.deepEqual((await shell.run('(exit 3)')).edges, ['end;3']);
    assert.deepEqual((await shell.type('\r')).edges, ['end']);
  });
});

describe('start-up of zsh, in particular', function () {
  this.timeout(60_000);
  const context = useShell('zsh');

  it('follows a ZDOTDIR from the environment, and keeps history there', async () => {
    const ZDOTDIR = path.join(context.sandbox.home, 'z');
    const shell = await context.start({ files: { 'z/.zshrc': 'HISTFILE=$ZDOTDIR/past SAVEHIST=9' }, env: { ZDOTDIR } });
    assert.equal((await shell.run('printenv ZDOTDIR')).output, `${ZDOTDIR}\n`);
    await shell.exit();
    assert.match(fs.readFileSync(path.join(ZDOTDIR, 'past'), 'utf8'), /printenv ZDOTDIR/);
  });

  it('follows a ZDOTDIR that .zshenv sets', async () => {
    const shell = await context.start({ files: { '.zshenv': 'ZDOTDIR=~/z', 'z/.zshrc': 'SEEN=yes' } });
    assert.equal((await shell.run('echo $SEEN')).output, 'yes\n');
  });

  for (const setting of [
    'unsetopt prompt_sp',
    'unsetopt prompt_percent',
    'unsetopt zle',
    'export PROMPT_EOL_MARK= PS1 PS2',
    'setopt ksh_arrays sh_word_split prompt_subst warn_create_global',
    'bindkey -v; zle-line-init() { zle reset-prompt }; zle -N zle-line-init',
  ]) {
    it(`marks each command once after ${setting}`, async () => {
      const shell = await context.start({ files: { '.zshrc': setting } });
      assert.deepEqual((await shell.run(`${setting}; (exit 3)`)).edges, ['start', 'end;3']);
      const { edges, output } = await shell.run('env');
      assert.deepEqual(edges, ['start', 'end;0']);
      assert.ok(!output.includes(shell.nonce));
      assert.deepEqual((await shell.type('\r')).edges, ['end']);
    });
  }

  it('prints no mark with the variable that carries one', async () => {
    const shell = await context.start();
    assert.deepEqual((await shell.run('print -r $PROMPT_EOL_MARK $PS1 $PS2')).edges, ['start', 'end;0']);
  });
});

describe('start-up of fish, in particular', function () {
  this.timeout(60_000);
  const { start } = useShell('fish');

  it('puts XDG_DATA_DIRS back', async () => {
    const shell = await start({ env: { XDG_DATA_DIRS: '/a b:/c' } });
    assert.equal((await shell.run('printenv XDG_DATA_DIRS')).output, '/a b:/c\n');
  });

  it('clears a refused line in vi mode too', async () => {
    const shell = await start({ files: { '.config/fish/config.fish': 'fish_vi_key_bindings' } });
    assert.deepEqual((await shell.run('true\nend')).edges, ['end;127']);
    assert.equal((await shell.run('echo next')).output, 'next\n');
  });
});
