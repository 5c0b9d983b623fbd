// Steps a system on agents that are placed already: for a whole run, an open simulation or a trial of a profile.
import { CapacityError, ExhaustedError, LostAgentError, RunError } from '../src/base/errors.js';
import { Breather } from '../src/base/timing/clock.js';
import type { Timeline } from '../src/base/timing/timeline.js';
import { counted } from '../src/base/words.js';
import type { RecordRow } from '../src/formats/job.js';
import type { Communicator } from '../src/wire/communicator.js';
import { dutiesTo, type Audience, type Standing } from './audience.js';
import { Balancer } from './balancer.js';
import type { Checkpointer } from './checkpoints/checkpointer.js';
import type { Duty, Dynamics, ReadFinal, RunState } from './dynamics.js';
import type { Film } from './film.js';
import type { Placement } from './placement.js';
import type { RunResult } from './result.js';
import type { Settings } from './settings.js';
import { Stopwatch } from './stopwatch.js';

/** Who hears of a run as it goes. */
export interface Observer<State> {
  /** The system is loaded, and the records come from their first row: at the start, and after each rollback. */
  readonly onBegin?: () => void;
  readonly onRecords?: (rows: readonly RecordRow[]) => void;
  readonly onProgress?: (step: number) => void;
  /** Sees the state after every round. */
  readonly watch?: (state: State) => Promise<void>;
  /** The next step after which a round must end for `watch`. By default, each. */
  readonly nextWatched?: (done: number) => number;
  readonly film?: Film<State>;
  readonly audience?: Audience;
  readonly timeline?: Timeline;
}

/** What is driven, where, and how far at most. */
export interface Drive<State extends RunState, Final> extends Observer<State> {
  readonly communicator: Communicator;
  readonly placement: Placement;
  readonly dynamics: Dynamics<State, Final>;
  readonly settings: Settings;
  readonly steps: number;
  readonly recordEvery?: number;
  readonly checkpointer?: Checkpointer<State>;
}

/** What the step loop keeps from one call to the next. */
interface Stepping {
  readonly round: (halt: number) => Promise<void>;
  readonly duties: readonly Duty[];
}

export class Driver<State extends RunState, Final = unknown> {
  stopwatch: Stopwatch;
  /** What went wrong though the run has a result. It waits until that is out. */
  failures: readonly RunError[] = [];
  readonly #lost: string[] = [];
  readonly #breather = new Breather();
  #loaded: { state: State; readonly seconds: number } | undefined;
  #stepping: Stepping | undefined;
  #firstStep: number | undefined;
  #hasRecovered = false;
  #exhaustion: ExhaustedError | undefined;

  constructor(readonly drive: Drive<State, Final>) {
    this.stopwatch = new Stopwatch(drive.communicator, drive.settings.clock, drive.timeline);
  }

