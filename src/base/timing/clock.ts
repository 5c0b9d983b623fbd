// Time is passed in, so that tests can set it.
import { setImmediate } from 'node:timers/promises';

export interface Clock {
  nowMs(): number;
  /** The processor time of this process, over all its threads. */
  workedMs(): number;
  /** Skips ticks that fall while the process is busy or suspended. Returns a function that stops the timer. */
  every(intervalMs: number, tick: () => void): () => void;
}

/** The global is a getter that takes as long as reading the time, so it is read once. */
const { performance } = globalThis;

export const systemClock: Clock = {
  nowMs: () => performance.now(),
  workedMs() {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
  },
  every(intervalMs, tick) {
    const timer = setInterval(tick, intervalMs);
    return () => clearInterval(timer);
  },
};

const LONGEST_BUSY_MS = 50;

/** Lets signals and timers through during work that would otherwise never return to the event loop. */
export class Breather {
  #lastMs = performance.now();

  get isDue(): boolean {
    return performance.now() - this.#lastMs > LONGEST_BUSY_MS;
  }

  async breathe(): Promise<void> {
    await setImmediate();
    this.#lastMs = performance.now();
  }
}
