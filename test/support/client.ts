import { once } from 'node:events';
import net from 'node:net';
import readline from 'node:readline';

/** A plain client of the agents' socket, sharing no code with the product. */
export async function connect(address, options = {}) {
  const socket = net.connect({ path: address, ...options });
  socket.on('error', () => {});
  const closed = new Promise((resolve) => socket.once('close', resolve));
  await once(socket, 'connect');

  const pending = new Map();
  const unclaimed = [];
  const readers = [];
  const lines = readline.createInterface({ input: socket }).on('error', () => {});
  lines.on('line', (line) => {
    const reply = JSON.parse(line);
    const claim = pending.get(reply.id) ?? readers.shift();
    pending.delete(reply.id);
    if (claim) claim(reply);
    else unclaimed.push(reply);
  });

  let nextId = 1;
  const request = (method, params = undefined) => {
    const id = nextId++;
    socket.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    return new Promise((resolve, reject) => {
      pending.set(id, resolve);
      closed.then(() => reject(new Error(`The connection closed during ${method}`)));
    });
  };
  return {
    socket,
    closed,
    request,
    /** The next reply that no `request` is waiting for. */
    next: () =>
      unclaimed.length ? Promise.resolve(unclaimed.shift()) : new Promise((resolve) => readers.push(resolve)),
    async call(method, params = undefined) {
      const { result, error } = await request(method, params);
      if (error) throw new Error(`${method} was refused: ${error.data.reason}: ${error.message}`);
      return result;
    },
    /** The refusal's reason, or "allowed". */
    async reason(method, params = undefined) {
      return (await request(method, params)).error?.data.reason ?? 'allowed';
    },
  };
}

export async function connectAs(address, token) {
  const client = await connect(address);
  await client.call('auth', { token });
  return client;
}
