import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { ASKS, CLIS, READY, useAgentRigs } from '../support/agents';

describe('the scripted model', () => {
  const start = useAgentRigs();

  for (const cli of CLIS) {
    it(`answers ${cli}, and brings it to a permission prompt`, async () => {
      const rig = await start();
      rig.model.on('capital', [{ text: 'It is Lisbon.' }]);
      rig.model.on('build', [{ shell: 'touch built.txt' }]);
      const terminal = await rig.open({ command: [cli] });
      async function submit(text) {
        await rig.type(terminal, `\x1b[200~${text}\x1b[201~`);
        await rig.shows(terminal, text);
        // Gemini takes an Enter on the heels of a paste for a newline, and shows no sign when that time is over.
        if (cli === 'gemini') await delay(200);
        await rig.type(terminal, '\r');
      }

      await rig.shows(terminal, READY[cli]);
      await submit('name the capital');
      await rig.shows(terminal, 'It is Lisbon');
      await submit('run the build');
      await rig.shows(terminal, ASKS[cli]);
      assert.deepEqual(rig.model.prompts, ['name the capital', 'run the build']);
    });
  }
});
