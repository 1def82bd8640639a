import { runWithAgents } from './agents.mjs';
import { runInExtensionHosts } from './extension.mjs';
import { isolated, sealed } from './isolation.mjs';
import { runLint } from './lint.mjs';
import { runMocha } from './mocha.mjs';

/**
 * The parts of `npm test`, in the order that they run. A part's tests are the `*.test.ts` files beneath its `folder`.
 * `wrap` puts mocha in namespaces.
 * `minutes` limits the part and `testSeconds` one test. Both are there to end a hang, not to judge speed.
 */
export const PARTS = [
  { name: 'lint', run: runLint, needs: [], minutes: 5 },
  { name: 'harness', folder: 'scripts/testing', run: runMocha, needs: [], minutes: 3, testSeconds: 60 },
  { name: 'unit', folder: 'test/unit', run: runMocha, needs: ['shells'], minutes: 5, testSeconds: 30 },
  {
    name: 'host',
    folder: 'test/host',
    run: runMocha,
    needs: ['shells', 'namespaces', 'build'],
    // Its tests run POSIX programs.
    notOn: 'win32',
    minutes: 8,
    testSeconds: 60,
  },
  {
    name: 'agents',
    folder: 'test/agents',
    run: runWithAgents,
    needs: ['shells', 'namespaces', 'agentClis', 'codeServer', 'build', 'vsix'],
    wrap: sealed,
    minutes: 15,
    testSeconds: 120,
  },
  { name: 'package', folder: 'test/package', run: runMocha, needs: ['build', 'vsix'], minutes: 8, testSeconds: 300 },
  {
    name: 'extension',
    folder: 'test/extension',
    run: runInExtensionHosts,
    needs: ['shells', 'namespaces', 'build'],
    // Its tests run POSIX programs.
    notOn: 'win32',
    minutes: 8,
    testSeconds: 60,
  },
  {
    name: 'browser',
    folder: 'test/browser',
    run: runMocha,
    needs: ['shells', 'namespaces', 'codeServer', 'build', 'vsix'],
    wrap: isolated,
    // code-server has no Windows build.
    notOn: 'win32',
    minutes: 10,
    testSeconds: 150,
  },
];
