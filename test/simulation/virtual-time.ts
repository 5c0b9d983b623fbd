// A clock that jumps from event to event, so that minutes of waiting take no time and a seed repeats exactly.
import { setImmediate } from 'node:timers/promises';

export class VirtualTime {
  #nowMs = 0;
  #events = [];
  /** Time passes only while someone waits for a message, and no real work is under way. */
  waiting = 0;
  working = 0;

  nowMs = () => this.#nowMs;

  workedMs = () => 0;

  at(timeMs, action) {
    const later = this.#events.findIndex((event) => event.timeMs > timeMs);
    this.#events.splice(later < 0 ? this.#events.length : later, 0, { timeMs, action });
  }

  after(delayMs, action) {
    this.at(this.#nowMs + delayMs, action);
  }

  sleep(delayMs) {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  every = (intervalMs, tick) => {
    let isOn = true;
    const next = () => this.after(intervalMs, () => isOn && (tick(), next()));
    next();
    return () => (isOn = false);
  };

  /** Passes time until the promise is settled. */
  async run(promise, mostMs = 3_600_000) {
    let isSettled = false;
    const settle = () => (isSettled = true);
    promise.then(settle, settle);
    for (const endMs = this.#nowMs + mostMs; !isSettled; await setImmediate()) {
      if (this.waiting === 0 || this.working > 0) continue;
      if (this.#nowMs > endMs) throw new Error('the run is stuck');
      const { timeMs, action } = this.#events.shift();
      this.#nowMs = timeMs;
      action();
    }
    return promise;
  }
}
