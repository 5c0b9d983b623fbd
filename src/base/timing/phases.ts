// Times the phases of one process.
import type { Clock } from './clock.js';

/** The phases that a process can time without knowing what the others do. */
export const PHASES = ['compute', 'transfer', 'serialize', 'deserialize', 'wait', 'skin'] as const;

export type Phase = (typeof PHASES)[number];

export type PhaseSeconds = Record<Phase, number>;

export const byPhase = (seconds: (phase: Phase, index: number) => number): PhaseSeconds =>
  Object.fromEntries(PHASES.map((phase, index) => [phase, seconds(phase, index)])) as PhaseSeconds;

const RANKS = byPhase((_, rank) => rank);

/** Always in exactly one phase, so no time is lost or counted twice. */
export class PhaseTimer {
  /** Indexed by number, which is faster than by name: a coupled swarm changes phase eight times a step. */
  readonly #totalMs = new Float64Array(PHASES.length);
  #atLapMs = new Float64Array(PHASES.length);
  #phase = RANKS.wait;
  #sinceMs: number;
  #spans: number[] = [];
  #mostSpans = 0;

  constructor(private readonly clock: Clock) {
    this.#sinceMs = clock.nowMs();
  }

  enter(phase: Phase): void {
    const nowMs = this.clock.nowMs();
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

  /** When the phase last changed. */
  get enteredMs(): number {
    return this.#sinceMs;
  }

  /** The time in a phase, up to the last change of phase. */
  totalMs(phase: Phase): number {
    return this.#totalMs[RANKS[phase]];
  }

  /** Moves time that was counted under one phase to another. */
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
