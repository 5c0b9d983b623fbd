// One run on agents that are already started. When one is lost, all go back and split again.
import { CapacityError, LostAgentError, RunError } from '../src/base/errors.js';
import type { Timeline } from '../src/base/timing/timeline.js';
import { counted } from '../src/base/words.js';
import type { Balance } from '../src/formats/cluster/cluster.js';
import type { Job } from '../src/formats/numerical/load.js';
import type { Communicator } from '../src/wire/communicator.js';
import type { Checkpointer, CheckpointOptions } from './checkpoints/checkpointer.js';
import type { Duty, Family, ReadFinal, RunState } from './family.js';
import { place, type Placement, type PlacementOptions } from './placement.js';
import type { RecordRow, RunResult } from './result.js';
import { runRounds, type LoopOptions } from './round-loop.js';
import { Stopwatch } from './stopwatch.js';

export interface CoordinatorOptions<State>
  extends PlacementOptions, Omit<LoopOptions<State>, 'stopwatch' | 'duties'> {
  readonly balance?: Balance;
  readonly digest?: boolean;
  readonly timeline?: Timeline;
  readonly checkpoints?: CheckpointOptions;
  /** The system is loaded, and the records come from their first row: at the start, and after each rollback. */
  readonly onBegin?: () => void;
}

export class Coordinator<State extends RunState, Final> {
  readonly #stopwatch: Stopwatch;
  readonly #lost: string[] = [];
  #state: State | undefined;
  #firstStep: number | undefined;
  #loadSeconds = 0;
  #failure: RunError | undefined;

  private constructor(
    private readonly communicator: Communicator,
    private readonly family: Family<State, Final>,
    private readonly placement: Placement,
    private readonly options: CoordinatorOptions<State>,
    private readonly checkpointer?: Checkpointer<State>,
  ) {
    this.#stopwatch = new Stopwatch(communicator, options.clock, options.timeline);
  }

  /** An agent that fails this early ends the run, since it is the setup that needs mending. */
  static async start<State extends RunState, Final>(
    communicator: Communicator,
    job: Job,
    family: Family<State, Final>,
    options: CoordinatorOptions<State>,
  ): Promise<Coordinator<State, Final>> {
    const { checkpoints, clock } = options;
    const placement = await place(communicator, family.demands(options.steps), options);
    const checkpointer =
      checkpoints &&
      new (await import('./checkpoints/checkpointer.js')).Checkpointer(
        job,
        await family.snapshot(),
        { ...placement, precision: family.precision },
        checkpoints,
        clock,
      );
    return new Coordinator(communicator, family, placement, options, checkpointer);
  }

  /** What went wrong though the run has a result. It waits until that is out. */
  get failures(): RunError[] {
    return [this.#failure, this.checkpointer?.failure].filter((failure) => failure !== undefined);
  }

  run(): Promise<RunResult & Final> {
    return this.#recovering(async () => {
      const { communicator, options } = this;
      const stopwatch = this.#stopwatch;
      const state = await this.#load();
      this.#firstStep ??= state.done;
      await this.#beginRecords(state);
      options.onProgress?.(state.done);
      await options.watch?.(state);
      const onRecords = this.#record.bind(this);
      await runRounds(communicator, state, {
        ...options,
        stopwatch,
        duties: this.#dutiesOf(state),
        onRecords,
      });
      this.#failure = state.failure;
      await this.checkpointer?.saveLast(state, stopwatch);
      // This row is not kept with the checkpoint, since a longer run would not have it.
      if (options.recordEvery && state.done % options.recordEvery !== 0)
        options.onRecords?.([await state.observe()]);
      return this.#resultOf(state);
    });
  }

  /** Once the run has given its result. */
  readerAfter({ steps }: RunResult): ReadFinal<State> {
    return (work) => this.#recovering(async () => work(this.#state ?? (await this.#replay(steps))));
  }

  /** The state of the last checkpoint, or of step 0. */
  async #load(): Promise<State> {
    const { communicator, options } = this;
    const startMs = options.clock.nowMs();
    const initial = await this.family.load(this.placement);
    this.#loadSeconds = (options.clock.nowMs() - startMs) / 1000;
    if (this.#lost.length === 0) communicator.when = 'at step 0';
    const state = await initial();
    await this.checkpointer?.restore(state);
    if (this.#lost.length > 0)
      options.onNotice?.(`going on from step ${state.done}, with ${counted(state.devices.length, 'agent')}`);
    return (this.#state = state);
  }

  /** Makes the final state again, in silence: its records and its result are out. */
  async #replay(steps: number): Promise<State> {
    const state = await this.#load();
    await runRounds(this.communicator, state, {
      steps,
      clock: this.options.clock,
      stopwatch: this.#stopwatch,
    });
    return state;
  }

  async #beginRecords(state: State): Promise<void> {
    const { recordEvery, onBegin, onRecords } = this.options;
    onBegin?.();
    for (const rows of this.checkpointer?.rewindRecords() ?? []) onRecords?.(rows);
    if (recordEvery && !this.checkpointer?.hasRestored) this.#record([await state.observe()]);
  }

  #record(rows: readonly RecordRow[]): void {
    this.checkpointer?.record(rows);
    this.options.onRecords?.(rows);
  }

  #dutiesOf(state: State): Duty<State>[] {
    const stopwatch = this.#stopwatch;
    const balancer =
      state.devices.length > 1
        ? this.family.balancer(state, { ...this.options, stopwatch, loadSeconds: this.#loadSeconds })
        : undefined;
    return [this.checkpointer?.dutyOn(stopwatch), balancer].filter((duty) => duty !== undefined);
  }

  async #resultOf(state: State): Promise<RunResult & Final> {
    const { family, placement, options } = this;
    return {
      ...(await family.finalOf(state, options.digest ?? false)),
      steps: state.done,
      ended: state.hasStopped ? family.ending : state.done < options.steps ? 'interrupted' : 'steps',
      backend: placement.backend ?? 'mixed',
      precision: family.precision,
      devices: state.devices,
      lost: [...this.#lost],
      isMixed: (this.checkpointer ?? placement).kinds.length > 1,
      firstRelease: this.checkpointer?.firstRelease,
      programCount: family.programCount,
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
