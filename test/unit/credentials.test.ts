import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Credentials } from '../../src/secrets/credentials';

function fromFixture() {
  const stored = new Map(Object.entries(JSON.parse(fs.readFileSync('test/fixtures/v1/secret-storage.json', 'utf8'))));
  const credentials = new Credentials({
    get: async (key) => stored.get(key),
    store: async (key, value) => void stored.set(key, value),
    delete: async (key) => void stored.delete(key),
  });
  return { stored, credentials };
}

describe('credentials', () => {
  it('open the version 1 fixture, and are added to and removed from it', async () => {
    const { stored, credentials } = fromFixture();
    await credentials.add('another', 'another-value');
    assert.deepEqual(await credentials.names(), ['another', 'dummy']);
    assert.deepEqual(await credentials.resolve({ A: 'secret:another', B: 'secret:dummy' }), {
      A: 'another-value',
      B: 'dummy-value',
    });
    await credentials.remove('dummy');
    assert.deepEqual(await credentials.names(), ['another']);
    assert.doesNotMatch([...stored.values()].join(), /dummy/);
  });

  it('refuse what could not be masked or would replace a token, and repeat no value', async () => {
    const { stored, credentials } = fromFixture();
    await assert.rejects(credentials.add('short', 'abc'), /6 characters or more/);
    await assert.rejects(credentials.resolve({ TERMWARD_TOKEN: 'secret:dummy' }), /reserved/);
    stored.set('credential:dummy', '{"value":"dummy-value');
    await assert.rejects(
      credentials.resolve({ A: 'secret:dummy' }),
      ({ message }) => /damaged/.test(message) && !/dummy-value/.test(message),
    );
  });
});
