import assert from 'node:assert/strict';
import { withShellIntegration } from '../../src/terminals/shellIntegration';

describe('withShellIntegration', () => {
  const integrate = (argv, options = {}) =>
    withShellIntegration(
      { argv, env: Object.freeze({ KEPT: 'yes' }) },
      { scriptsDir: '/scripts', nonce: 'abc123', platform: 'linux', ...options },
    );

  for (const argv of [
    [],
    ['sh'],
    ['constructor'],
    ['vim', '-i'],
    ['bash', '-c', 'true'],
    ['bash', '-lc', 'true'],
    ['bash', 'script.sh'],
    ['bash', 'toString'],
    ['bash', '--rcfile', 'mine'],
    ['bash', '--posix'],
    ['bash', '-f'],
    ['zsh', '-ic', 'true'],
    ['fish', '-C', 'true'],
    ['pwsh', '-File', 'a.ps1'],
    ['pwsh', '-NonInteractive'],
    ['C:\\Windows\\System32\\bash.exe'],
  ]) {
    it(`leaves ${JSON.stringify(argv)} alone`, () => {
      assert.deepEqual(integrate(argv), { argv, env: { KEPT: 'yes' }, integrated: false });
    });
  }

  for (const argv of [
    ['/bin/bash', '-il'],
    ['C:\\Program Files\\Git\\bin\\bash.exe', '--login', '-i'],
    ['zsh', '-fl'],
    ['/opt/homebrew/bin/fish', '--login'],
    ['pwsh', '-nologo', '-NoProfile'],
    ['C:\\Windows\\System32\\WindowsPowerShell\\v1.0\\PowerShell.EXE'],
  ]) {
    it(`integrates ${JSON.stringify(argv)}, with the nonce out of sight of \`ps\``, () => {
      const launch = integrate(argv);
      assert.equal(launch.integrated, true);
      assert.equal(launch.argv[0], argv[0]);
      assert.equal(launch.env.KEPT, 'yes');
      assert.equal(launch.env.TERMWARD_NONCE, 'abc123');
      assert.doesNotMatch(launch.argv.join(' '), /abc123/);
    });
  }

  it("starts a true login shell, unless the bash is Apple's", () => {
    assert.equal(integrate(['/opt/homebrew/bin/bash', '-l'], { platform: 'darwin' }).argv[1], '--posix');
    assert.equal(integrate(['/bin/bash', '-l'], { platform: 'darwin' }).argv[1], '--init-file');
  });

  it('refuses a nonce that a prompt would expand', () => {
    for (const nonce of ['', 'a;b', '$(x)', '%?']) assert.throws(() => integrate(['bash'], { nonce }), /nonce/);
  });
});
