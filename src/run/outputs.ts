// The files that a run writes.
import type { MembraneReader } from '../../coordinator/active/reader.js';
import type { SwarmReader } from '../../coordinator/swarm/reader.js';
import { isActive, type Job } from '../formats/load.js';
import { InputError } from '../model/errors.js';
import { refuseClashes } from '../output/clashes.js';
import type { MembraneFile } from '../output/membrane-file.js';
import type { RunFolder } from '../output/run-folder.js';
import type { StateFiles } from '../output/state-files.js';
import type { TimelineFile } from '../output/timeline-file.js';

export interface OutputPaths {
  readonly out?: string;
  readonly state?: string;
  readonly stateVariables?: readonly string[];
  readonly timeline?: string;
}

export type FinalReader = SwarmReader | MembraneReader;

export class Outputs {
  private constructor(
    readonly folder?: RunFolder,
    private readonly stateFiles?: StateFiles,
    private readonly membraneFile?: MembraneFile,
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
      state === undefined || isActive(job)
        ? undefined
        : new (await import('../output/state-files.js')).StateFiles(state, job.swarm, stateVariables);
    const membraneFile =
      state === undefined || !isActive(job)
        ? undefined
        : new (await import('../output/membrane-file.js')).MembraneFile(state, job.system, stateVariables);
    const folder =
      out === undefined ? undefined : new (await import('../output/run-folder.js')).RunFolder(out, job);
    const timeline =
      timelinePath === undefined
        ? undefined
        : new (await import('../output/timeline-file.js')).TimelineFile(timelinePath);
    const written = {
      '--out': folder?.paths,
      '--state': (stateFiles ?? membraneFile)?.paths,
      '--timeline': timeline && [timeline.path],
    };
    refuseClashes(
      job,
      Object.entries(written).flatMap(([flag, paths = []]) => paths.map((path) => [flag, path] as const)),
    );
    await folder?.lock();
    return new Outputs(folder, stateFiles, membraneFile, timeline);
  }

  async write(
    reader: FinalReader,
    totalSeconds: number,
    onNotice?: (message: string) => void,
  ): Promise<void> {
    const [{ folder, stateFiles, membraneFile, timeline }, { result }] = [this, reader];
    await folder?.finish(result, totalSeconds);
    if ('pieces' in reader) await membraneFile?.write(await reader.skin(), reader.pieces());
    else
      await stateFiles?.write(result.precision, (population, columns) =>
        reader.readState(population, columns),
      );
    await timeline?.write((message) => onNotice?.(message));
    await folder?.writeReport(result, totalSeconds, 'pieces' in reader ? [] : await reader.samples());
  }
}
