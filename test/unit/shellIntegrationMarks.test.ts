import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { useShell } from '../support/markedShell';

const POSIX = {
  codes: { '(exit 3)': 3, 'true | false': 1, 'false | true': 0, nosuchcommand: 127, 'f() { :; }': 0 },
  syntaxError: 'fi',
  script: 'echo a\nfor i in 1 2; do\necho $i\ndone\n(exit 4)',
  status: ['echo $?', '3\n'],
  continues: true,
};

const SHELLS = {
  bash: POSIX,
  zsh: POSIX,
  fish: {
    codes: { 'true | false': 1, 'false | true': 0, nosuchcommand: 127, 'set x 1': 0, 'function f; end': 0 },
    syntaxError: 'end',
    script: 'echo a\nfor i in 1 2\necho $i\nend\nsh -c "exit 4"',
    status: ['echo $status', '3\n'],
  },
  pwsh: {
    codes: {
      'Get-Item missing': 1,
      'Get-Item missing -ErrorAction Ignore': 1,
      'sh -c "exit 4"; Get-Item missing': 1,
      'Get-Item missing; sh -c "exit 4"': 4,
      'throw "no"': 1,
      '1 + 1': 0,
      'function f {}': 0,
    },
    syntaxError: ')',
    status: ['"$? $LASTEXITCODE"', 'False 3\n'],
  },
};

for (const [name, { codes, syntaxError, script, status, continues }] of Object.entries(SHELLS)) {
  describe(`marks of ${name}`, function () {
    this.timeout(60_000);
    const context = useShell(name, { shared: true });
    let shell;

    before(async () => {
      shell = await context.start();
    });

    it('reports the folder and then the first prompt, with bracketed paste on where there is one', () => {
      assert.deepEqual(
        shell.marks.slice(0, 2).map((mark) => mark.text),
        [`cwd;${context.sandbox.workspace}`, 'ready'],
      );
      assert.equal(shell.marks[1].paste, name !== 'pwsh');
    });

    it('frames the output and nothing else', async () => {
      const { marks, output } = await shell.run('echo hello');
      assert.match(marks.join(' '), /^(ready )*start end;0 cwd;\S+( ready)+$/);
      assert.equal(output, 'hello\n');
    });

    it('leaves the partial-line marker out of the output', async () => {
      // PowerShell ends the line itself.
      assert.equal((await shell.run('printf part')).output, name === 'pwsh' ? 'part\n' : 'part');
    });

    it('tells the viewer the command, its code and the folder', async () => {
      const { viewer } = await shell.run(`echo 'é;\\x41'`);
      const sent = viewer.map((body) => body.replace(/\\x../g, (code) => code.toLowerCase()));
      assert.deepEqual(sent.slice(sent.findIndex((body) => body.startsWith('E'))).slice(0, 6), [
        `E;echo 'é\\x3b\\x5cx41';${shell.nonce}`,
        ...['C', 'D;0', `P;Cwd=${context.sandbox.workspace}`, 'A', 'B'],
      ]);
    });

    for (const [command, code] of Object.entries({ ...codes, 'sh -c "exit 7"': 7 })) {
      it(`gives ${code} for ${command}, whatever came before`, async () => {
        assert.deepEqual((await shell.run('sh -c "exit 7"')).edges, ['start', 'end;7']);
        assert.deepEqual((await shell.run(command)).edges, ['start', `end;${code}`]);
      });
    }

    it('keeps the status for the next command', async () => {
      await shell.run('sh -c "exit 3"');
      assert.equal((await shell.run(status[0])).output, status[1]);
    });

    it('fails a syntax error each time, and takes the next command', async () => {
      await shell.run('echo fine');
      for (let i = 0; i < 2; i++) assert.match((await shell.run(syntaxError)).edges.at(-1), /^end;[1-9]/);
      assert.equal((await shell.run('echo next')).output, 'next\n');
    });

    it('gives no code for an empty line or for Ctrl-C at the prompt', async () => {
      await shell.run('sh -c "exit 2"');
      assert.deepEqual((await shell.type('\r')).edges, ['end']);
      await shell.type('zzz', /^/);
      await shell.waitFor(() => shell.line.endsWith('zzz'), 'the draft');
      const cancelled = shell.type('\x03');
      // fish loses a Ctrl-C that comes while it is still drawing, and ignores one on an empty line.
      const again = name === 'fish' ? setInterval(() => shell.type('\x03', /^/), 500) : undefined;
      assert.deepEqual((await cancelled.finally(() => clearInterval(again))).edges, ['end']);
    });

    it('fails a command that Ctrl-C stopped', async () => {
      await shell.run(`sh -c 'echo wait""ing; exec cat'`, /start/);
      await shell.waitFor(() => shell.raw.includes('waiting'), 'the program');
      assert.match((await shell.type('\x03')).edges.join(), /^end;[1-9]\d*$/);
    });

    if (script) {
      it("ends a pasted script with its last command's code", async () => {
        const { edges, output } = await shell.run(`\n${script}`);
        assert.equal(output, 'a\n1\n2\n');
        assert.equal(edges.at(-1), 'end;4');
        // Before 5.1 bash goes through its prompt hooks between the commands.
        if (!context.oldBash()) assert.deepEqual(edges, ['start', 'end;4']);
      });
    }

    if (continues) {
      it('says when a line is incomplete', async () => {
        assert.deepEqual((await shell.run('echo "a', /incomplete/)).edges, []);
        const { edges, output } = await shell.type('b"\r');
        assert.deepEqual({ edges, output }, { edges: ['start', 'end;0'], output: 'a\nb\n' });
      });

      it('fails a line that history expansion drops', async () => {
        await shell.run('true');
        assert.deepEqual((await shell.run('echo "a!missing"')).edges, ['end;1']);
        const { edges, output } = await shell.run('echo a\necho b');
        assert.deepEqual([edges[0], edges.at(-1), output], ['start', 'end;0', 'a\nb\n']);
      });

      it('keeps $_', async () => {
        await shell.run('true last');
        assert.equal((await shell.run('echo $_')).output, 'last\n');
      });
    }

    it('hands children neither the nonce nor its own variables', async () => {
      const { output } = await shell.run('env');
      assert.match(output, /^HOME=/m);
      assert.doesNotMatch(output, new RegExp(`${shell.nonce}|termward_|des scripts|XDG_DATA_DIRS`, 'i'));
    });

    it('encodes any folder name', async () => {
      const folder = path.join(context.sandbox.workspace, 'odd é;%41 日本\x07\nz');
      fs.mkdirSync(folder);
      const { marks, viewer } = await shell.run('cd odd*');
      const cwd = marks.find((mark) => mark.startsWith('cwd;')).slice(4);
      assert.match(cwd, /^[\w/.~%-]+$/);
      assert.equal(decodeURIComponent(cwd), folder);
      assert.match(viewer.join(), /odd é\\x3b%41 日本(\\x07)?\\x0az/i);
    });
  });
}
