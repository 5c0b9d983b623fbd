// Runs a job from start to end: the one place where the coordinator and its agents are put together.
import { MembraneReader } from '../../coordinator/active/reader.js';
import type { ActiveState } from '../../coordinator/active/state.js';
import { Coordinator, type CoordinatorOptions } from '../../coordinator/coordinator.js';
import type { Family, ReadFinal, RunState } from '../../coordinator/family.js';
import { swarmFamily } from '../../coordinator/numerical/family.js';
import { FirstNanError } from '../../coordinator/numerical/nan-search.js';
import { SwarmReader } from '../../coordinator/numerical/reader.js';
import type { SwarmState } from '../../coordinator/numerical/state.js';
import type { ActiveResult, RunResult, SwarmResult } from '../../coordinator/result.js';
import { tryEach } from '../base/errors.js';
import { MAX_COUNT } from '../base/limits.js';
import { stepsOf, type ActiveJob, type Job, type SwarmJob } from '../formats/numerical/load.js';
import type { Precision } from '../kernel/precision.js';
import type { Communicator } from '../wire/communicator.js';
import { withAgents, type AgentOptions } from './agents.js';
import { precisionOf } from './settings.js';

type SharedOptions = Partial<
  Omit<CoordinatorOptions<RunState>, 'steps' | 'recordEvery' | 'earlierBackend' | 'watch'>
> &
  AgentOptions;

interface Hooks<State, Reader> {
  readonly watch?: (state: State) => Promise<void>;
  /** The last step has run, and the agents still hold their partitions. */
  readonly onFinished?: (reader: Reader) => Promise<void>;
}

export interface RunOptions extends SharedOptions {
  readonly precision?: Precision;
  readonly maxMembranes?: number;
  readonly stopOnNan?: boolean;
}

async function coordinate<State extends RunState, Final, Reader>(
  communicator: Communicator,
  job: Job,
  family: Family<State, Final>,
  options: RunOptions & Hooks<State, Reader> & { readonly recordEvery?: number },
  readerOf: (result: RunResult & Final, read: ReadFinal<State>) => Reader,
): Promise<RunResult & Final> {
  const { backend = 'auto', checkpoints } = options;
  // With no one to take the rows, only the first and the last step are observed.
  const recordEvery =
    options.recordEvery && (options.onRecords || checkpoints ? options.recordEvery : MAX_COUNT);
  const coordinator = await Coordinator.start(communicator, job, family, {
    ...options,
    backend,
    recordEvery,
    earlierBackend: checkpoints?.origin?.manifest.backend,
    balance: options.balance ?? options.cluster?.balance,
    steps: stepsOf(job),
    clock: communicator.clock,
  });
  const result = await coordinator.run();
  await tryEach([
    () => options.onFinished?.(readerOf(result, coordinator.readerAfter(result))),
    ...coordinator.failures.map((failure) => () => Promise.reject(failure)),
  ]);
  return result;
}

export async function runSwarm(
  job: SwarmJob,
  options: RunOptions & Hooks<SwarmState, SwarmReader> = {},
): Promise<SwarmResult> {
  const [{ swarm }, precision] = [job, precisionOf(job, options)];
  return withAgents(job, options, (communicator) =>
    coordinate(
      communicator,
      job,
      swarmFamily(communicator, swarm, precision, options.stopOnNan),
      { ...options, recordEvery: swarm.record?.every },
      (result, read) => new SwarmReader(result, swarm, read),
    ),
  ).catch(async (error: unknown) => {
    if (!(error instanceof FirstNanError)) throw error;
    throw await (
      await import('../output/numerical/first-nan.js')
    ).explainFirstNan(job, precision, error.found);
  });
}

export async function runActive(
  job: ActiveJob,
  options: RunOptions & Hooks<ActiveState, MembraneReader> = {},
): Promise<ActiveResult> {
  const [{ activeFamily, runOf }, { MembraneReader }] = await Promise.all([
    import('../../coordinator/active/family.js'),
    import('../../coordinator/active/reader.js'),
  ]);
  const origin = options.checkpoints?.origin?.manifest;
  const maxMembranes = options.maxMembranes ?? (origin?.format === 2 ? origin.maxMembranes : undefined);
  return withAgents(job, options, (communicator) =>
    coordinate(
      communicator,
      job,
      activeFamily(communicator, runOf(job, maxMembranes)),
      { ...options, recordEvery: 1 },
      (result, read) => new MembraneReader(result, read),
    ),
  );
}
