import fs from 'node:fs';
import path from 'node:path';
import { refreshShims } from '../../src/agents/launching';
import { useRigs } from '../support/rig';
import { createSandbox } from '../support/sandbox';

const FAKE = `#!${process.execPath}
const { argv, env, ppid } = process;
if (argv[2] === '--version') console.log('9.8.7 (fake)');
else require('fs').writeFileSync(env.HOME + '/started.json', JSON.stringify({ args: argv.slice(2), env, ppid }));
process.exit(Number(env.FAKE_EXIT ?? 0));
`;

/** Rigs whose PATH has no agent CLI but stand-ins, which note how they were started. */
export function useShimRigs() {
  const newRig = useRigs();
  const sandboxes = [];
  afterEach(() => sandboxes.splice(0).forEach((sandbox) => sandbox.dispose()));
  return async (clis, options = {}) => {
    sandboxes.push(createSandbox());
    const folder = sandboxes.at(-1).workspace;
    for (const cli of clis) fs.writeFileSync(path.join(folder, cli), FAKE, { mode: 0o700 });
    for (const tool of ['bash', 'cat', 'env']) {
      fs.symlinkSync(
        ['/bin', '/usr/bin'].map((bin) => path.join(bin, tool)).find(fs.existsSync),
        path.join(folder, tool),
      );
    }
    const rig = await newRig({ ...options, env: { PATH: folder } });
    refreshShims(rig.runtime.shimDir, { PATH: folder });
    const record = path.join(rig.sandbox.home, 'started.json');
    let count = 0;
    return Object.assign(rig, {
      folder,
      /** Types a line as the person, and returns its exit code once it has ended. */
      async enter(terminal, line) {
        fs.rmSync(record, { force: true });
        const done = `done-${++count}`;
        await rig.type(terminal, `${line}; echo "${done}=$?."\r`);
        await rig.shows(terminal, `${done}=\\d+\\.`);
        return Number(new RegExp(`${done}=(\\d+)`).exec(await rig.text(terminal))[1]);
      },
      text: async ({ id }) => (await rig.host.terminals.link.call('read', { id })).text,
      started: () => JSON.parse(fs.readFileSync(record, 'utf8')),
    });
  };
}
