// A run that its caller steps, and whose variables it reads and writes in between.
import { flagPlace } from '../../src/base/errors.js';
import type { Precision } from '../../src/kernel/precision.js';
import { compile } from '../../src/numerical/compiler/compile.js';
import type { Plan } from '../../src/numerical/compiler/plan.js';
import { apply, number, type Expression } from '../../src/numerical/model/expression.js';
import type { Swarm } from '../../src/numerical/model/swarm.js';
import type { Communicator } from '../../src/wire/communicator.js';
import { place, type Placement, type PlacementOptions } from '../placement.js';
import { runRounds } from '../round-loop.js';
import { demandsOf } from './demands.js';
import { Partitions } from './split-swarm.js';
import { SwarmState } from './state.js';
import { gatherValues, scatterValues } from './values.js';

/** A variable of the skin, or of one of the reported populations. */
interface Address {
  readonly population?: number;
  readonly index: number;
}

interface Setting extends Address {
  /** For all replicas, or for each. */
  readonly value: number | Float64Array;
}

const aStepLater = (expression: Expression): Expression =>
  expression.kind === 'step'
    ? apply('add', expression, number(1))
    : expression.kind === 'apply'
      ? { ...expression, operands: expression.operands.map(aStepLater) }
      : expression;

/** In place of its records, the swarm observes the aggregates that the next step's inputs will read. */
function observingCarried(swarm: Swarm, precision: Precision): Swarm {
  if (swarm.plain) return swarm;
  const { exchange, skin } = compile(swarm, precision, 'none');
  const place = flagPlace('', '');
  const values = exchange.up
    .slice(0, skin.carriedCount)
    .flatMap((item) =>
      item.kind === 'aggregate'
        ? { name: '', value: { ...item, operand: aStepLater(item.operand) }, place }
        : [],
    );
  return { ...swarm, record: { every: 1, values, traces: [] } };
}

export class HeldRun {
  /** Of a plain model, until its next step. */
  #values: Float64Array | undefined;
  /** Replicas were written since the skin's inputs got their aggregates. */
  #isStale = false;

  private constructor(
    private readonly communicator: Communicator,
    private readonly swarm: Swarm,
    private readonly plan: Plan,
    private readonly placement: Placement,
    private state: SwarmState,
  ) {}

  /** The agents stay where an earlier run has put them, if there was one. */
  static async open(
    communicator: Communicator,
    swarm: Swarm,
    precision: Precision,
    options: PlacementOptions | HeldRun,
  ): Promise<HeldRun> {
    const plan = compile(observingCarried(swarm, precision), precision, 'none');
    const placement =
      options instanceof HeldRun
        ? options.placement
        : await place(communicator, demandsOf(swarm, plan, options.steps), options);
    const partitions = await Partitions.load(communicator, plan, placement);
    return new HeldRun(
      communicator,
      swarm,
      plan,
      placement,
      await SwarmState.initial(partitions, swarm, plan),
    );
  }

  /** Takes the place of this one, on the same agents. A seed is part of the kernels, so a new one needs that. */
  replacedBy(swarm: Swarm): Promise<HeldRun> {
    return HeldRun.open(this.communicator, swarm, this.plan.agents.precision, this);
  }

  get steps(): number {
    return this.state.done;
  }

  get hasStopped(): boolean {
    return this.state.hasStopped;
  }

  async reset(): Promise<void> {
    this.#isStale = false;
    this.#values = undefined;
    this.state = await SwarmState.initial(this.state.partitions, this.swarm, this.plan);
  }

  /** An earlier stop does not hold it back. */
  async stepTo(steps: number, signal?: AbortSignal): Promise<void> {
    const { communicator, state } = this;
    if (steps === state.done) return;
    this.#values = undefined;
    state.hasStopped = false;
    if (this.#isStale) {
      state.lastRecord = undefined;
      state.skin.carried = Float64Array.from((await state.observe()).values);
      this.#isStale = false;
    }
    await runRounds(communicator, state, { steps, signal, clock: communicator.clock });
  }

  async #plainValues(): Promise<Float64Array> {
    return (this.#values ??= await gatherValues(this.state, this.swarm));
  }

  async read({ population, index }: Address): Promise<Float64Array> {
    if (this.swarm.plain) return (await this.#plainValues()).slice(index, index + 1);
    if (population === undefined) return this.state.skin.variables.slice(index, index + 1);
    return this.state.partitions.bulk.gatherWhole(population, Uint32Array.of(index));
  }

  async write(settings: readonly Setting[]): Promise<void> {
    const { swarm, state, plan } = this;
    const onlyValue = ({ value }: Setting): number => (typeof value === 'number' ? value : value[0]);
    if (swarm.plain) {
      const [values, round] = [
        await this.#plainValues(),
        plan.agents.precision === 'f32' ? Math.fround : Number,
      ];
      for (const setting of settings) values[setting.index] = round(onlyValue(setting));
      return scatterValues(state, swarm, values);
    }
    for (const setting of settings) {
      if (setting.population === undefined) state.skin.variables[setting.index] = onlyValue(setting);
      else await this.#writeColumn(setting.population, setting);
    }
  }

  #writeColumn(population: number, { index, value }: Setting): Promise<void> {
    this.#isStale = this.plan.skin.carriedCount > 0;
    return this.state.partitions.bulk.fill(population, {
      columns: [index],
      load: (firstId, count) =>
        typeof value === 'number'
          ? new Float64Array(count).fill(value)
          : value.subarray(firstId, firstId + count),
    });
  }
}
