// Single timed pieces of a swarm's work.
import { BLOCK_SIZE, blockCountOf, firstColumns, sizeOf } from '../../../src/numerical/engines/blocks.js';
import type { Driver } from '../../driver.js';
import {
  BULK_VALUES,
  timeMoving,
  timeSteps,
  type Moving,
  type Stepping,
  type Trials,
} from '../../profile/subject.js';
import { Bulk, type Blocks } from '../bulk.js';
import type { SwarmState } from '../state.js';

export class SwarmTrials implements Trials {
  /** It is kept, since its pieces start small and grow. */
  #bulk: Bulk | undefined;

  /** A resized swarm has no stop condition that means anything. */
  constructor(
    private readonly driver: Driver<SwarmState>,
    private readonly isResized = false,
  ) {}

  get devices(): readonly string[] {
    return this.driver.state.devices;
  }

  step(steps: number, mostMs?: number): Promise<Stepping> {
    return timeSteps(this.driver, steps, mostMs, (state) => {
      if (this.isResized && !state.plan.skin.hasLookahead) state.hasStopped = false;
      state.failure = undefined;
    });
  }

  /** Some of each agent's part of the largest population, which is written back as a table is. */
  async bulk(): Promise<{ gather: Moving; scatter: Moving } | undefined> {
    const { plan, partitions } = this.driver.state;
    const { communicator, split } = partitions;
    const sizes = plan.agents.populations.map(({ count, variableCount }) => count * variableCount);
    const population = sizes.indexOf(Math.max(...sizes));
    if (!(sizes[population] > 0)) return undefined;
    const { count, variableCount } = plan.agents.populations[population];
    const fraction = Math.min(1, BULK_VALUES / (blockCountOf(count) * BLOCK_SIZE * variableCount));
    const starts = split.map((ranges) =>
      ranges.map((range) => ({ first: range.first, end: range.first + Math.ceil(sizeOf(range) * fraction) })),
    );
    const bulk = (this.#bulk ??= new Bulk(communicator, plan.agents, starts));

    const pieces: Blocks[] = [];
    let values = 0;
    const gather = await timeMoving(communicator, async () => {
      await bulk.gather(population, (range, data) => {
        pieces.push({ ...range, load: () => data });
        values += data.length;
      });
      return values;
    });
    const scatter = await timeMoving(communicator, () =>
      bulk.scatter(population, firstColumns(variableCount), pieces).then(() => values),
    );
    return { gather, scatter };
  }
}
