// The files that a run writes.
import type { Settings } from '../../coordinator/settings.js';
import { tryEach } from '../base/errors.js';
import type { Job, RecordRow } from '../formats/job.js';
import type { ResumedRun } from './earlier-results.js';
import type { Outcome } from './outcome.js';
import type { RunFolder } from './run-folder.js';
import type { TimelineFile } from './timeline-file.js';

export interface OutputPaths {
  readonly out?: string;
  readonly overwrite?: boolean;
  readonly state?: string;
  readonly stateVariables?: readonly string[];
  readonly timeline?: string;
  /** The folder of the checkpoints. */
  readonly checkpoint?: string;
  /** Standard output is a script's to read. */
  readonly json?: boolean;
}

export class Outputs {
  readonly #told = new Set<string>();

  private constructor(
    private readonly paths: OutputPaths,
    private readonly settings: Settings,
    private readonly folder?: RunFolder,
    readonly timeline?: TimelineFile,
  ) {}

  /** Every path is tried before any agent is started. `records` are those of a run that is resumed. */
  static async prepare(
    job: Job,
    settings: Settings,
    paths: OutputPaths,
    statePaths: readonly string[],
    records?: ResumedRun['records'],
  ): Promise<Outputs> {
    const { out, overwrite = false, checkpoint } = paths;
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
    await folder
      ?.take(overwrite, records && { precision: settings.precision, records })
      .catch((error: unknown) => {
        folder.close();
        throw error;
      });
    return new Outputs(paths, settings, folder, timeline);
  }

  get takesRecords(): boolean {
    return this.folder !== undefined;
  }

  begin(): void {
    this.folder?.begin();
    this.#checkRecords();
  }

  append(rows: readonly RecordRow[]): void {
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
    const { folder, timeline } = this;
    folder?.endRecords();
    return tryEach([
      ...(folder?.failures ?? []).map((failure) => () => Promise.reject(failure)),
      () => folder?.writeResult(outcome),
      () => outcome.writeState(),
      () => timeline?.write(this.settings),
      () => folder?.writeReport(outcome),
    ]);
  }

  close(): void {
    this.folder?.close();
  }
}
