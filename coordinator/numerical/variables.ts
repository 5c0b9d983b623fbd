// Reads and writes the variables of an open simulation, between its steps.
import { flagPlace } from '../../src/base/errors.js';
import type { Precision } from '../../src/kernel/precision.js';
import { compile } from '../../src/numerical/compiler/compile.js';
import { apply, mapOperands, number, type Expression } from '../../src/numerical/model/expression.js';
import type { Located } from '../../src/numerical/model/names.js';
import type { Swarm } from '../../src/numerical/model/swarm.js';
import type { SwarmState } from './state.js';
import { gatherValues, scatterValues } from './values.js';

interface Setting extends Located {
  /** For all replicas, or for each. */
  readonly value: number | Float64Array;
}

const aStepLater = (expression: Expression): Expression =>
  expression.kind === 'step' ? apply('add', expression, number(1)) : mapOperands(expression, aStepLater);

/** In place of its records, the swarm observes the aggregates that the next step's inputs will read. */
export function observingCarried(swarm: Swarm, precision: Precision): Swarm {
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

export class Variables {
  /** Of a plain model, until its next step. */
  #values: Float64Array | undefined;
  /** Replicas were written since the skin's inputs got their aggregates. */
  #isStale = false;

  constructor(
    private readonly swarm: Swarm,
    private readonly state: SwarmState,
  ) {}

  /** Makes the skin see what was written. An earlier stop does not hold the step back. */
  async beforeStepping(): Promise<void> {
    const { state } = this;
    this.#values = undefined;
    state.hasStopped = false;
    if (!this.#isStale) return;
    state.lastRecord = undefined;
    state.skin.carried = Float64Array.from((await state.observe()).values);
    this.#isStale = false;
  }

  async #plainValues(): Promise<Float64Array> {
    return (this.#values ??= await gatherValues(this.state, this.swarm));
  }

  async read({ population, index }: Located): Promise<Float64Array> {
    if (this.swarm.plain) return (await this.#plainValues()).slice(index, index + 1);
    if (population === undefined) return this.state.skin.variables.slice(index, index + 1);
    return this.state.partitions.bulk.gatherWhole(population, Uint32Array.of(index));
  }

  async write(settings: readonly Setting[]): Promise<void> {
    const [{ swarm, state }, { plan }] = [this, this.state];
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
    this.#isStale = this.state.plan.skin.carriedCount > 0;
    return this.state.partitions.bulk.fill(population, {
      columns: [index],
      load: (firstId, count) =>
        typeof value === 'number'
          ? new Float64Array(count).fill(value)
          : value.subarray(firstId, firstId + count),
    });
  }
}
