import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { quoteIfDroppedPath } from '../../src/ui/droppedPath';
import { createSandbox } from '../support/sandbox';

describe('a dropped path', () => {
  let sandbox;
  before(function () {
    if (process.platform === 'win32') this.skip();
    sandbox = createSandbox();
  });
  after(() => sandbox?.dispose());

  for (const shell of ['bash', 'zsh', 'fish', 'pwsh']) {
    it(`stays one word in ${shell}, whatever its name`, () => {
      const file = path.join(sandbox.workspace, `it's ‘a’ "b"; $(echo c) \\ *`);
      fs.writeFileSync(file, '');
      const output = execFileSync(shell, ['-c', `echo ${quoteIfDroppedPath(file, shell)}`], { env: sandbox.env });
      assert.equal(String(output), `${file}\n`);
    });
  }

  it('is not mistaken for other input', () => {
    for (const input of ['/', '/bin/ls -l\r', 'a b', `\x1b[200~${sandbox.workspace}\x1b[201~`, sandbox.workspace]) {
      assert.equal(quoteIfDroppedPath(input, 'bash'), input);
    }
  });
});
