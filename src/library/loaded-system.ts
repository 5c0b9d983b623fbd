// A system and its runs, for the library and the command alike. The command has more options than we promise.
import type { CheckpointOptions } from '../../coordinator/checkpoints/checkpointer.js';
import type { Stored } from '../formats/files.js';
import { loadJob, stepsOf, type Job } from '../formats/load.js';
import type { Overrides } from '../formats/overrides.js';
import type { Cluster } from '../model/cluster.js';
import { InputError, type Warn } from '../model/errors.js';
import type { RunResult } from '../model/result.js';
import { resultObject } from '../report/json.js';
import { Outputs, type OutputPaths } from '../run/outputs.js';
import { runJob, type RunOptions as JobOptions } from '../run/run-job.js';
import type { OpenOptions, Result, RunOptions } from './api.js';
import type { OpenSimulation } from './open-simulation.js';
import { recordListener } from './records.js';

export interface CommandOptions
  extends OutputPaths, Pick<JobOptions, 'codec' | 'balance' | 'insecure' | 'allowMixed'> {
  /** Where `totalSeconds` counts from, on the clock of `performance`. */
  readonly startMs?: number;
  /** It is called when all else is known to be sound, since it makes a folder. */
  readonly openCheckpoints?: (outputs: Outputs, cluster?: Cluster) => Promise<CheckpointOptions>;
  /** Takes the text of each step. A plain model must not be folded. */
  readonly onTrace?: (text: string) => void;
  /** The result comes before the files, so that a full disk does not take it along. */
  readonly onResult?: (result: RunResult, totalSeconds: number) => void;
}

async function clusterOf({ cluster, agents }: OpenOptions): Promise<Cluster | undefined> {
  if (cluster === undefined) return undefined;
  if (agents !== undefined) throw new InputError('"agents" and "cluster" cannot be used together');
  return (await import('../formats/cluster/read-cluster.js')).loadCluster(cluster);
}

export class LoadedSystem {
  constructor(readonly job: Job) {}

  static async load(path: string, overrides: Overrides, warn: Warn, stored?: Stored): Promise<LoadedSystem> {
    return new LoadedSystem(await loadJob(path, overrides, warn, stored));
  }

  async run(options: RunOptions & CommandOptions): Promise<Result> {
    const { job } = this;
    const { startMs = performance.now(), onRecord, onTrace, onResult } = options;
    // A run that cannot be is refused before any folder is made.
    stepsOf(job);
    const cluster = await clusterOf(options);
    const tracer = onTrace && new (await import('../run/trace.js')).Tracer(job.swarm, onTrace);
    const outputs = await Outputs.prepare(job, options);
    const { folder, timeline } = outputs;
    const listeners = [folder?.append.bind(folder), onRecord && recordListener(job.swarm, onRecord)].filter(
      (each) => each !== undefined,
    );
    let checkpoints: CheckpointOptions | undefined;
    let totalSeconds = 0;
    try {
      checkpoints = await options.openCheckpoints?.(outputs, cluster);
      const result = await runJob(
        { ...job, swarm: tracer?.swarm ?? job.swarm },
        {
          ...options,
          cluster,
          checkpoints,
          timeline: timeline?.spans,
          watch: tracer?.watch,
          onBegin: folder?.begin.bind(folder),
          onRecords:
            listeners.length > 0 ? (rows) => listeners.forEach((listener) => listener(rows)) : undefined,
          onFinished(coordinator, finished) {
            totalSeconds = (performance.now() - startMs) / 1000;
            onResult?.(finished, totalSeconds);
            return outputs.write(coordinator, finished, totalSeconds, options.onNotice);
          },
        },
      );
      return resultObject(result, totalSeconds);
    } finally {
      folder?.close();
      checkpoints?.folder.close();
    }
  }

  async open(options: OpenOptions): Promise<OpenSimulation> {
    const { OpenSimulation } = await import('./open-simulation.js');
    return OpenSimulation.open(this.job, { ...options, cluster: await clusterOf(options) });
  }
}
