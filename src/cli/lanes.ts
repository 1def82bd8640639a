import { setTimeout as delay } from 'node:timers/promises';
import { Emitter, until, withDeadline } from '../protocol/emitter';
import { LIMITS } from '../protocol/limits';
import { Refusal } from '../protocol/refusal';
import { Connection, type Fields, type ToolCall } from './connection';

/** The rest of the token's connections are left for the terminal's own commands and hooks. */
const MAX_LANES = LIMITS.connectionsPerToken - 4;
/** From here on, calls that only read share lanes, so that many waits never keep out a call that acts. */
const SHARE_FROM_LANES = MAX_LANES / 2;
/** Long enough for a burst of quick calls, and short enough that a full wait after it ends in time. */
const QUEUE_MS = 5000;
const BUSY_RETRIES = 10;
const BUSY_RETRY_MS = 50;

interface Lane {
  opening: Promise<Connection>;
  connection?: Connection;
  shareable: boolean;
  /** Calls that someone still waits for. */
  live: number;
  /** Those and the cancelled ones, which the other side goes on counting. */
  inFlight: number;
}

/**
 * Connections for concurrent calls. The protocol's one way to cancel is to hang up, so a call that acts has a
 * connection to itself, and every connection closes with its last live call. None idles, so none goes stale.
 */
export class Lanes {
  private readonly lanes = new Set<Lane>();
  private readonly freed = new Emitter();

  async call(call: ToolCall, cancelled: AbortSignal): Promise<Fields> {
    const lane = await this.enter(call.acts, cancelled);
    let left = false;
    const leave = (): void => {
      if (!left) this.leave(lane);
      left = true;
    };
    cancelled.addEventListener('abort', leave);
    try {
      const connection = await lane.opening;
      cancelled.throwIfAborted();
      return await connection.call(call);
    } finally {
      cancelled.removeEventListener('abort', leave);
      lane.inFlight--;
      leave();
    }
  }

  private async enter(acts: boolean, cancelled: AbortSignal): Promise<Lane> {
    cancelled.throwIfAborted();
    // Taken inside the check, so that one free lane lets in one call.
    let lane = this.take(acts);
    const taken = (): boolean => Boolean((lane ??= this.take(acts)));
    if (!lane) await withDeadline(QUEUE_MS, cancelled, (signal) => until(this.freed.event, taken, signal));
    if (lane) return lane;
    throw new Refusal('Busy', 'Too many of your calls are in flight, so this one was not made. Let one end first.');
  }

  private take(acts: boolean): Lane | undefined {
    const lane = acts ? (this.lanes.size < MAX_LANES ? this.add(false) : undefined) : this.laneToRead();
    if (!lane) return undefined;
    lane.live++;
    lane.inFlight++;
    return lane;
  }

  private laneToRead(): Lane | undefined {
    const shareable = [...this.lanes].filter((lane) => lane.shareable && !lane.connection?.closed);
    // One lane past the most is kept for reading, which has to work while every other is busy acting.
    if (!shareable.length || this.lanes.size < SHARE_FROM_LANES) return this.add(true);
    return shareable.sort((a, b) => a.inFlight - b.inFlight).find((lane) => lane.inFlight < LIMITS.callsPerConnection);
  }

  private add(shareable: boolean): Lane {
    const opening = openPatiently().then((connection) => (lane.connection = connection));
    const lane: Lane = { opening, shareable, live: 0, inFlight: 0 };
    this.lanes.add(lane);
    return lane;
  }

  private leave(lane: Lane): void {
    if (--lane.live === 0) {
      this.lanes.delete(lane);
      lane.opening.then((connection) => connection.close()).catch(() => undefined);
    }
    this.freed.fire();
  }
}

/** The other side may still be counting a connection that was closed a moment ago. No call has been sent yet. */
async function openPatiently(): Promise<Connection> {
  for (let retries = BUSY_RETRIES; ; retries--) {
    try {
      return await Connection.open();
    } catch (error) {
      if (!retries || !(error instanceof Refusal) || error.reason !== 'Busy') throw error;
      await delay(BUSY_RETRY_MS);
    }
  }
}
