// Runs a job from start to end: the one place where the coordinator and its agents are put together.
import { Coordinator, type CoordinatorOptions } from '../../coordinator/coordinator.js';
import { stepsOf, type Job } from '../formats/load.js';
import type { Cluster } from '../model/cluster.js';
import { CapacityError, InputError, NoDeviceError } from '../model/errors.js';
import { MAX_COUNT } from '../model/limits.js';
import type { RunResult } from '../model/result.js';
import type { Precision, Swarm } from '../model/swarm.js';
import { systemClock } from '../timing/clock.js';
import type { CodecName } from '../wire/codecs.js';
import { Communicator, type AgentGroup } from '../wire/communicator.js';
import { startInProcessAgents } from './in-process-agents.js';

export interface RunOptions extends Partial<
  Omit<CoordinatorOptions, 'steps' | 'recordEvery' | 'earlierBackend'>
> {
  /** A number of local processes, or agents that are started already. */
  readonly agents?: number | AgentGroup;
  /** With neither this nor `agents`, the run stays in this process. */
  readonly cluster?: Cluster;
  readonly insecure?: boolean;
  readonly codec?: CodecName;
  /** The last step has run, and the agents still hold their replicas. */
  readonly onFinished?: (coordinator: Coordinator, result: RunResult) => Promise<void>;
}

export function precisionOf({ precision: inFile }: Job, options: RunOptions): Precision {
  const { backend = 'auto', precision, cluster, checkpoints } = options;
  const stored = checkpoints?.origin?.manifest.precision;
  const asked = stored ?? precision ?? inFile?.value;
  const onGpu = backend === 'auto' ? cluster?.groups.find((group) => group.backend === 'gpu') : undefined;
  if (backend !== 'gpu' && !onGpu) return asked ?? 'f64';
  if (asked !== 'f64') return 'f32';
  throw new InputError(
    `${onGpu ? 'the gpu backend' : '--backend gpu'} computes in f32, and ${stored ? 'the checkpoint is in f64' : 'f64 was asked for'}`,
    onGpu?.place ?? (precision || stored ? undefined : inFile?.place),
    stored ? 'Pass --backend cpu.' : 'Pass --precision f32, or choose another backend.',
  );
}

/** The launchers are loaded late, since dev mode needs no sockets. */
export async function startAgents(options: RunOptions): Promise<AgentGroup> {
  const { agents, cluster } = options;
  if (cluster)
    return (await import('../../coordinator/launchers/cluster-agents.js')).startCluster(cluster, options);
  if (agents === undefined) return startInProcessAgents();
  if (typeof agents !== 'number') return agents;
  return (await import('../../coordinator/launchers/local-agents.js')).startLocalAgents(agents);
}

/** What cannot even be loaded was asked for wrongly. */
export function asInputError(
  error: unknown,
  { populations }: Swarm,
  precision: Precision,
  options: RunOptions,
): unknown {
  if (error instanceof NoDeviceError) {
    const fix = '"vesicle doctor" says why, and what to install. With --backend cpu, the run needs no GPU.';
    return new InputError(
      `${options.backend === 'gpu' ? '--backend gpu' : 'the gpu backend'}: ${error.message}`,
      undefined,
      fix,
    );
  }
  if (!(error instanceof CapacityError)) return error;
  const message = `the swarm is too big: ${error.message}`;
  if (options.checkpoints?.origin)
    return new InputError(message, undefined, 'Resume it on more or larger nodes.');
  const [largest] = populations.toSorted(
    (a, b) => b.count * b.variables.length - a.count * a.variables.length,
  );
  const fix = `Use fewer replicas${precision === 'f64' ? ', or --precision f32, which takes half the memory' : ''}.`;
  return new InputError(message, largest?.countPlace, fix);
}

export async function runJob(job: Job, options: RunOptions = {}): Promise<RunResult> {
  const [{ swarm }, steps] = [job, stepsOf(job)];
  const { backend = 'auto', codec = 'typed', clock = systemClock, checkpoints } = options;
  const precision = precisionOf(job, options);
  // With no one to take the rows, only the first and the last step are observed.
  const recordEvery = swarm.record && (options.onRecords || checkpoints ? swarm.record.every : MAX_COUNT);
  const balance = options.balance ?? options.cluster?.balance;
  const earlierBackend = checkpoints?.origin?.manifest.backend;

  const group = await startAgents(options);
  const communicator = new Communicator(group, codec, clock);
  try {
    const settled = { ...options, precision, backend, earlierBackend, balance, steps, recordEvery, clock };
    const coordinator = await Coordinator.start(communicator, job, settled);
    const result = await coordinator.run();
    await options.onFinished?.(coordinator, result);
    if (coordinator.checkpointFailure) throw coordinator.checkpointFailure;
    return result;
  } catch (error) {
    throw asInputError(error, swarm, precision, options);
  } finally {
    communicator.close();
    await group.close();
  }
}
