// Moves work from slow agents to fast ones, once waiting for the slow has cost as much as the move would.
import type { CapacityError } from '../src/base/errors.js';
import { sum } from '../src/base/sum.js';
import type { Course, Duty, RunState, Workload } from './dynamics.js';

const LOOK_INTERVAL_MS = 250;
/** An imbalance counts when a better split would have saved this share of the time, at so many looks in a row. */
export const LEAST_SAVING = 0.06;
const LEAST_LOOKS = 3;
/** Each move of a steady workload doubles the patience, so that speeds which never settle cannot eat the run. */
const MOST_PATIENCE = 64;
/** An agent with less of its share than this spends its time on fixed costs, which say nothing of its speed. */
const LEAST_TELLING_SHARE = 1 / 4;

/** How many times longer the slowest agent takes than under the best split. */
export function imbalanceOf(workload: Workload, speeds: readonly number[]): number {
  const longest = (work: readonly number[]): number =>
    Math.max(...work.map((own, agent) => own / speeds[agent]));
  return longest(workload.perStep()) / longest(workload.perStep(speeds)) || 1;
}

/** The totals at one moment. */
interface Reading {
  readonly step: number;
  readonly seconds: number;
  readonly busy: readonly number[];
  readonly done: readonly number[];
}

export class Balancer implements Duty {
  #since: Reading;
  #looks = 0;
  #patience = 1;
  #nextLookMs: number;
  /** The last move's time, against what was guessed for it. */
  #guessError = 1;
  #isUrgent = false;

  /** `shares` are those of the present split. */
  constructor(
    private readonly state: RunState,
    private readonly workload: Workload,
    private readonly course: Course,
    private shares: readonly number[],
    private readonly loadSeconds: number,
  ) {
    this.#since = this.#read();
    this.#nextLookMs = course.settings.clock.nowMs() + LOOK_INTERVAL_MS;
  }

  isDue(step: number, nowMs: number): boolean {
    if (this.#nextLookMs === Infinity) return false;
    this.#isUrgent = this.workload.isUrgent?.(this.shares) ?? false;
    return this.#isUrgent || (nowMs >= this.#nextLookMs && step > this.#since.step);
  }

  async perform(): Promise<void> {
    const { stopwatch, settings, steps } = this.course;
    await stopwatch.lap();
    this.#nextLookMs = settings.clock.nowMs() + LOOK_INTERVAL_MS;
    if (this.#isUrgent) return void (await this.#move(this.shares));

    const [now, since] = [this.#read(), this.#since];
    const [busy, done] = (['busy', 'done'] as const).map((key) =>
      now[key].map((value, agent) => value - since[key][agent]),
    );
    const speeds = settings.balance === 'weight' ? this.shares : this.#speedsOf(busy, done);
    const wasted = Math.max(...busy) * (1 - 1 / imbalanceOf(this.workload, speeds));
    if (!(wasted > 0 && wasted >= LEAST_SAVING * (now.seconds - since.seconds))) return this.#lookAfresh();

    const guess = this.workload.moveSeconds(speeds, this.loadSeconds);
    const [cost, stillToWaste] = [
      guess * this.#guessError,
      (wasted / (now.step - since.step)) * (steps - now.step),
    ];
    if (++this.#looks < LEAST_LOOKS || wasted < cost * this.#patience || stillToWaste < 2 * cost) return;
    this.#guessError = (await this.#move(speeds)) / guess;
    if (this.workload.isSteady) this.#patience = Math.min(MOST_PATIENCE, 2 * this.#patience);
  }

  #read(): Reading {
    const { lapSeconds, agents } = this.course.stopwatch;
    return {
      step: this.state.done,
      seconds: lapSeconds,
      busy: agents.map(({ compute }) => compute),
      done: [...this.workload.done()],
    };
  }

  #lookAfresh(): void {
    [this.#since, this.#looks] = [this.#read(), 0];
  }

  /** Work a second of compute. An agent for which that cannot be told keeps its share. */
  #speedsOf(busy: readonly number[], done: readonly number[]): number[] {
    const { shares } = this;
    const tellers = [...shares.keys()].filter(
      (agent) =>
        busy[agent] > 0 &&
        done[agent] > 0 &&
        done[agent] >= (LEAST_TELLING_SHARE * sum(done) * shares[agent]) / sum(shares),
    );
    const speedOf = (agent: number): number => done[agent] / busy[agent];
    const perShare = sum(tellers.map(speedOf)) / sum(tellers.map((agent) => shares[agent])) || 1;
    return shares.map((share, agent) => (tellers.includes(agent) ? speedOf(agent) : share * perShare));
  }

  /** Gives the seconds that it took. */
  async #move(shares: readonly number[]): Promise<number> {
    const [{ workload }, { stopwatch, settings }] = [this, this.course];
    let refusal: CapacityError | undefined;
    const seconds = await stopwatch.timePause(
      'moves',
      async () => void (refusal = await workload.move(shares)),
    );
    if (refusal)
      settings.notify(
        `the load is uneven, but the split stays, for want of memory to move ${workload.noun} (${refusal.message})`,
      );
    this.#nextLookMs = refusal ? Infinity : settings.clock.nowMs() + LOOK_INTERVAL_MS;
    this.shares = shares;
    this.#lookAfresh();
    await stopwatch.start();
    return seconds;
  }
}
