// Single timed pieces of a swarm's work.
import type { Plan } from '../../../src/numerical/compiler/plan.js';
import { BLOCK_SIZE, blockCountOf, firstColumns, sizeOf } from '../../../src/numerical/engines/blocks.js';
import type { Swarm } from '../../../src/numerical/model/swarm.js';
import type { Communicator } from '../../../src/wire/communicator.js';
import type { Placement } from '../../placement.js';
import {
  BULK_VALUES,
  timeMoving,
  timeSteps,
  type Moving,
  type Stepping,
  type Trials,
} from '../../profile/subject.js';
import { Bulk, type Blocks } from '../bulk.js';
import { Partitions } from '../split-swarm.js';
import { SwarmState } from '../state.js';

export class SwarmTrials implements Trials {
  /** It is kept, since its pieces start small and grow. */
  #bulk: Bulk | undefined;

  private constructor(
    private readonly plan: Plan,
    private readonly partitions: Partitions,
    private readonly swarm?: Swarm,
  ) {}

  /** Without `swarm`, the plan is one of another size: it has no presets, and `stop` means nothing in it. */
  static async load(
    communicator: Communicator,
    plan: Plan,
    placement: Pick<Placement, 'seats'>,
    swarm?: Swarm,
  ): Promise<SwarmTrials> {
    return new SwarmTrials(
      plan,
      await Partitions.load(communicator, plan, placement, { timesKernels: true }),
      swarm,
    );
  }

  get devices(): readonly string[] {
    return this.partitions.devices;
  }

  async step(steps: number, mostMs?: number, mostStepsPerRound?: number): Promise<Stepping> {
    const { partitions, swarm, plan } = this;
    const state = await SwarmState.initial(partitions, swarm ?? { populations: [] }, plan);
    const onProgress = (): void => {
      if (!swarm && !plan.skin.hasLookahead) state.hasStopped = false;
    };
    return timeSteps(partitions.communicator, state, { steps, mostMs }, () => ({
      mostStepsPerRound,
      onProgress,
    }));
  }

  /** Some of each agent's part of the largest population, which is written back as a table is. */
  async bulk(): Promise<{ gather: Moving; scatter: Moving } | undefined> {
    const [{ plan }, { communicator, split }] = [this, this.partitions];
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
