// The files that a run writes, and the page that it serves.
import type { Footage } from '../../coordinator/film.js';
import type { Settings } from '../../coordinator/settings.js';
import { tryEach } from '../base/errors.js';
import type { Job, RecordRow } from '../formats/job.js';
import type { ResumedRun } from './earlier-results.js';
import type { Outcome } from './outcome.js';
import type { RunFolder } from './run-folder.js';
import type { RunPages } from './run-pages.js';
import type { TimelineFile } from './timeline-file.js';

export interface OutputPaths {
  readonly out?: string;
  readonly overwrite?: boolean;
  readonly state?: string;
  readonly stateVariables?: readonly string[];
  readonly timeline?: string;
  readonly watch?: boolean;
  readonly watchPort?: number;
  /** The folder of the checkpoints. */
  readonly checkpoint?: string;
  /** Standard output is a script's to read. */
  readonly json?: boolean;
}

export class Outputs {
  readonly #told = new Set<string>();
  /** From when an earlier run's files were replaced, until this one's are written. */
  #isUnderWay = false;

  private constructor(
    private readonly paths: OutputPaths,
    private readonly settings: Settings,
    private readonly folder?: RunFolder,
    readonly timeline?: TimelineFile,
    readonly pages?: RunPages,
  ) {}

  /** Every path is tried before any agent is started. `earlier` is for a run that is resumed. */
  static async prepare(
    job: Job,
    settings: Settings,
    paths: OutputPaths,
    { statePaths, film }: { statePaths: readonly string[]; film?: Footage },
    earlier?: Omit<ResumedRun, 'precision'>,
  ): Promise<Outputs> {
    const { out, overwrite = false, checkpoint, watch } = paths;
    const folder =
      out === undefined
        ? undefined
        : new (await import('./run-folder.js')).RunFolder(out, job, settings.precision);
    const timeline =
      paths.timeline === undefined
        ? undefined
        : new (await import('./timeline-file.js')).TimelineFile(paths.timeline);
    const written = Object.entries({
      '--out': folder?.paths,
      '--state': statePaths,
      '--timeline': timeline && [timeline.path],
    }).flatMap(([flag, own = []]) => own.map((path) => [flag, path] as const));
    if (written.length > 0)
      (await import('./clashes.js')).refuseClashes({ job, cluster: settings.cluster, checkpoint }, written);
    const pages =
      folder || watch
        ? new (await import('./run-pages.js')).RunPages(job, settings.precision, film)
        : undefined;
    const outputs = new Outputs(paths, settings, folder, timeline, pages);
    try {
      await folder?.take(overwrite, earlier && { ...earlier, precision: settings.precision });
      if (watch) await pages?.serve(paths.watchPort);
    } catch (error) {
      outputs.close();
      throw error;
    }
    return outputs;
  }

  get takesRecords(): boolean {
    return this.pages !== undefined;
  }

  begin(): void {
    this.#isUnderWay = true;
    this.pages?.begin();
    this.folder?.begin();
    this.#checkRecords();
  }

  append(rows: readonly RecordRow[]): void {
    this.pages?.records.append(rows);
    this.folder?.append(rows);
    this.#checkRecords();
  }

  /** A run whose records cannot be written goes on for the sake of its other outputs, if it has any. */
  #checkRecords(): void {
    const { state, timeline, checkpoint, json } = this.paths;
    for (const failure of this.folder?.failures ?? []) {
      if (!(state ?? timeline ?? checkpoint ?? json)) throw failure;
      if (!this.#told.has(failure.message))
        this.settings.notify(`${failure.message}; the run goes on for its other outputs`);
      this.#told.add(failure.message);
    }
  }

  /** Tries every file, and then throws all that failed. */
  write(outcome: Outcome): Promise<void> {
    const { folder, timeline, pages } = this;
    this.#isUnderWay = false;
    folder?.endRecords();
    return tryEach([
      ...(folder?.failures ?? []).map((failure) => () => Promise.reject(failure)),
      () => folder?.writeResult(outcome),
      () => outcome.writeState(),
      () => timeline?.write(this.settings),
      async () => folder && pages && folder.writeReport(await pages.report(outcome)),
      () => pages?.showEnd(outcome),
    ]);
  }

  /** The frames up to a failure are those that tell most. If they cannot be written, the failure is still the news. */
  async showFailure(why: string): Promise<void> {
    const { folder, pages } = this;
    if (this.#isUnderWay && folder && pages)
      await folder.writeReport(await pages.report(why)).catch(() => undefined);
    await pages?.showEnd(why);
  }

  close(): void {
    this.pages?.live?.close();
    this.folder?.close();
  }
}
