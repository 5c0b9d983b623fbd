// Where the time goes.
import type { Clock } from './clock.js';

export const PHASES = ['compute', 'transfer', 'serialize', 'deserialize', 'wait', 'skin'] as const;

export type Phase = (typeof PHASES)[number];

export type PhaseSeconds = Record<Phase, number>;

export const byPhase = (seconds: (phase: Phase, index: number) => number): PhaseSeconds =>
  Object.fromEntries(PHASES.map((phase, index) => [phase, seconds(phase, index)])) as PhaseSeconds;

/** Always in exactly one phase, so no time is lost or counted twice. */
export class PhaseTimer {
  readonly #clock: Clock;
  #seconds = byPhase(() => 0);
  #phase: Phase = 'wait';
  #sinceMs: number;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#sinceMs = clock.nowMs();
  }

  enter(phase: Phase): void {
    const nowMs = this.#clock.nowMs();
    this.#seconds[this.#phase] += (nowMs - this.#sinceMs) / 1000;
    this.#phase = phase;
    this.#sinceMs = nowMs;
  }

  /** The time since the last lap. */
  lap(): PhaseSeconds {
    this.enter(this.#phase);
    const seconds = this.#seconds;
    this.#seconds = byPhase(() => 0);
    return seconds;
  }
}
