// One run of a swarm on agents that are already started. When one is lost, all go back and split again.
import { BLOCK_SIZE, blockCountOf } from '../src/backends/blocks.js';
import { compile } from '../src/compiler/compile.js';
import type { Plan } from '../src/compiler/plan.js';
import type { Job } from '../src/formats/load.js';
import type { Balance } from '../src/model/cluster.js';
import { CapacityError, LostAgentError, RunError } from '../src/model/errors.js';
import type { RecordRow, RunResult, StatePiece } from '../src/model/result.js';
import { programCountOf, type Precision, type Swarm } from '../src/model/swarm.js';
import { counted } from '../src/report/format.js';
import type { Timeline } from '../src/timing/timeline.js';
import type { Communicator } from '../src/wire/communicator.js';
import { Balancer } from './balancer.js';
import type { Bulk } from './bulk.js';
import type { Checkpointer, CheckpointOptions } from './checkpoints/checkpointer.js';
import { finalState } from './final-state.js';
import { Partitions } from './partitions.js';
import { place, type Placement, type PlacementOptions } from './placement.js';
import { runRounds, type Duty, type LoopOptions } from './round-loop.js';
import { RunState } from './run-state.js';
import { Stopwatch } from './stopwatch.js';

const MOST_SAMPLED_BLOCKS = 256;
const MOST_SAMPLED_VALUES = 2 ** 22;

export interface CoordinatorOptions extends PlacementOptions, Omit<LoopOptions, 'stopwatch' | 'duties'> {
  readonly precision: Precision;
  readonly balance?: Balance;
  readonly digest?: boolean;
  readonly timeline?: Timeline;
  readonly checkpoints?: CheckpointOptions;
  /** The swarm is loaded, and the records come from their first row: at the start, and after each rollback. */
  readonly onBegin?: () => void;
}

export class Coordinator {
  readonly #stopwatch: Stopwatch;
  readonly #lost: string[] = [];
  #state: RunState | undefined;
  #firstStep: number | undefined;
  #loadSeconds = 0;

  private constructor(
    private readonly communicator: Communicator,
    private readonly swarm: Swarm,
    private readonly plan: Plan,
    private readonly placement: Placement,
    private readonly options: CoordinatorOptions,
    private readonly checkpointer?: Checkpointer,
  ) {
    this.#stopwatch = new Stopwatch(communicator, options.clock, options.timeline);
  }

  /** An agent that fails this early ends the run, since it is the setup that needs mending. */
  static async start(
    communicator: Communicator,
    job: Job,
    options: CoordinatorOptions,
  ): Promise<Coordinator> {
    const [{ swarm }, { checkpoints, clock }] = [job, options];
    const plan = compile(swarm, options.precision);
    const placement = await place(communicator, swarm, plan, options);
    const checkpointer =
      checkpoints &&
      new (await import('./checkpoints/checkpointer.js')).Checkpointer(
        job,
        plan,
        placement,
        checkpoints,
        clock,
      );
    return new Coordinator(communicator, swarm, plan, placement, options, checkpointer);
  }

  /** Why the checkpoint of the last step is missing, if it is. */
  get checkpointFailure(): RunError | undefined {
    return this.checkpointer?.failure;
  }

