// Time is passed in, so that tests can set it.
import { setImmediate } from 'node:timers/promises';

export interface Clock {
  nowMs(): number;
}

export const systemClock: Clock = { nowMs: () => performance.now() };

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
