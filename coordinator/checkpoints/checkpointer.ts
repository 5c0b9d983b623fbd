// A run's checkpoints: when they are made, what goes into them, and the way back to the last.
import { LostAgentError, RunError, type Warn } from '../../src/base/errors.js';
import { RELEASE } from '../../src/base/package.js';
import type { Clock } from '../../src/base/timing/clock.js';
import { recordedBy, type Job } from '../../src/formats/numerical/load.js';
import type { Duty, RunState, Snapshot } from '../family.js';
import type { Placement } from '../placement.js';
import type { RecordRow } from '../result.js';
import type { Stopwatch } from '../stopwatch.js';
import { foreignState, type Checkpoint } from './file.js';
import type { CheckpointFolder } from './folder.js';
import { EMPTY_JOURNAL, Journal } from './journal.js';
import type { Manifest } from './manifest.js';
import { saveJob } from './stored-job.js';

/** Where no number of steps is given. */
const INTERVAL_MS = 10 * 60_000;

export interface CheckpointOptions {
  readonly folder: CheckpointFolder;
  /** In steps. */
  readonly every?: number;
  /** Of a run that is resumed. It is in the folder, and was just checked. */
  readonly origin?: Checkpoint;
  readonly warn: Warn;
}

export class Checkpointer<State extends RunState> {
  /** The ways of rounding that had a part in the run, before a resume too. */
  readonly kinds: readonly string[];
  /** That which the run began with, if it is not this one. */
  readonly firstRelease: string | undefined;
  /** Why the last checkpoint of all was not made. It waits until the result is out. */
  failure: RunError | undefined;
  readonly #job: Job;
  readonly #options: CheckpointOptions;
  readonly #clock: Clock;
  readonly #journal: Journal;
  readonly #run: Pick<Manifest, 'precision' | 'backend'>;
  #restored: Checkpoint | undefined;
  #isFirstLoad = true;
  #lastMs = 0;

  constructor(
    job: Job,
    private readonly snapshot: Snapshot<State>,
    { backend, kinds, precision }: Placement & Pick<Manifest, 'precision'>,
    options: CheckpointOptions,
    clock: Clock,
  ) {
    const { folder, origin, warn } = options;
    if (origin && !snapshot.fits(origin)) throw foreignState(origin);
    const earlier = origin?.manifest.kinds ?? kinds;
    this.kinds = [...new Set([...earlier, ...kinds])];
    if (this.kinds.length > earlier.length) {
      const [was, now] = [earlier, kinds].map((each) => each.join('; '));
      warn({
        message: `the run began on ${was} and continues on ${now}, so it cannot be repeated to the bit`,
      });
    }
    const { release = RELEASE, firstRelease = release === RELEASE ? undefined : release } =
      origin?.manifest ?? {};
    this.firstRelease = firstRelease;
    this.#job = job;
    this.#options = options;
    this.#clock = clock;
    this.#journal = new Journal(folder.journalPath, recordedBy(job), folder.confirmLock);
    const aside = origin?.manifest.records.bytes ? undefined : this.#journal.setAside();
    if (aside) warn({ message: `${folder.journalPath} belongs to no good checkpoint, and is now ${aside}` });
    this.#run = { precision, backend };
  }

  get hasRestored(): boolean {
    return this.#restored !== undefined;
  }

  /** Takes the state of step 0, and leaves it so if there is no good checkpoint. */
  async restore(state: State): Promise<void> {
    const { folder, origin } = this.#options;
    this.#restored = this.#isFirstLoad ? origin : folder.lastGood();
    this.#isFirstLoad = false;
    if (this.#restored) await this.snapshot.restore(state, this.#restored);
    else if (this.#job.csvFiles.some(({ values }) => !values))
      throw new RunError(
        'no good checkpoint is left, and a resumed run does not have the table that it began with',
      );
    this.#lastMs = this.#clock.nowMs();
  }

  /** Gives the rows up to the state that was restored. */
  rewindRecords(): Iterable<RecordRow[]> {
    return this.#journal.rewind(this.#restored?.manifest.records ?? EMPTY_JOURNAL);
  }

  record(rows: readonly RecordRow[]): void {
    this.#journal.append(rows);
  }

  dutyOn(stopwatch: Stopwatch): Duty<State> {
    const { folder, every } = this.#options;
    return {
      nextHalt: (done) => (every ? done - (done % every) + every : Infinity),
      isDue: (done, nowMs) =>
        (every ? done % every === 0 : nowMs - this.#lastMs >= INTERVAL_MS) && done !== (folder.lastStep ?? 0),
      perform: async (state) => {
        await stopwatch.lap();
        await this.#save(state, stopwatch);
        await stopwatch.start();
      },
    };
  }

  async saveLast(state: State, stopwatch: Stopwatch): Promise<void> {
    this.failure = undefined;
    if (state.done === this.#options.folder.lastStep) return;
    await this.#save(state, stopwatch).catch((error: unknown) => {
      if (!(error instanceof RunError) || error instanceof LostAgentError) throw error;
      this.failure = error;
    });
  }

  async #save(state: State, stopwatch: Stopwatch): Promise<void> {
    const { folder, every } = this.#options;
    await stopwatch.timePause('checkpoints', () =>
      folder.add(state.done, async (append) => ({
        release: RELEASE,
        firstRelease: this.firstRelease,
        step: state.done,
        ...this.#run,
        kinds: this.kinds,
        every,
        records: this.#journal.mark(),
        ...saveJob(this.#job, append),
        ...(await this.snapshot.save(state, append)),
      })),
    );
    this.#lastMs = this.#clock.nowMs();
  }
}
