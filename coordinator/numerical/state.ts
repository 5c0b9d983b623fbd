// Where a swarm stands between two rounds, and its rounds.
import { CapacityError, ExhaustedError, OverflowError, type RunError } from '../../src/base/errors.js';
import { MAX_COUNT } from '../../src/base/limits.js';
import { sum } from '../../src/base/sum.js';
import { formatCount } from '../../src/base/words.js';
import type { RecordRow } from '../../src/formats/job.js';
import { MOST_BLOCKED_STEPS } from '../../src/numerical/batch/runner.js';
import { stopsAtFirst } from '../../src/numerical/compiler/nan-watch.js';
import type { Plan } from '../../src/numerical/compiler/plan.js';
import { wholeRound, type RoundValues } from '../../src/numerical/late-aggregates.js';
import type { Swarm } from '../../src/numerical/model/swarm.js';
import { roamersOf } from '../../src/numerical/roaming/plan.js';
import { Skin } from '../../src/numerical/skin.js';
import type { Course, RunState } from '../dynamics.js';
import { replicaWorkOf } from './estimates.js';
import { AstrayError, blockedStopAt, endlessAt } from './failures.js';
import { refuseForceUnits } from './force-units.js';
import { passingNans, refuseFirstNan } from './nan-search.js';
import { Pacer } from './pacer.js';
import type { PassingNan } from './result.js';
import { terrainOf } from './roaming/maps.js';
import { regionsFor } from './roaming/regions.js';
import type { Partitions } from './split-swarm.js';
import type { Split } from './split.js';

function multiplesWithin(every: number, first: number, last: number): number[] {
  const multiples: number[] = [];
  for (let step = Math.ceil(first / every) * every; step <= last; step += every) multiples.push(step);
  return multiples;
}

const NOTHING = new Float64Array(0);

export class SwarmState implements RunState {
  done = 0;
  hasStopped = false;
  failure: RunError | undefined;
  lastRecord: RecordRow | undefined;
  /** Those that were found so far. The marks may show more. */
  passingNans: readonly PassingNan[] = [];
  /** By agent: the work on roaming replicas so far. */
  roamingDone: readonly number[];
  readonly #hasMotion: boolean;
  /** Whether the regions were cut for where the replicas are, and not for where they might be. */
  #isSurveyed = false;

  private constructor(
    public partitions: Partitions,
    readonly skin: Skin,
    readonly swarm: Pick<Swarm, 'skin' | 'populations' | 'plain' | 'stop'>,
    readonly plan: Plan,
    private readonly initialUp: readonly number[],
  ) {
    this.#hasMotion = swarm.populations.some(({ motion }) => motion);
    this.roamingDone = partitions.devices.map(() => 0);
  }

  /** Runs step 0, which gives every replica its initial values and its parameters. */
  static async initial(partitions: Partitions, swarm: SwarmState['swarm'], plan: Plan): Promise<SwarmState> {
    for (const population of roamersOf(plan.agents)) await partitions.roamers.populate(population);
    for (const [population, { presets }] of swarm.populations.entries())
      if (presets) await partitions.bulk.fill(population, presets);
    const result = await wholeRound(partitions, plan, {
      firstStep: 0,
      steps: 1,
      given: NOTHING,
      observeAfter: [],
    });
    const up = result.up(0);
    return new SwarmState(partitions, new Skin(plan.skin, up), swarm, plan, up);
  }

  get devices(): readonly string[] {
    return this.partitions.devices;
  }

  /** By population, of the living. */
  get counts(): number[] {
    return this.plan.agents.populations.map((_, population) => this.partitions.countOf(population));
  }

  /** By agent, of one step. */
  get roamingWork(): number[] {
    const { counts } = this.partitions.roamers;
    return this.devices.map((_, agent) =>
      sum(
        this.plan.agents.populations.map((own, population) => counts[population][agent] * replicaWorkOf(own)),
      ),
    );
  }

