import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { createSandbox } from '../../test/support/sandbox';
import { ROOT } from '../lib/project.mjs';

/** A file under `src/`, what it holds, and the rules that it breaks. */
const TREE = [
  ['protocol/base.ts', 'export type T = 1;', []],
  ['marks/down.ts', "import '../protocol/base';", []],
  ['policy/sideways.ts', "import '../marks/down';", []],
  ['tools/tool.ts', 'export type T = 1;', []],
  ['host.ts', "import './tools/tool';", []],
  ['ui/view.ts', "import 'vscode'; import '../host';", []],
  ['extension.ts', "import 'vscode'; import './ui/view'; import './host';", []],
  ['keeper/low.ts', "import '../protocol/base';", []],
  ['store/up.ts', "import '../secrets/vault';", ['floor-1-looks-up']],
  ['secrets/vault.ts', '', []],
  ['team/upForAType.ts', "import type { T } from '../tools/tool';", ['floor-4-looks-up']],
  ['keeper/high.ts', "import '../marks/down';", ['keeper-above-floor-1']],
  ['server/editor.ts', "import type { Uri } from 'vscode';", ['vscode-outside-ui']],
  ['standin.ts', "import './ui/view';", ['vscode-outside-ui']],
  ['cli/itself.ts', "import './other';", ['file-cycle']],
  ['cli/other.ts', "import './itself';", []],
  ['agents/a.ts', "import '../terminals/b';", ['folder-cycle']],
  ['agents/b.ts', '', []],
  ['terminals/a.ts', "import '../agents/b';", ['folder-cycle']],
  ['terminals/b.ts', '', []],
  ['attic/stray.ts', '', ['no-floor']],
  ['skills/cheat.ts', "import '../../test/helper';", ['outside-src']],
  ['../test/helper.ts', '', []],
];

describe('the floor check', () => {
  const sandbox = createSandbox();
  after(() => sandbox.dispose());

  it('finds each kind of forbidden import, and no other', () => {
    for (const [name, code] of TREE) {
      const file = path.join(sandbox.workspace, 'src', name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, code);
    }
    const cruiser = path.join(ROOT, 'node_modules/dependency-cruiser/bin/dependency-cruise.mjs');
    const args = [cruiser, `--config=${path.join(ROOT, '.dependency-cruiser.cjs')}`, '--output-type=json', 'src'];
    const { summary } = JSON.parse(execFileSync(process.execPath, args, { cwd: sandbox.workspace, encoding: 'utf8' }));

    const where = (name, rule) => (rule === 'folder-cycle' ? path.posix.dirname(name) : name);
    assert.deepEqual(
      summary.violations.map(({ from, rule }) => `${rule.severity} ${rule.name} ${from}`).sort(),
      TREE.flatMap(([name, , rules]) => rules.map((rule) => `error ${rule} src/${where(name, rule)}`)).sort(),
    );
  });
});
