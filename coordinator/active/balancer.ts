// Keeps the agents' loads even, as membranes divide and dissolve.
import { LEAST_LOOKS, LEAST_SAVING, LOOK_INTERVAL_MS } from '../balancing.js';
import type { BalancerOptions, Duty } from '../family.js';
import { apportion, movedBetween } from './bulk.js';
import { sum } from './children.js';
import type { ActiveState } from './state.js';

/** A look comes whenever the number of children has changed by this factor. */
const CHANGE = 1.25;
/** Up to so many values, a move is made without asking whether it pays. */
const CHEAP_VALUES = 2 ** 20;
/** A growing system is moved whatever it costs, at this imbalance and with so many values on one agent: soon it would not fit. */
const CROWDED = { imbalance: 1.25, values: 2 ** 28 };
/** A guess, until a large move has been timed. */
const RELAY_VALUES_PER_SECOND = 10e6;
/** An agent with less of its share than this spends its time on fixed costs, which say nothing of its speed. */
const LEAST_TELLING_SHARE = 1 / 4;

interface Reading {
  readonly seconds: number;
  readonly busy: readonly number[];
  readonly stepped: readonly number[];
}

/** How much longer the slowest agent takes than under the best split. */
function imbalanceOf(counts: readonly number[], speeds: readonly number[]): number {
  const longest = (some: readonly number[]): number =>
    Math.max(...some.map((count, agent) => count / speeds[agent]));
  return longest(counts) / longest(apportion(sum(counts), speeds)) || 1;
}

export class Balancer implements Duty<ActiveState> {
  /** What the split goes by: at first the weights. */
  #shares: readonly number[];
  #since: Reading;
  #lookedAt: number;
  #movedAt: number;
  #nextLookMs: number;
  #looks = 0;
  #wastedSeconds = 0;
  #valuesPerSecond = RELAY_VALUES_PER_SECOND;
  #hasGivenUp = false;

  constructor(
    private readonly state: ActiveState,
    private readonly options: BalancerOptions,
  ) {
    this.#shares = state.weights;
    this.#since = this.#read();
    this.#lookedAt = this.#movedAt = state.children.total;
    this.#nextLookMs = options.clock.nowMs() + LOOK_INTERVAL_MS;
  }

  get #hasChanged(): boolean {
    const { total } = this.state.children;
    return total > CHANGE * this.#lookedAt || CHANGE * total < this.#lookedAt;
  }

  isDue(_: number, nowMs: number): boolean {
    return !this.#hasGivenUp && (this.#hasChanged || nowMs >= this.#nextLookMs);
  }

  #read(): Reading {
    const { lapSeconds, agents } = this.options.stopwatch;
    return {
      seconds: lapSeconds,
      busy: agents.map(({ compute }) => compute),
      stepped: [...this.state.stepped],
    };
  }

  #valuesToMove(shares: readonly number[]): number {
    const { children, bulk } = this.state;
    return bulk.meanSize * movedBetween(children.counts, apportion(children.total, shares));
  }

  async perform(): Promise<void> {
    const { stopwatch, clock } = this.options;
    const { counts, total } = this.state.children;
    this.#lookedAt = total;
    const imbalance = imbalanceOf(counts, this.#shares);
    const isCheap = imbalance > 1 + LEAST_SAVING && this.#valuesToMove(this.#shares) <= CHEAP_VALUES;
    const isCrowded =
      imbalance > CROWDED.imbalance && Math.max(...counts) * this.state.bulk.meanSize > CROWDED.values;
    const mustMove = isCheap || (isCrowded && total >= 2 * this.#movedAt);
    if (!mustMove && clock.nowMs() < this.#nextLookMs) return;

    await stopwatch.lap();
    const shares = mustMove ? this.#shares : this.#sharesThatPay();
    if (shares) await this.#move(shares);
    this.#since = this.#read();
    this.#nextLookMs = clock.nowMs() + LOOK_INTERVAL_MS;
  }

  /** Membranes a second of compute, where that can be told. */
  #speedsOf(busy: readonly number[], stepped: readonly number[]): readonly number[] {
    const shares = this.#shares;
    if (this.options.balance === 'weight') return shares;
    const tells = stepped.map(
      (count, agent) =>
        busy[agent] > 0 &&
        count > 0 &&
        count >= (LEAST_TELLING_SHARE * sum(stepped) * shares[agent]) / sum(shares),
    );
    const ofTellers = (figure: (agent: number) => number): number =>
      sum(tells.map((does, agent) => (does ? figure(agent) : 0)));
    const speedOf = (agent: number): number => stepped[agent] / busy[agent];
    const perShare = ofTellers(speedOf) / ofTellers((agent) => shares[agent]) || 1;
    return shares.map((share, agent) => (tells[agent] ? speedOf(agent) : share * perShare));
  }

  /** Once waiting for the slowest has cost as much as a move would. */
  #sharesThatPay(): readonly number[] | undefined {
    const [now, since] = [this.#read(), this.#since];
    const [busy, stepped] = (['busy', 'stepped'] as const).map((key) =>
      now[key].map((value, agent) => value - since[key][agent]),
    );
    const speeds = this.#speedsOf(busy, stepped);
    const wasted = Math.max(...busy) * (1 - 1 / imbalanceOf(this.state.children.counts, speeds));
    const counts = wasted > 0 && wasted >= LEAST_SAVING * (now.seconds - since.seconds);
    [this.#looks, this.#wastedSeconds] = counts ? [this.#looks + 1, this.#wastedSeconds + wasted] : [0, 0];
    const cost = this.#valuesToMove(speeds) / this.#valuesPerSecond;
    return this.#looks >= LEAST_LOOKS && this.#wastedSeconds >= cost ? speeds : undefined;
  }

  async #move(shares: readonly number[]): Promise<void> {
    const [{ state }, { stopwatch, onNotice }] = [this, this.options];
    const [{ total }, values] = [state.children, this.#valuesToMove(shares)];
    const seconds = await stopwatch.timePause('moves', async () => {
      const refusal = await state.explaining(() => state.bulk.moveTo(apportion(total, shares)));
      this.#hasGivenUp = refusal !== undefined;
      if (refusal)
        onNotice?.(
          `the load is uneven, but the split stays, for want of memory to move membranes (${refusal.message})`,
        );
    });
    if (values > CHEAP_VALUES) this.#valuesPerSecond = values / seconds;
    [this.#shares, this.#movedAt, this.#looks, this.#wastedSeconds] = [shares, total, 0, 0];
    await stopwatch.start();
  }
}