  /** The regions are cut anew, so that each agent has its share of the roaming replicas. */
  async moveTo(split: Split, shares: readonly number[]): Promise<void> {
    const { plan, partitions } = this;
    const points = await partitions.roamers.sample((population) =>
      replicaWorkOf(plan.agents.populations[population]),
    );
    this.#isSurveyed = true;
    this.partitions = await partitions.movedTo({
      split,
      regions: partitions.layout.regions && regionsFor(shares, terrainOf(plan), points),
    });
  }

  async #survey(): Promise<void> {
    const { split, regions } = this.partitions.layout;
    if (!regions || this.devices.length === 1 || this.plan.geography.extents.length === 0)
      return void (this.#isSurveyed = true);
    await this.moveTo(split, regions.shares).catch((error: unknown) => {
      if (!(error instanceof CapacityError)) throw error;
    });
  }

  /** Births have used up an agent's memory, or a population's ids. */
  #exhaustionOf(error: unknown): unknown {
    if (error instanceof CapacityError)
      return new ExhaustedError(error.message, this.done, 'The swarm needs more nodes, or larger ones.');
    if (!(error instanceof OverflowError)) return error;
    const isOfF32 = error.limit < MAX_COUNT;
    return new ExhaustedError(
      `${this.swarm.populations.at(error.index)?.name ?? 'a population'} has run out of ids ${this.partitions.communicator.when}: ${isOfF32 ? 'the scenario keeps them in variables, and f32 holds' : 'there are'} ${formatCount(error.limit)}`,
      this.done,
      isOfF32
        ? 'A run cannot change its precision. Begin another in f64, or compare ids without storing them.'
        : undefined,
    );
  }

  async findPassingNans(): Promise<readonly PassingNan[]> {
    return (this.passingNans = await passingNans(this, this.plan, this.passingNans));
  }

  /** It waits for the first round, since a checkpoint may replace step 0. */
  async checkStart(): Promise<void> {
    if (this.done === 0 && stopsAtFirst(this.plan.nan.watching))
      await refuseFirstNan(this, 0, { before: this.skin.variables.slice(), carried: NOTHING, counts: [] });
    const astray = this.done === 0 ? this.#astrayIn(this.initialUp, 0) : undefined;
    if (astray) throw astray;
    if (this.done === 0 && this.swarm.populations.some(({ forces }) => forces))
      await refuseForceUnits(this.swarm, this.partitions.roamers, this.plan.agents.precision);
  }

  #astrayIn(up: readonly number[], step: number): RunError | undefined {
    const { skin, agents } = this.plan;
    const ids = skin.astraySlots.map((slot) => (slot === undefined ? Infinity : up[slot]));
    const population = ids.findIndex(Number.isFinite);
    if (population < 0) return undefined;
    return new AstrayError(this.swarm.populations[population].name, ids[population], agents.precision, step);
  }

  rounds(course: Course): (halt: number) => Promise<void> {
    const [{ recordEvery = Infinity }, { mostStepsPerRound, clock }] = [course, course.settings];
    let { split } = this.partitions;
    const isMortal = this.swarm.populations.some(({ life }) => life);
    const pacer = new Pacer(this.plan, split, recordEvery, mostStepsPerRound);
    return async (halt) => {
      if (this.done === 0) await this.checkStart();
      if (!this.#isSurveyed) await this.#survey();
      if (split !== this.partitions.split) pacer.fit((split = this.partitions.split));
      // A coupled swarm has one step in every round, and no use for the time.
      const [before, startMs, counts] = [
        this.done,
        pacer.isFixed ? 0 : clock.nowMs(),
        isMortal ? this.counts : [],
      ];
      await this.#round(Math.min(pacer.steps, halt - before), course);
      const after = isMortal ? this.counts : [];
      const growth = Math.max(1, ...counts.map((count, population) => after[population] / (count || 1)));
      if (!pacer.isFixed) pacer.learn(this.done - before, clock.nowMs() - startMs, growth);
      if (course.steps === MAX_COUNT && this.swarm.stop && !this.hasStopped)
        this.#tellOfExtinction(counts, after, course);
    };
  }

  async #round(mostSteps: number, course: Course): Promise<void> {
    const { recordEvery, stopwatch, onRecords } = course;
    const [{ skin, partitions }, firstStep] = [this, this.done + 1];
    const counts = stopsAtFirst(this.plan.nan.watching) ? this.counts : [];
    const toRecord =
      this.plan.skin.lateSlots && recordEvery ? recordEvery - (this.done % recordEvery) : Infinity;
    const { steps, given } = skin.lookAhead(firstStep, Math.min(mostSteps, toRecord));
    const last = this.done + steps;
    const observeAfter = recordEvery ? multiplesWithin(recordEvery, firstStep, last) : [];
    partitions.communicator.when =
      steps === 1 ? `at step ${last}` : `at step ${firstStep} (in the round up to step ${last})`;
    const round = (): Promise<RoundValues> =>
      wholeRound(partitions, this.plan, { firstStep, steps, given, observeAfter });
    const result = await stopwatch.countRound(round).catch((error: unknown) => {
      throw partitions.layout.regions ? this.#exhaustionOf(error) : error;
    });
    if (partitions.layout.regions)
      this.roamingDone = this.roamingWork.map((work, agent) => this.roamingDone[agent] + steps * work);

    const [rows, { nan }] = [new Array<RecordRow>(), this.plan];
    const isWatched = stopsAtFirst(nan.watching);
    for (let step = firstStep; step <= last; step++) {
      if (isWatched || this.#hasMotion || !skin.isIdle) {
        const up = result.up(step - firstStep);
        const before = isWatched
          ? { before: skin.variables.slice(), carried: skin.carried, counts }
          : undefined;
        this.hasStopped = skin.step(step, up);
        if (before && (skin.mark > 0 || nan.slots.some((slot) => up[slot] > 0))) {
          if (rows.length > 0) onRecords?.(rows);
          await refuseFirstNan(this, step, before);
        }
        const astray = this.#hasMotion ? this.#astrayIn(up, step) : undefined;
        if (astray) {
          if (rows.length > 0) onRecords?.(rows);
          throw astray;
        }
        if (skin.blockedSteps === MOST_BLOCKED_STEPS && nan.watching !== 'none')
          this.#tellOfBlockedStop(step, course);
      }
      if (step === observeAfter[rows.length]) rows.push(this.#rowOf(step, result, rows.length));
    }
    this.done = last;
    if (rows.length > 0) onRecords?.(rows);
  }

  /** The stop condition may be waiting for these replicas. */
  #tellOfExtinction(before: readonly number[], after: readonly number[], { settings }: Course): void {
    before.forEach((count, population) => {
      if (count > 0 && after[population] === 0) {
        const { name } = this.swarm.populations[population];
        settings.notify(
          `${name} has died out by step ${formatCount(this.done)}, and the run goes on until its stop condition holds. To end it there, add "or count(${name}) == 0" to that.`,
        );
      }
    });
  }

  #tellOfBlockedStop(step: number, { steps, settings }: Course): void {
    if (steps === MAX_COUNT) this.failure = endlessAt(step);
    else settings.notify(blockedStopAt(step));
  }

  /** The row of the step that the skin has just ended, which is this observation of the round. */
  #rowOf(step: number, result: RoundValues, rank: number): RecordRow {
    const values = this.skin.record(step, result.observed(rank));
    const variable = values.findIndex(Number.isNaN);
    if (variable >= 0 && !this.passingNans.some(({ isRecorded }) => isRecorded))
      this.passingNans = [...this.passingNans, { id: 0, variable, isRecorded: true }];
    return (this.lastRecord = { step, values, traces: result.traced(rank) });
  }

  async observe(): Promise<RecordRow> {
    const { done, lastRecord } = this;
    if (lastRecord?.step === done) return lastRecord;
    const round = { firstStep: done + 1, steps: 0, given: NOTHING, observeAfter: [done] };
    return this.#rowOf(done, await wholeRound(this.partitions, this.plan, round), 0);
  }
}
