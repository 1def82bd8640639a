import assert from 'node:assert/strict';
import fs from 'node:fs';
import { PAGE, toolReference } from '../../scripts/tool-reference';

describe('docs/tools.md', () => {
  it('is what the tools, refusals and limits generate (npx tsx scripts/tool-reference.ts)', async () => {
    assert.equal(fs.readFileSync(PAGE, 'utf8').replaceAll('\r\n', '\n'), await toolReference());
  });
});
