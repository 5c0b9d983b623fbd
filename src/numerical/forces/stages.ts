// Times the stages of a force. They lie across the phases: to exchange is to compute, to serialize and to wait.
import type { PhaseTimer } from '../../base/timing/phases.js';

export const STAGES = ['building', 'exchanging', 'summing'] as const;

export type Stage = (typeof STAGES)[number];

export class StageTimer {
  #seconds = new Float64Array(STAGES.length);
  #stage: Stage | undefined;
  #sinceMs = 0;

  constructor(private readonly phases: PhaseTimer) {}

  /** Without a stage, the force is done. */
  enter(stage?: Stage): void {
    this.phases.enter('compute');
    const nowMs = this.phases.enteredMs;
    if (this.#stage) this.#seconds[STAGES.indexOf(this.#stage)] += (nowMs - this.#sinceMs) / 1000;
    [this.#stage, this.#sinceMs] = [stage, nowMs];
  }

  async exchanging<T>(work: () => Promise<T>): Promise<T> {
    const before = this.#stage;
    this.enter('exchanging');
    const result = await work();
    this.enter(before);
    return result;
  }

  /** By stage, since the last lap. */
  lap(): Float64Array {
    const seconds = this.#seconds;
    [this.#seconds, this.#stage] = [new Float64Array(STAGES.length), undefined];
    return seconds;
  }
}
