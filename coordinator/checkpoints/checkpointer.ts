// A run's checkpoints: when they are made, what goes into them, and the way back to the last.
import { LostAgentError, RunError, type Warn } from '../../src/base/errors.js';
import { RELEASE } from '../../src/base/package.js';
import { describeRounding } from '../../src/devices/device-info.js';
import type { Job, RecordRow } from '../../src/formats/job.js';
import type { Duty, RunState, Snapshot } from '../dynamics.js';
import type { Placement } from '../placement.js';
import type { Settings } from '../settings.js';
import type { Stopwatch } from '../stopwatch.js';
import { foreignState, type Checkpoint } from './file.js';
import type { CheckpointFolder } from './folder.js';
import { numbersOf, readFrames, readRecords } from './journal-contents.js';
import { EMPTY_JOURNAL, Journal, type JournalMark } from './journal.js';
import { saveJob } from './stored-job.js';

/** Where no number of steps is given. */
const INTERVAL_MS = 10 * 60_000;

const unlessEmpty = (mark: JournalMark): JournalMark | undefined => (mark.bytes > 0 ? mark : undefined);

export interface Checkpoints {
  readonly folder: CheckpointFolder;
  /** In steps. */
  readonly every?: number;
  /** Of a run that is resumed. It is in the folder, and was just checked. */
  readonly origin?: Checkpoint;
  readonly warn: Warn;
}

export class Checkpointer<State extends RunState> {
  /** The ways of rounding that had a part in the run, before a resume too. */
  readonly roundings: readonly string[];
  /** That which the run began with, if it is not this one. */
  readonly firstRelease: string | undefined;
  readonly #records: Journal;
  readonly #frames: Journal;
  #restored: Checkpoint | undefined;
  #isFirstLoad = true;
  #lastMs = 0;

  constructor(
    private readonly job: Job,
    private readonly snapshot: Snapshot<State>,
    private readonly placement: Placement,
    private readonly checkpoints: Checkpoints,
    private readonly settings: Settings,
  ) {
    const [{ folder, origin, warn }, { roundings }] = [checkpoints, placement];
    if (origin && !snapshot.fits(origin)) throw foreignState(origin);
    const { kinds = roundings, release = RELEASE, firstRelease } = origin?.manifest ?? {};
    this.roundings = [...new Set([...kinds, ...roundings])];
    if (this.roundings.length > kinds.length) {
      const [was, now] = [kinds, roundings].map((each) => each.map(describeRounding).join('; '));
      warn({
        message: `the run began on ${was} and continues on ${now}, so it cannot be repeated to the bit`,
      });
    }
    this.firstRelease = firstRelease ?? (release === RELEASE ? undefined : release);
    [this.#records, this.#frames] = [folder.recordsPath, folder.framesPath].map(
      (path) => new Journal(path, folder.confirmLock),
    );
    for (const [journal, mark] of [
      [this.#records, origin?.manifest.records],
      [this.#frames, origin?.manifest.frames],
    ] as const) {
      const aside = mark?.bytes ? undefined : journal.setAside();
      if (aside) warn({ message: `${journal.path} belongs to no good checkpoint, and is now ${aside}` });
    }
  }

  get hasRestored(): boolean {
    return this.#restored !== undefined;
  }

  /** Takes the state of step 0, and leaves it so if there is no good checkpoint. */
  async restore(state: State): Promise<void> {
    const { folder, origin } = this.checkpoints;
    folder.confirmLock();
    this.#restored = this.#isFirstLoad ? origin : folder.lastGood();
    this.#isFirstLoad = false;
    if (this.#restored) await this.snapshot.restore(state, this.#restored);
    else if (this.snapshot.whyNoRestart)
      throw new RunError(`no good checkpoint is left, and ${this.snapshot.whyNoRestart}`);
    this.#lastMs = this.settings.clock.nowMs();
  }

  /** Gives the rows and the frames up to the state that was restored, and forgets the later ones. */
  rewind(): { records: Iterable<RecordRow[]>; frames: Iterable<Uint8Array> } {
    const { records = EMPTY_JOURNAL, frames = EMPTY_JOURNAL } = this.#restored?.manifest ?? {};
    this.#records.rewind(records);
    this.#frames.rewind(frames);
    return {
      records: readRecords(this.#records.path, records, this.job.recorded),
      frames: readFrames(this.#frames.path, frames),
    };
  }

  record(rows: readonly RecordRow[]): void {
    this.#records.append(numbersOf(rows));
  }

  keepFrame(bytes: Uint8Array): void {
    this.#frames.append(bytes);
  }

  dutyOn(state: State, stopwatch: Stopwatch, onSaved: () => void): Duty {
    const { folder, every } = this.checkpoints;
    return {
      nextHalt: (done) => (every ? done - (done % every) + every : Infinity),
      isDue: (done, nowMs) =>
        (every ? done % every === 0 : nowMs - this.#lastMs >= INTERVAL_MS) && done !== (folder.lastStep ?? 0),
      perform: async () => {
        await stopwatch.lap();
        await this.#save(state, stopwatch);
        onSaved();
        await stopwatch.start();
      },
    };
  }

  /** Gives the failure, since that must not take the run's result along. */
  async saveLast(state: State, stopwatch: Stopwatch): Promise<RunError | undefined> {
    try {
      if (state.done !== this.checkpoints.folder.lastStep) await this.#save(state, stopwatch);
      return undefined;
    } catch (error) {
      if (!(error instanceof RunError) || error instanceof LostAgentError) throw error;
      return error;
    }
  }

  async #save(state: State, stopwatch: Stopwatch): Promise<void> {
    const { folder, every } = this.checkpoints;
    await stopwatch.timePause('checkpoints', () =>
      folder.add(state.done, async (append) => ({
        release: RELEASE,
        firstRelease: this.firstRelease,
        step: state.done,
        precision: this.settings.precision,
        backend: this.placement.backend,
        kinds: this.roundings,
        every,
        records: this.#records.mark(),
        frames: unlessEmpty(this.#frames.mark()),
        ...saveJob(this.job, append),
        ...(await this.snapshot.save(state, append)),
      })),
    );
    this.#lastMs = this.settings.clock.nowMs();
  }
}
