// A system and its runs, for the library and the command alike. The command has more options than we promise.
import type { CheckpointOptions } from '../../coordinator/checkpoints/checkpointer.js';
import type { AnyResult } from '../../coordinator/result.js';
import { flagPlace, InputError, type Warn } from '../base/errors.js';
import type { Cluster } from '../formats/cluster/cluster.js';
import type { Stored } from '../formats/numerical/files.js';
import {
  asSwarmJob,
  isActive,
  loadJob,
  recordedBy,
  stepsOf,
  type ActiveJob,
  type Job,
  type SwarmJob,
} from '../formats/numerical/load.js';
import type { Overrides } from '../formats/overrides.js';
import { resultObject } from '../output/json.js';
import { Outputs, type FinalReader, type OutputOptions } from '../output/outputs.js';
import type { TraceOptions } from '../output/trace-choice.js';
import { runActive, runSwarm, type RunOptions as JobOptions } from '../run/run-job.js';
import { precisionOf } from '../run/settings.js';
import type { OpenOptions, Precision, Result, RunOptions } from './api.js';
import type { OpenSimulation } from './numerical/open-simulation.js';
import { recordListener } from './records.js';

export interface CommandOptions
  extends OutputOptions, Pick<JobOptions, 'codec' | 'balance' | 'insecure' | 'allowMixed'> {
  /** Where `totalSeconds` counts from, on the clock of `performance`. */
  readonly startMs?: number;
  /** It is called when all else is known to be sound, since it makes a folder. */
  readonly openCheckpoints?: (cluster?: Cluster) => Promise<CheckpointOptions>;
  readonly tracing?: TraceOptions;
  readonly onWarning?: Warn;
  /** The result comes before the files, so that a full disk does not take it along. */
  readonly onResult?: (result: AnyResult, totalSeconds: number) => void;
}

async function clusterOf({ cluster, agents }: OpenOptions): Promise<Cluster | undefined> {
  if (cluster === undefined) return undefined;
  if (agents !== undefined) throw new InputError('"agents" and "cluster" cannot be used together');
  return (await import('../formats/cluster/read-cluster.js')).loadCluster(cluster);
}

type Run = (
  options: JobOptions & { onFinished: (reader: FinalReader) => Promise<void> },
) => Promise<AnyResult>;

async function swarmRun(
  job: SwarmJob,
  options: RunOptions & CommandOptions,
  cluster?: Cluster,
): Promise<Run> {
  const { tracing, maxMembranes, resumed, onWarning } = options;
  if (maxMembranes !== undefined)
    throw new InputError('only active membranes divide', flagPlace('--max-membranes', String(maxMembranes)));
  const precision = resumed?.precision ?? precisionOf(job, { ...options, cluster });
  if (!resumed) await warnOfRounding(job, precision, onWarning);
  const tracer =
    tracing && (await (await import('../output/numerical/trace.js')).Tracer.of(job, precision, tracing));
  return (all) => runSwarm(job, { ...all, watch: tracer?.watch, nextWatched: tracer?.steps.nextNeeded });
}

async function activeRun(
  job: ActiveJob,
  { tracing, precision, stopOnNan, onNotice }: RunOptions & CommandOptions,
): Promise<Run> {
  if (precision === 'f32') onNotice?.('the precision has no effect: active membranes count in whole numbers');
  if (stopOnNan) onNotice?.('--stop-on-nan has no effect: active membranes count in whole numbers');
  if (tracing?.replicas)
    throw new InputError(
      'active membranes have no replicas',
      flagPlace('--trace-replicas', tracing.replicas[0]),
    );
  if (!tracing) return (all) => runActive(job, all);
  const [{ ActiveTracer }, { TracedSteps }] = await Promise.all([
    import('../output/active/trace.js'),
    import('../output/trace-choice.js'),
  ]);
  const { watch, steps } = new ActiveTracer(job.system, new TracedSteps(tracing));
  return (all) => runActive(job, { ...all, watch, nextWatched: steps.nextNeeded });
}

/** Only the run knows its precision, so this is not among the warnings of reading the files. */
async function warnOfRounding(
  { swarm, csvFiles }: SwarmJob,
  precision: Precision,
  warn?: Warn,
): Promise<void> {
  if (warn && precision === 'f32' && csvFiles.length > 0)
    (await import('../numerical/check/rounded-data.js')).roundedData(swarm).forEach(warn);
}

export class LoadedSystem {
  constructor(readonly job: Job) {}

  static async load(path: string, overrides: Overrides, warn: Warn, stored?: Stored): Promise<LoadedSystem> {
    return new LoadedSystem(await loadJob(path, overrides, warn, stored));
  }

  async run(options: RunOptions & CommandOptions): Promise<Result> {
    const { job } = this;
    const { startMs = performance.now(), onRecord, onResult } = options;
    // A run that cannot be is refused before any folder is made.
    stepsOf(job);
    const cluster = await clusterOf(options);
    const run = await (isActive(job) ? activeRun(job, options) : swarmRun(job, options, cluster));
    const outputs = await Outputs.prepare(job, options, cluster);
    const listeners = [
      outputs.takesRecords ? outputs.append.bind(outputs) : undefined,
      onRecord && recordListener(recordedBy(job), onRecord),
    ].filter((each) => each !== undefined);
    let checkpoints: CheckpointOptions | undefined;
    let totalSeconds = 0;
    try {
      checkpoints = await options.openCheckpoints?.(cluster);
      const result = await run({
        ...options,
        cluster,
        checkpoints,
        timeline: outputs.timeline?.spans,
        onBegin: () => outputs.begin(),
        onRecords:
          listeners.length > 0 ? (rows) => listeners.forEach((listener) => listener(rows)) : undefined,
        onFinished(reader) {
          totalSeconds = (performance.now() - startMs) / 1000;
          onResult?.(reader.result, totalSeconds);
          return outputs.write(reader, totalSeconds);
        },
      });
      return resultObject(result, totalSeconds);
    } finally {
      outputs.close();
      checkpoints?.folder.close();
    }
  }

  async open(options: OpenOptions & Pick<CommandOptions, 'onWarning'>): Promise<OpenSimulation> {
    const [job, all] = [asSwarmJob(this.job, 'open'), { ...options, cluster: await clusterOf(options) }];
    await warnOfRounding(job, precisionOf(job, all), options.onWarning);
    return (await import('./numerical/open-simulation.js')).OpenSimulation.open(job, all);
  }
}
