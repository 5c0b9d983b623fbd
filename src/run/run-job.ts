// Runs a job from start to end: the one place where the coordinator and its agents are put together.
import { Coordinator } from '../../coordinator/coordinator.js';
import type { LoopOptions } from '../../coordinator/round-loop.js';
import type { BackendName } from '../backends/partition.js';
import { stepsOf, type Job } from '../formats/load.js';
import { CapacityError, InputError, NoDeviceError } from '../model/errors.js';
import { MAX_COUNT } from '../model/limits.js';
import type { RunResult } from '../model/result.js';
import type { Precision, Swarm } from '../model/swarm.js';
import { systemClock } from '../timing/clock.js';
import type { CodecName } from '../wire/codecs.js';
import { Communicator, type AgentGroup } from '../wire/communicator.js';
import { startInProcessAgents } from './in-process-agents.js';

export interface RunOptions extends Partial<Omit<LoopOptions, 'steps' | 'recordEvery'>> {
  readonly backend?: BackendName | 'auto';
  readonly precision?: Precision;
  /** Of each agent, on the CPU. */
  readonly threads?: number;
  /** A number of local processes, or agents that are started already. Left out, the run stays in this process. */
  readonly agents?: number | AgentGroup;
  readonly onNotice?: (message: string) => void;
  readonly codec?: CodecName;
  readonly digest?: boolean;
  /** Every agent has its partition, and no step has run. */
  readonly onLoaded?: (coordinator: Coordinator) => void;
  /** The last step has run, and the agents still hold their replicas. */
  readonly onFinished?: (coordinator: Coordinator, result: RunResult) => Promise<void>;
}

export function precisionOf({ precision: inFile }: Job, { backend, precision }: RunOptions): Precision {
  const asked = precision ?? inFile?.value;
  if (backend !== 'gpu') return asked ?? 'f64';
  if (asked !== 'f64') return 'f32';
  const fix = 'Pass --precision f32, or choose another backend.';
  throw new InputError(
    '--backend gpu computes in f32, and f64 was asked for',
    precision ? undefined : inFile?.place,
    fix,
  );
}

async function startAgents(agents: RunOptions['agents']): Promise<AgentGroup> {
  if (agents === undefined) return startInProcessAgents();
  if (typeof agents !== 'number') return agents;
  // Loaded late, since dev mode needs no sockets.
  return (await import('../../coordinator/local-agents.js')).startLocalAgents(agents);
}

/** What cannot even be loaded was asked for wrongly. */
function asInputError(error: unknown, { populations }: Swarm, precision: Precision): unknown {
  if (error instanceof NoDeviceError) {
    const fix =
      '"vesicle doctor" says why, and what to install. Without --backend gpu, the run uses the CPU.';
    return new InputError('--backend gpu: no GPU adapter was found', undefined, fix);
  }
  if (!(error instanceof CapacityError)) return error;
  const [largest] = populations.toSorted(
    (a, b) => b.count * b.variables.length - a.count * a.variables.length,
  );
  const fix = `Use fewer replicas${precision === 'f64' ? ', or --precision f32, which takes half the memory' : ''}.`;
  return new InputError(`the swarm is too big: ${error.message}`, largest?.countPlace, fix);
}

export async function runJob(job: Job, options: RunOptions = {}): Promise<RunResult> {
  const [{ swarm }, steps] = [job, stepsOf(job)];
  const { backend = 'auto', codec = 'typed', clock = systemClock, digest = false } = options;
  const precision = precisionOf(job, options);
  // With no one to take the rows, only the first and the last step are observed.
  const recordEvery = swarm.record && (options.onRecords ? swarm.record.every : MAX_COUNT);

  const group = await startAgents(options.agents);
  try {
    const communicator = new Communicator(group.agents, codec);
    const coordinator = await Coordinator.load(communicator, swarm, {
      ...options,
      precision,
      backend,
      steps,
    }).catch((error: unknown) => {
      throw asInputError(error, swarm, precision);
    });
    options.onLoaded?.(coordinator);
    const result = await coordinator.run({ ...options, steps, recordEvery, clock }, digest);
    await options.onFinished?.(coordinator, result);
    return result;
  } finally {
    await group.close();
  }
}
