import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { useWiringRigs } from './wiringRig';

const SECRET = 'secret-of-the-mock-editor';
const WEBSOCKET_GUID = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';

/** Notes the secret of whoever connects: Claude by WebSocket, and Gemini by MCP over HTTP. */
async function startEditor() {
  const secrets = [];
  const sockets = [];
  const server = http.createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    if (method === 'initialize') server.emit('joined', secrets.push(request.headers.authorization.split(' ')[1]));
    const serverInfo = { name: 'editor', version: '1' };
    const result = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo, tools: [] };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  });
  server.on('upgrade', ({ headers }, socket) => {
    sockets.push(socket.on('error', () => {}));
    const accept = createHash('sha1').update(headers['sec-websocket-key'] + WEBSOCKET_GUID);
    const fields = `Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Protocol: mcp\r\nSec-WebSocket-Accept: ${accept.digest('base64')}`;
    socket.write(`HTTP/1.1 101 Switching Protocols\r\n${fields}\r\n\r\n`);
    server.emit('joined', secrets.push(headers['x-claude-code-ide-authorization']));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  function stop() {
    for (const socket of sockets) socket.destroy();
    server.close().closeAllConnections();
  }
  return { server, secrets, port: server.address().port, stop };
}

/** What each CLI's own VS Code extension leaves on disk. Returns the variables that it gives terminals. */
const ANNOUNCE = {
  claude(rig, port) {
    const record = { pid: process.ppid, ideName: 'Visual Studio Code', transport: 'ws', authToken: SECRET };
    rig.write(`.claude/ide/${port}.lock`, { ...record, workspaceFolders: [rig.sandbox.workspace] });
    return [`CLAUDE_CODE_SSE_PORT=${port}`];
  },
  gemini(rig, port) {
    rig.write('.gemini/settings.json', { ide: { enabled: true, hasSeenNudge: true } });
    const folder = path.join(rig.sandbox.env.TMPDIR, `gemini-ide-${process.getuid()}`);
    const record = { port, workspacePath: rig.sandbox.workspace, ideInfo: { name: 'vscode', displayName: 'VS Code' } };
    rig.write(path.join(folder, `gemini-ide-server-${process.ppid}-${port}.json`), { ...record, authToken: SECRET });
    // Another window on the same folder, which Gemini would prefer for its higher process id.
    rig.write(path.join(folder, `gemini-ide-server-${process.pid}-${port}.json`), { ...record, authToken: 'other' });
    // In a container Gemini otherwise looks for the editor on another host.
    return ['REMOTE_CONTAINERS=true'];
  },
};

describe("an agent's link to the editor", () => {
  const start = useWiringRigs();
  let editor;
  beforeEach(async () => (editor = await startEditor()));
  afterEach(() => editor.stop());

  for (const cli of ['claude', 'gemini']) {
    it(`is off for a ${cli} worker, and on for the person's own`, async () => {
      const rig = await start();
      const command = ['env', 'TERM_PROGRAM=vscode', ...ANNOUNCE[cli](rig, editor.port), cli, 'hello'];
      await rig.open({ command: ['cat'], mark: 'supervisor' });
      const worker = await rig.run(command, { mark: 'watched' });
      await rig.reported('finished');
      assert.doesNotMatch(await rig.screen(worker), /IDE/);
      assert.deepEqual(editor.secrets, []);

      const joined = once(editor.server, 'joined');
      await rig.run(command);
      await joined;
      assert.deepEqual(editor.secrets, [SECRET]);
    });
  }
});
