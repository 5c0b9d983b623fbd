// Where the time goes.
import type { Clock } from './clock.js';

/** What one process can tell by itself. */
export const PHASES = ['compute', 'transfer', 'serialize', 'deserialize', 'wait', 'skin'] as const;

export type Phase = (typeof PHASES)[number];

export type PhaseSeconds = Record<Phase, number>;

export const byPhase = (seconds: (phase: Phase, index: number) => number): PhaseSeconds =>
  Object.fromEntries(PHASES.map((phase, index) => [phase, seconds(phase, index)])) as PhaseSeconds;

const RANKS = byPhase((_, rank) => rank);

/** Always in exactly one phase, so no time is lost or counted twice. */
export class PhaseTimer {
  /** By rank: a coupled swarm changes phase eight times in every step, and names are slower to look up. */
  readonly #totalMs = new Float64Array(PHASES.length);
  readonly #clock: Clock;
  #atLapMs = new Float64Array(PHASES.length);
  #phase = RANKS.wait;
  #sinceMs: number;
  #spans: number[] = [];
  #mostSpans = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#sinceMs = clock.nowMs();
  }

  enter(phase: Phase): void {
    const nowMs = this.#clock.nowMs();
    this.#totalMs[this.#phase] += nowMs - this.#sinceMs;
    if (this.#mostSpans > 0) this.#log(nowMs);
    this.#phase = RANKS[phase];
    this.#sinceMs = nowMs;
  }

  #log(nowMs: number): void {
    const [spans, phase] = [this.#spans, this.#phase];
    if (spans.at(-3) === phase && spans.at(-1) === this.#sinceMs) spans[spans.length - 1] = nowMs;
    else if (spans.length < 3 * this.#mostSpans) spans.push(phase, this.#sinceMs, nowMs);
  }

  /** Up to the last change of phase. */
  totalMs(phase: Phase): number {
    return this.#totalMs[RANKS[phase]];
  }

  /** For time that turns out to have been another phase's. */
  shift(ms: number, from: Phase, to: Phase): void {
    this.#totalMs[RANKS[from]] -= ms;
    this.#totalMs[RANKS[to]] += ms;
  }

  /** The time since the last lap, and its first spans as [span][phase, start, end]. The next lap keeps `mostSpans`. */
  lap(mostSpans = 0): { seconds: PhaseSeconds; spans: Float64Array } {
    this.enter(PHASES[this.#phase]);
    const seconds = byPhase((_, rank) => (this.#totalMs[rank] - this.#atLapMs[rank]) / 1000);
    const spans = Float64Array.from(this.#spans);
    [this.#atLapMs, this.#spans, this.#mostSpans] = [this.#totalMs.slice(), [], mostSpans];
    return { seconds, spans };
  }
}