  run(): Promise<RunResult> {
    return this.#recovering(async () => {
      const { communicator, plan, options } = this;
      const stopwatch = this.#stopwatch;
      const state = await this.#load();
      this.#firstStep ??= state.done;
      await this.#beginRecords(state);
      options.onProgress?.(state.done);
      await options.watch?.(state);
      const onRecords = this.#record.bind(this);
      await runRounds(communicator, plan, state, {
        ...options,
        stopwatch,
        duties: this.#dutiesOf(state),
        onRecords,
      });
      await this.checkpointer?.saveLast(state, stopwatch);
      // This row is not kept with the checkpoint, since a longer run would not have it.
      if (options.recordEvery && state.done % options.recordEvery !== 0)
        options.onRecords?.([await state.observe()]);
      return this.#resultOf(state);
    });
  }

  /** Of one of the reported populations, once the run has given its result. Without `columns`, all its variables. */
  async *readState(
    population: number,
    { values, steps }: RunResult,
    columns?: Uint32Array,
  ): AsyncGenerator<StatePiece> {
    if (this.swarm.plain) {
      const all = Float64Array.from(values.values());
      yield {
        firstId: 0,
        count: 1,
        values: columns ? Float64Array.from(columns, (index) => all[index]) : all,
      };
      return;
    }
    for (let firstId = 0; firstId < this.swarm.populations[population].count;) {
      const piece = await this.#read(steps, population, firstId, { columns });
      yield piece;
      firstId += piece.count;
    }
  }

  /** Likewise, of blocks that are spread evenly over the ids. */
  async sampleState(population: number, { steps }: RunResult): Promise<StatePiece[]> {
    const { count, variables } = this.swarm.populations[population];
    const blocks = blockCountOf(count);
    const wanted = Math.min(
      blocks,
      MOST_SAMPLED_BLOCKS,
      Math.ceil(MOST_SAMPLED_VALUES / (BLOCK_SIZE * variables.length)),
    );
    const pieces: StatePiece[] = [];
    for (let rank = 0; rank < wanted; rank++)
      pieces.push(
        await this.#read(steps, population, BLOCK_SIZE * Math.floor(((rank + 0.5) * blocks) / wanted), {
          mostBlocks: 1,
        }),
      );
    return pieces;
  }

  #read(steps: number, ...where: Parameters<Bulk['pieceFrom']>): Promise<StatePiece> {
    return this.#recovering(async () =>
      (this.#state ?? (await this.#replay(steps))).partitions.bulk.pieceFrom(...where),
    );
  }

  /** The state of the last checkpoint, or of step 0. */
  async #load(): Promise<RunState> {
    const { communicator, swarm, plan, options } = this;
    const startMs = options.clock.nowMs();
    const partitions = await Partitions.load(communicator, plan, this.placement);
    this.#loadSeconds = (options.clock.nowMs() - startMs) / 1000;
    if (this.#lost.length === 0) communicator.when = 'at step 0';
    const state = await RunState.initial(partitions, swarm, plan);
    await this.checkpointer?.restore(state);
    if (this.#lost.length > 0)
      options.onNotice?.(
        `going on from step ${state.done}, with ${counted(partitions.devices.length, 'agent')}`,
      );
    return (this.#state = state);
  }

  /** Makes the final state again, in silence: its records and its result are out. */
  async #replay(steps: number): Promise<RunState> {
    const state = await this.#load();
    await runRounds(this.communicator, this.plan, state, {
      steps,
      clock: this.options.clock,
      stopwatch: this.#stopwatch,
    });
    return state;
  }

  async #beginRecords(state: RunState): Promise<void> {
    const { recordEvery, onBegin, onRecords } = this.options;
    onBegin?.();
    for (const rows of this.checkpointer?.rewindRecords() ?? []) onRecords?.(rows);
    if (recordEvery && !this.checkpointer?.hasRestored) this.#record([await state.observe()]);
  }

  #record(rows: readonly RecordRow[]): void {
    this.checkpointer?.record(rows);
    this.options.onRecords?.(rows);
  }

  #dutiesOf({ done, partitions }: RunState): Duty[] {
    const stopwatch = this.#stopwatch;
    const duties = this.checkpointer ? [this.checkpointer.dutyOn(stopwatch)] : [];
    if (this.options.balance === 'weight' || partitions.devices.length === 1) return duties;
    return [
      ...duties,
      new Balancer(this.plan.agents, done, { ...this.options, stopwatch, loadSeconds: this.#loadSeconds }),
    ];
  }

  async #resultOf(state: RunState): Promise<RunResult> {
    const { swarm, placement, options } = this;
    const recorded = options.recordEvery ? (await state.observe()).values : [];
    return {
      ...(await finalState(state, swarm, options.digest ?? false)),
      steps: state.done,
      ended: state.hasStopped ? 'stop' : state.done < options.steps ? 'interrupted' : 'steps',
      backend: placement.backend ?? 'mixed',
      precision: options.precision,
      devices: state.partitions.devices,
      lost: [...this.#lost],
      isMixed: (this.checkpointer ?? placement).kinds.length > 1,
      recorded: new Map(recorded.map((value, rank) => [swarm.record?.values[rank].name ?? '', value])),
      programCount: programCountOf(swarm),
      time: this.#stopwatch.timeFrom(this.#firstStep ?? 0),
    };
  }

  /** Tries until the work is done or no agent is left. Every try has fewer agents, so this ends. */
  async #recovering<T>(work: () => Promise<T>): Promise<T> {
    const { communicator, options } = this;
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (error instanceof CapacityError && this.#lost.length > 0)
          throw new RunError(`the agents that are left cannot hold the swarm: ${error.message}`);
        if (!(error instanceof LostAgentError)) throw error;
        const lost = communicator.regroup();
        // Whoever asked the run to end does not wait for it to be made again.
        const isOver = communicator.agents.length === 0 || options.signal?.aborted;
        for (const { message } of lost) if (!isOver || message !== error.message) options.onNotice?.(message);
        if (isOver) throw error;
        this.#lost.push(...lost.map(({ name }) => name));
        this.#state = undefined;
        communicator.when = 'during a recovery';
      }
    }
  }
}