  /** Opens the partitions, and gives the state of the last checkpoint or of step 0. */
  async load(): Promise<State> {
    const { communicator, placement, dynamics, settings, checkpointer } = this.drive;
    const startMs = settings.clock.nowMs();
    const initial = await dynamics.load(communicator, placement);
    const seconds = (settings.clock.nowMs() - startMs) / 1000;
    if (!this.#hasRecovered) communicator.when = 'at step 0';
    const state = await initial();
    await checkpointer?.restore(state);
    if (this.#hasRecovered)
      settings.notify(`going on from step ${state.done}, with ${counted(state.devices.length, 'agent')}`);
    [this.#loaded, this.#stepping] = [{ state, seconds }, undefined];
    return state;
  }

  get state(): State {
    if (!this.#loaded) throw new Error('no system is loaded');
    return this.#loaded.state;
  }

  /** Goes back to step 0 on the same partitions, with a fresh stopwatch. */
  async restart(): Promise<State> {
    if (!this.#loaded) return this.load();
    this.resetStopwatch();
    return (this.#loaded.state = await this.drive.dynamics.restart(this.state));
  }

  /** The steps so far no longer count. */
  resetStopwatch(): void {
    const { communicator, settings } = this.drive;
    [this.stopwatch, this.#stepping] = [new Stopwatch(communicator, settings.clock), undefined];
  }

  /** `isReplay` leaves out all but the steps themselves. */
  async #beginStepping(isReplay = false): Promise<Stepping> {
    const { state, stopwatch } = this;
    const { communicator, dynamics, settings, steps, recordEvery, checkpointer, film, audience } = this.drive;
    const course = { settings, steps, stopwatch, ...(!isReplay && { recordEvery, onRecords: this.#record }) };
    const workload = state.devices.length > 1 ? dynamics.workload(state, settings) : undefined;
    const duties = [
      checkpointer?.dutyOn(state, stopwatch, () => communicator.forgetBrokenLinks()),
      workload && new Balancer(state, workload, course, communicator.weights, this.#loaded?.seconds ?? 0),
      audience && dutiesTo(audience, state, film, course, () => this.#standing()),
    ].flatMap((duty) => (duty && !isReplay ? duty : []));
    const round = state.rounds(course);
    communicator.when = `after step ${state.done}`;
    await stopwatch.start();
    return (this.#stepping = { round, duties });
  }

  async #standing(): Promise<Standing> {
    const { state, stopwatch } = this;
    await stopwatch.lap();
    return {
      step: state.done,
      devices: state.devices,
      lost: this.#lost,
      time: stopwatch.timeFrom(this.#firstStep ?? 0),
    };
  }

  /** The one step loop. It ends at `last`, or after the round in which the system stops or the signal comes. */
  async stepTo(last: number, signal?: AbortSignal, observer: Observer<State> = this.drive): Promise<void> {
    const [{ state }, { communicator, settings }] = [this, this.drive];
    const { onProgress, film, watch, nextWatched = (done: number) => done + 1 } = observer;
    const { round, duties } = this.#stepping ?? (await this.#beginStepping());
    while (state.done < last && !state.hasStopped && !state.failure && !signal?.aborted) {
      let halt = Math.min(
        last,
        watch ? nextWatched(state.done) : Infinity,
        film?.nextAfter(state.done) ?? Infinity,
      );
      for (const duty of duties) {
        halt = Math.min(halt, duty.nextHalt?.(state.done) ?? halt);
        if (!duty.isDue(state.done, settings.clock.nowMs())) continue;
        communicator.when = `after step ${state.done}`;
        await duty.perform();
      }
      await round(halt);
      onProgress?.(state.done);
      if (film?.isDue(state.done)) await this.stopwatch.pauseFor('frames', () => this.#takeFrame(film));
      if (watch) await watch(state);
      if (this.#breather.isDue) await this.#breather.breathe();
    }
    communicator.when = `after step ${state.done}`;
  }

  readonly #record = (rows: readonly RecordRow[]): void => {
    this.drive.checkpointer?.record(rows);
    this.drive.onRecords?.(rows);
  };

  async #takeFrame(film: Film<State>): Promise<void> {
    const { bytes } = await film.take(this.state);
    this.drive.checkpointer?.keepFrame(bytes);
  }

  /** A whole run. When an agent is lost, all go back to the last checkpoint and split again. */
  run(): Promise<RunResult & Final> {
    const { settings, steps, recordEvery, checkpointer, film, onBegin, onRecords, onProgress, watch } =
      this.drive;
    return this.#recovering(async () => {
      const state = await this.load();
      this.#firstStep ??= state.done;
      onBegin?.();
      const { records = [], frames = [] } = checkpointer?.rewind() ?? {};
      for (const rows of records) onRecords?.(rows);
      film?.rewind(frames);
      if (film?.stills.length === 0) await this.#takeFrame(film);
      if (recordEvery && !checkpointer?.hasRestored) this.#record([await state.observe()]);
      onProgress?.(state.done);
      await watch?.(state);
      await this.stepTo(this.#exhaustion?.lastStep ?? steps, settings.signal);
      await this.stopwatch.lap();
      this.failures = [
        state.failure,
        this.#exhaustion,
        await checkpointer?.saveLast(state, this.stopwatch),
      ].flatMap((each) => each ?? []);
      // This row and this frame are not kept with the checkpoint, since a longer run would not have them.
      if (recordEvery && state.done % recordEvery !== 0) onRecords?.([await state.observe()]);
      if (film && film.stills.at(-1)?.step !== state.done) await film.take(state);
      return this.#resultOf(state);
    });
  }

  /** Once the run has given its result. A final state that is lost is made again in silence, since its records are out. */
  readerAfter({ steps }: RunResult): ReadFinal<State> {
    return (work) =>
      this.#recovering(async () => {
        if (!this.#loaded) {
          await this.load();
          await this.#beginStepping(true);
          await this.stepTo(steps, undefined, {});
        }
        return work(this.state);
      });
  }

  async #resultOf(state: State): Promise<RunResult & Final> {
    const { dynamics, placement, settings, steps, checkpointer } = this.drive;
    return {
      ...(await dynamics.finalOf(state, settings.digest ?? false)),
      steps: state.done,
      ended: state.hasStopped ? dynamics.ending : state.done < steps ? 'interrupted' : 'steps',
      backend: placement.backend ?? 'mixed',
      gpuApi: placement.inexactApi,
      precision: settings.precision,
      devices: state.devices,
      lost: [...this.#lost],
      isMixed: (checkpointer ?? placement).roundings.length > 1,
      firstRelease: checkpointer?.firstRelease,
      programCount: dynamics.programCount,
      time: this.stopwatch.timeFrom(this.#firstStep ?? 0),
    };
  }

  /** Tries until the work is done or no agent is left. Each try has fewer agents, a later checkpoint, an earlier end or one more broken link, so this ends. */
  async #recovering<T>(work: () => Promise<T>): Promise<T> {
    const { communicator, settings, checkpointer } = this.drive;
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (
          error instanceof ExhaustedError &&
          checkpointer &&
          error.lastStep < (this.#exhaustion?.lastStep ?? Infinity)
        ) {
          // The agents are in the middle of a step, so the last whole state is made again for a checkpoint.
          [this.#exhaustion, this.#loaded] = [error, undefined];
          continue;
        }
        if (error instanceof CapacityError && this.#lost.length > 0)
          throw new RunError(`the agents that are left cannot hold the swarm: ${error.message}`);
        if (!(error instanceof LostAgentError)) throw error;
        const lost = communicator.regroup();
        // Whoever asked the run to end does not wait for it to be made again.
        const isOver = communicator.agents.length === 0 || settings.signal?.aborted;
        for (const { message } of lost) if (!isOver || message !== error.message) settings.notify(message);
        if (isOver) throw error;
        if (lost.length === 0) settings.notify(error.message);
        this.#hasRecovered = true;
        this.#lost.push(...lost.map(({ name }) => name));
        this.#loaded = undefined;
        communicator.when = 'during a recovery';
      }
    }
  }
}
