export interface Disposable {
  dispose(): void;
}

/** One typed event. A listener's subscription has the shape that VS Code disposes. */
export class Emitter<T = void> {
  private readonly listeners = new Set<(value: T) => void>();

  readonly event = (listener: (value: T) => void): Disposable => {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  };

  fire(value: T): void {
    for (const listener of [...this.listeners]) listener(value);
  }
}

export type Event<T = void> = Emitter<T>['event'];

/** Resolves true once `holds` does, checked now and at each event, or false when the signal ends the wait. */
export function until(event: Event<unknown> | Event, holds: () => boolean, signal: AbortSignal): Promise<boolean> {
  if (holds()) return Promise.resolve(true);
  if (signal.aborted) return Promise.resolve(false);
  return new Promise((resolve) => {
    const finish = (met: boolean): void => {
      subscription.dispose();
      signal.removeEventListener('abort', giveUp);
      resolve(met);
    };
    const giveUp = (): void => finish(false);
    const subscription = event(() => holds() && finish(true));
    signal.addEventListener('abort', giveUp);
  });
}

/** Runs `work` with a signal that ends after `ms`, with `parent`, or when the work is over. */
export async function withDeadline<T>(
  ms: number,
  parent: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  // Node 20 may collect an AbortSignal.timeout inside AbortSignal.any before it fires.
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, ms);
  parent?.addEventListener('abort', abort);
  if (parent?.aborted) abort();
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    parent?.removeEventListener('abort', abort);
    abort();
  }
}
