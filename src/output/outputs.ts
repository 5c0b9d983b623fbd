// The files that a run writes.
import type { MembraneReader } from '../../coordinator/active/reader.js';
import type { SwarmReader } from '../../coordinator/numerical/reader.js';
import type { RecordRow } from '../../coordinator/result.js';
import { InputError, tryEach } from '../base/errors.js';
import type { Cluster } from '../formats/cluster/cluster.js';
import { isActive, type Job } from '../formats/numerical/load.js';
import type { MembraneFile } from './active/state-file.js';
import type { ResumedRun } from './earlier-results.js';
import type { StateFiles } from './numerical/state-files.js';
import type { RunFolder } from './run-folder.js';
import type { TimelineFile } from './timeline-file.js';

export interface OutputOptions {
  readonly out?: string;
  readonly overwrite?: boolean;
  readonly state?: string;
  readonly stateVariables?: readonly string[];
  readonly timeline?: string;
  /** The folder of the checkpoints. */
  readonly checkpoint?: string;
  /** Standard output is a script's to read. */
  readonly json?: boolean;
  readonly resumed?: ResumedRun;
  readonly onNotice?: (message: string) => void;
}

export type FinalReader = SwarmReader | MembraneReader;

export class Outputs {
  readonly #told = new Set<string>();

  private constructor(
    private readonly options: OutputOptions,
    private readonly folder?: RunFolder,
    private readonly stateFiles?: StateFiles,
    private readonly membraneFile?: MembraneFile,
    readonly timeline?: TimelineFile,
  ) {}

  /** Every path is tried before any agent is started. The writers are loaded only when they are wanted. */
  static async prepare(job: Job, options: OutputOptions, cluster?: Cluster): Promise<Outputs> {
    const { out, overwrite = false, state, stateVariables, timeline: timelinePath, checkpoint } = options;
    if (stateVariables && state === undefined)
      throw new InputError('--state-variables needs --state FILE, which says where they go');
    const stateFiles =
      state === undefined || isActive(job)
        ? undefined
        : new (await import('./numerical/state-files.js')).StateFiles(state, job.swarm, stateVariables);
    const membraneFile =
      state === undefined || !isActive(job)
        ? undefined
        : new (await import('./active/state-file.js')).MembraneFile(state, job.system, stateVariables);
    const folder = out === undefined ? undefined : new (await import('./run-folder.js')).RunFolder(out, job);
    const timeline =
      timelinePath === undefined
        ? undefined
        : new (await import('./timeline-file.js')).TimelineFile(timelinePath);
    const written = {
      '--out': folder?.paths,
      '--state': (stateFiles ?? membraneFile)?.paths,
      '--timeline': timeline && [timeline.path],
    };
    const paths = Object.entries(written).flatMap(([flag, own = []]) =>
      own.map((path) => [flag, path] as const),
    );
    if (paths.length > 0) (await import('./clashes.js')).refuseClashes({ job, cluster, checkpoint }, paths);
    await folder?.take(overwrite, options.resumed).catch((error: unknown) => {
      folder.close();
      throw error;
    });
    return new Outputs(options, folder, stateFiles, membraneFile, timeline);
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
    const { state, timeline, checkpoint, json, onNotice } = this.options;
    for (const failure of this.folder?.failures ?? []) {
      if (!(state ?? timeline ?? checkpoint ?? json)) throw failure;
      if (!this.#told.has(failure.message))
        onNotice?.(`${failure.message}; the run goes on for its other outputs`);
      this.#told.add(failure.message);
    }
  }

  /** Tries every file, and then throws all that failed. */
  write(reader: FinalReader, totalSeconds: number): Promise<void> {
    const [{ folder, stateFiles, membraneFile, timeline }, { result }] = [this, reader];
    folder?.endRecords();
    return tryEach([
      ...(folder?.failures ?? []).map((failure) => () => Promise.reject(failure)),
      () => folder?.writeResult(result, totalSeconds),
      async () =>
        'pieces' in reader
          ? membraneFile?.write(await reader.skin(), reader.pieces())
          : stateFiles?.write(result.precision, (population, columns) =>
              reader.readState(population, columns),
            ),
      () => timeline?.write((message) => this.options.onNotice?.(message)),
      async () => folder?.writeReport(result, totalSeconds, 'pieces' in reader ? [] : await reader.samples()),
    ]);
  }

  close(): void {
    this.folder?.close();
  }
}
