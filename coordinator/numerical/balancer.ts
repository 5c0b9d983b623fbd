// Moves blocks from slow agents to fast ones, once waiting for the slow has cost as much as a move would.
import { CapacityError } from '../../src/base/errors.js';
import { realBytesOf } from '../../src/kernel/precision.js';
import type { AgentPlan } from '../../src/numerical/compiler/plan.js';
import { replicasIn } from '../../src/numerical/engines/blocks.js';
import { LEAST_LOOKS, LEAST_SAVING, LOOK_INTERVAL_MS } from '../balancing.js';
import type { BalancerOptions, Duty } from '../family.js';
import { workOf } from './estimates.js';
import { movesBetween, rangesOf, splitByWeight, type Split } from './split.js';
import type { SwarmState } from './state.js';

/** Guesses, until a move has been timed: through the coordinator, and within an agent. */
const RELAY_BYTES_PER_SECOND = 100e6;
const COPY_BYTES_PER_SECOND = 500e6;
/** Each move doubles the patience, so that speeds which never settle cannot eat the run. */
const MOST_PATIENCE = 64;

/** The stopwatch's totals at one moment. */
interface Reading {
  readonly step: number;
  readonly seconds: number;
  readonly computeSeconds: readonly number[];
}

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

export class Balancer implements Duty<SwarmState> {
  readonly #plan: AgentPlan;
  readonly #options: BalancerOptions;
  /** Work a second of compute. An agent without blocks keeps its last. */
  #speeds: readonly number[] = [];
  #since: Reading;
  #looks = 0;
  #patience = 1;
  #nextLookMs: number;
  #lastMoveSeconds: number | undefined;

  constructor(plan: AgentPlan, step: number, options: BalancerOptions) {
    this.#plan = plan;
    this.#options = options;
    this.#since = this.#read(step);
    this.#nextLookMs = options.clock.nowMs() + LOOK_INTERVAL_MS;
  }

  isDue(step: number, nowMs: number): boolean {
    return nowMs >= this.#nextLookMs && step > this.#since.step;
  }

  async perform(state: SwarmState): Promise<void> {
    const { stopwatch, clock, steps } = this.#options;
    await stopwatch.lap();
    this.#nextLookMs = clock.nowMs() + LOOK_INTERVAL_MS;
    const [now, since, { split }] = [this.#read(state.done), this.#since, state.partitions];
    const busy = now.computeSeconds.map((seconds, agent) => seconds - since.computeSeconds[agent]);
    const stepsSeen = now.step - since.step;

    const speeds = this.#speedsOf(split, busy, stepsSeen);
    const better = splitByWeight(
      this.#plan.populations.map(({ count }) => count),
      speeds,
    );
    const slowest = Math.max(
      ...speeds.map((speed, agent) => (stepsSeen * this.#workOf(better, agent)) / speed),
    );
    const wasted = Math.max(...busy) - slowest;
    if (!(wasted >= LEAST_SAVING * (now.seconds - since.seconds))) return this.#lookAfresh(now);

    const cost = this.#lastMoveSeconds ?? this.#guessSeconds(split, better);
    const stillToWaste = (wasted / stepsSeen) * (steps - now.step);
    if (++this.#looks < LEAST_LOOKS || wasted < cost * this.#patience || stillToWaste < 2 * cost) return;
    await this.#move(state, better);
    this.#lookAfresh(now);
  }

  #read(step: number): Reading {
    const { lapSeconds, agents } = this.#options.stopwatch;
    return { step, seconds: lapSeconds, computeSeconds: agents.map(({ compute }) => compute) };
  }

  #lookAfresh(now: Reading): void {
    [this.#since, this.#looks] = [now, 0];
  }

  #workOf(split: Split, agent: number): number {
    return workOf(this.#plan, rangesOf(split, agent));
  }

  #speedsOf(split: Split, busy: readonly number[], steps: number): readonly number[] {
    const measured = busy.map((seconds, agent) => (steps * this.#workOf(split, agent)) / seconds);
    const isKnown = (speed: number): boolean => speed > 0 && speed < Infinity;
    const known = measured.filter(isKnown);
    const fallback = known.length > 0 ? Math.min(...known) : 1;
    return (this.#speeds = measured.map((speed, agent) =>
      isKnown(speed) ? speed : (this.#speeds.at(agent) ?? fallback),
    ));
  }

  #guessSeconds(from: Split, to: Split): number {
    const { populations, precision } = this.#plan;
    const relayed = movesBetween(from, to).map(({ population, range }) => {
      const { count, columnCount } = populations[population];
      return replicasIn(range, count) * columnCount;
    });
    const copied =
      sum(populations.map(({ count, columnCount }) => count * columnCount)) / this.#speeds.length;
    const perByte = sum(relayed) / RELAY_BYTES_PER_SECOND + copied / COPY_BYTES_PER_SECOND;
    return this.#options.loadSeconds + perByte * realBytesOf(precision);
  }

  async #move(state: SwarmState, split: Split): Promise<void> {
    const { stopwatch, clock, onNotice } = this.#options;
    try {
      this.#lastMoveSeconds = await stopwatch.timePause('moves', async () => {
        state.partitions = await state.partitions.movedTo(split);
      });
      this.#patience = Math.min(MOST_PATIENCE, 2 * this.#patience);
      this.#nextLookMs = clock.nowMs() + LOOK_INTERVAL_MS;
    } catch (error) {
      if (!(error instanceof CapacityError)) throw error;
      onNotice?.(
        `the agents differ in speed, but the split stays, for want of memory to move blocks (${error.message})`,
      );
      this.#nextLookMs = Infinity;
    }
    await stopwatch.start();
  }
}
