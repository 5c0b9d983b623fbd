// The files that a run writes.
import type { Coordinator } from '../../coordinator/coordinator.js';
import type { Job } from '../formats/load.js';
import { InputError } from '../model/errors.js';
import type { RunResult } from '../model/result.js';
import { refuseClashes } from '../output/clashes.js';
import type { RunFolder } from '../output/run-folder.js';
import type { StateFiles } from '../output/state-files.js';
import type { TimelineFile } from '../output/timeline-file.js';

export interface OutputPaths {
  readonly out?: string;
  readonly state?: string;
  readonly stateVariables?: readonly string[];
  readonly timeline?: string;
}

export class Outputs {
  private constructor(
    readonly folder?: RunFolder,
    private readonly stateFiles?: StateFiles,
    readonly timeline?: TimelineFile,
  ) {}

  /** Every path is tried before any agent is started. The writers are loaded only when they are wanted. */
  static async prepare(
    job: Job,
    { out, state, stateVariables, timeline: timelinePath }: OutputPaths,
  ): Promise<Outputs> {
    if (stateVariables && state === undefined)
      throw new InputError('--state-variables needs --state FILE, which says where they go');
    const stateFiles =
      state === undefined
        ? undefined
        : new (await import('../output/state-files.js')).StateFiles(state, job.swarm, stateVariables);
    const folder =
      out === undefined ? undefined : new (await import('../output/run-folder.js')).RunFolder(out, job);
    const timeline =
      timelinePath === undefined
        ? undefined
        : new (await import('../output/timeline-file.js')).TimelineFile(timelinePath);
    const written = {
      '--out': folder?.paths,
      '--state': stateFiles?.paths,
      '--timeline': timeline && [timeline.path],
    };
    refuseClashes(
      job,
      Object.entries(written).flatMap(([flag, paths = []]) => paths.map((path) => [flag, path] as const)),
    );
    await folder?.lock();
    return new Outputs(folder, stateFiles, timeline);
  }

  async write(
    coordinator: Coordinator,
    result: RunResult,
    totalSeconds: number,
    onNotice?: (message: string) => void,
  ): Promise<void> {
    const { folder, stateFiles, timeline } = this;
    await folder?.finish(result, totalSeconds);
    await stateFiles?.write(result.precision, (population, columns) =>
      coordinator.readState(population, result, columns),
    );
    await timeline?.write((message) => onNotice?.(message));
    await folder?.writeReport(result, totalSeconds, (population) =>
      coordinator.sampleState(population, result),
    );
  }
}
