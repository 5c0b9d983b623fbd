// Single timed pieces of work, on the agents that the communicator is using.
import { performance } from 'node:perf_hooks';
import { blockCountOf, BLOCK_SIZE, firstColumns, sizeOf } from '../../src/backends/blocks.js';
import type { Plan } from '../../src/compiler/plan.js';
import type { SteppingTime } from '../../src/model/result.js';
import type { Swarm } from '../../src/model/swarm.js';
import type { Communicator } from '../../src/wire/communicator.js';
import { Bulk, type Blocks } from '../bulk.js';
import { Partitions } from '../partitions.js';
import type { Placement } from '../placement.js';
import { runRounds } from '../round-loop.js';
import { RunState } from '../run-state.js';
import { Stopwatch } from '../stopwatch.js';

/** Over all agents. As JSON, so many take a good part of a second. */
const BULK_VALUES = 2 ** 19;

export interface Stepping extends SteppingTime {
  readonly steps: number;
  readonly hasStopped: boolean;
  /** In which the coordinator's own thread was not idle. */
  readonly activeSeconds: number;
}

export interface Moving extends SteppingTime {
  readonly values: number;
}

export class Trials {
  /** It is kept, since its pieces start small and grow. */
  #bulk: Bulk | undefined;

  private constructor(
    private readonly communicator: Communicator,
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
  ): Promise<Trials> {
    const partitions = await Partitions.load(communicator, plan, placement, { timesKernels: true });
    return new Trials(communicator, plan, partitions, swarm);
  }

  get devices(): readonly string[] {
    return this.partitions.devices;
  }

  async unload(): Promise<void> {
    await this.communicator.broadcast({ kind: 'unload' });
  }

  /** From step 0, until `steps` are run, the swarm stops or the time is up. */
  async step(steps: number, mostMs = Infinity, mostStepsPerRound?: number): Promise<Stepping> {
    const { communicator, swarm, plan } = this;
    const { clock } = communicator;
    const state = await RunState.initial(this.partitions, swarm ?? { populations: [] }, plan);
    const [stopwatch, timeUp, endMs] = [
      new Stopwatch(communicator, clock),
      new AbortController(),
      clock.nowMs() + mostMs,
    ];
    const onProgress = (): void => {
      if (!swarm && !plan.skin.hasLookahead) state.hasStopped = false;
      if (mostMs < Infinity && clock.nowMs() > endMs) timeUp.abort();
    };
    const before = performance.eventLoopUtilization();
    await runRounds(communicator, plan, state, {
      steps,
      clock,
      stopwatch,
      mostStepsPerRound,
      signal: timeUp.signal,
      onProgress,
    });
    const activeSeconds = performance.eventLoopUtilization(before).active / 1000;
    return { ...stopwatch.timeFrom(0), steps: state.done, hasStopped: state.hasStopped, activeSeconds };
  }

  /** Reads some of each agent's part of the largest population, as a checkpoint does, and writes it back, as a table is. */
  async bulk(): Promise<{ gather: Moving; scatter: Moving } | undefined> {
    const {
      communicator,
      plan,
      partitions: { split },
    } = this;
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
    const timed = async (work: () => Promise<void>): Promise<Moving> => {
      const stopwatch = new Stopwatch(communicator, communicator.clock);
      await stopwatch.start();
      await stopwatch.countRound(work);
      await stopwatch.lap();
      return { ...stopwatch.timeFrom(0), values };
    };
    const gather = await timed(() =>
      bulk.gather(population, (range, data) => {
        pieces.push({ ...range, load: () => data });
        values += data.length;
      }),
    );
    return {
      gather,
      scatter: await timed(() => bulk.scatter(population, firstColumns(variableCount), pieces)),
    };
  }
}
