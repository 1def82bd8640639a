import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import { errorOf, PROTOCOL_VERSION, type RequestId, type RpcError } from '../protocol/jsonRpc';
import { LIMITS } from '../protocol/limits';
import { LineSplitter } from '../protocol/lineSplitter';
import { Refusal } from '../protocol/refusal';
import type { Terminal } from '../terminals/terminal';
import { type Fault, parseRequest, type Request } from './request';

const HALF_OPEN_PROBE_MS = 250;
const LINGER_MS = 500;

export interface ConnectionHandlers {
  /** Throws a refusal. */
  authenticate(token: string): Terminal;
  call(caller: Terminal, request: Request, signal: AbortSignal): Promise<object>;
  /** For what is refused before it reaches the gate. */
  refused(caller: Terminal | undefined, error: RpcError): void;
}

/** One client of the agents' socket. */
export class Connection {
  caller?: Terminal;
  private readonly gone = new AbortController();
  private readonly inFlight = new Set<Request>();
  private probe?: NodeJS.Timeout;

  constructor(
    private readonly socket: Socket,
    private readonly handlers: ConnectionHandlers,
  ) {
    setMaxListeners(0, this.gone.signal);
    const maxBytes = (): number => (this.caller ? LIMITS.requestBytes : LIMITS.requestBytesBeforeAuth);
    const lines = new LineSplitter({
      maxBytes,
      line: (bytes) => this.receive(parseRequest(bytes)),
      tooLarge: () => this.refuse(null, errorOf(new Refusal('TooLarge', `The request is over ${maxBytes()} bytes.`))),
    });
    socket.on('data', (chunk: Buffer) => this.open && lines.push(chunk));
    socket.on('drain', () => socket.resume());
    socket.on('end', () => {
      lines.push(Buffer.from('\n'));
      this.finishHalfOpen();
    });
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      clearTimeout(this.probe);
      this.gone.abort();
    });
  }

  get open(): boolean {
    return !this.gone.signal.aborted;
  }

  /** With a refusal, each call in flight is answered by it first. */
  close(refusal?: Refusal): void {
    if (refusal) for (const { id } of this.inFlight) this.reply(id, { error: errorOf(refusal) });
    this.gone.abort();
    this.socket.end();
    setTimeout(() => this.socket.destroy(), LINGER_MS).unref();
  }

  drop(): void {
    this.gone.abort();
    this.socket.destroy();
  }

  private receive(request: Request | Fault | undefined): void {
    if (!request || !this.open) return;
    if (!this.caller) return this.authenticate(request);
    if ('error' in request) return this.refuse(request.id, request.error);
    if (request.method === 'auth') {
      return this.refuse(request.id, errorOf(new Refusal('BadRequest', 'This connection is authenticated already.')));
    }
    if (this.inFlight.size >= LIMITS.callsPerConnection) {
      const busy = new Refusal('Busy', `${this.inFlight.size} calls are in flight here. Wait for a reply first.`);
      return this.refuse(request.id, errorOf(busy));
    }
    void this.answer(this.caller, request);
  }

  private authenticate(request: Request | Fault): void {
    const { token } = Object('method' in request && request.method === 'auth' && request.params) as { token?: unknown };
    try {
      if (typeof token !== 'string') {
        throw new Refusal('Unauthenticated', 'The first request must be auth, with the token in TERMWARD_TOKEN.');
      }
      this.caller = this.handlers.authenticate(token);
      this.reply(request.id, { result: { id: this.caller.id, protocol: PROTOCOL_VERSION } });
    } catch (refusal) {
      this.refuse(request.id ?? null, errorOf(refusal as Refusal));
    }
  }

  private async answer(caller: Terminal, request: Request): Promise<void> {
    this.inFlight.add(request);
    const outcome = await this.handlers.call(caller, request, this.gone.signal).then(
      (result) => ({ result }),
      (refusal: Refusal) => ({ error: errorOf(refusal) }),
    );
    this.inFlight.delete(request);
    this.reply(request.id, outcome);
    if (this.socket.readableEnded) this.finishHalfOpen();
  }

  private refuse(id: RequestId | undefined, error: RpcError): void {
    if (!this.open) return;
    this.handlers.refused(this.caller, error);
    this.reply(id, { error });
    if (!this.caller) this.close();
  }

  private reply(id: RequestId | undefined, outcome: { result: unknown } | { error: RpcError }): void {
    if (id === undefined || !this.open || !this.socket.writable) return;
    this.socket.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...outcome })}\n`);
    if (this.socket.writableLength > LIMITS.unreadReplyBytes) this.socket.pause();
  }

  /** A client that has only stopped writing still gets its replies. An empty write fails if it has gone altogether. */
  private finishHalfOpen(): void {
    clearTimeout(this.probe);
    if (!this.open) return;
    if (!this.inFlight.size) return void this.socket.end();
    this.socket.write('');
    this.probe = setTimeout(() => this.finishHalfOpen(), HALF_OPEN_PROBE_MS);
  }
}
