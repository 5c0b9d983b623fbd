// Starts the agents of a run, and ends them.
import type { Clock } from '../base/timing/clock.js';
import type { Cluster } from '../formats/cluster/cluster.js';
import type { Job } from '../formats/numerical/load.js';
import type { CodecName } from '../wire/codecs.js';
import { Communicator, type AgentGroup } from '../wire/communicator.js';
import { startInProcessAgents } from './in-process-agents.js';
import { asInputError, type Settings } from './settings.js';

export interface AgentOptions {
  /** A number of local processes, or agents that are started already. */
  readonly agents?: number | AgentGroup;
  /** With neither this nor `agents`, the run stays in this process. */
  readonly cluster?: Cluster;
  readonly insecure?: boolean;
  readonly codec?: CodecName;
  readonly clock?: Clock;
  readonly signal?: AbortSignal;
  readonly onNotice?: (message: string) => void;
}

/** The launchers are loaded late, since dev mode needs no sockets. */
async function startAgents(options: AgentOptions): Promise<AgentGroup> {
  const { agents, cluster } = options;
  if (cluster)
    return (await import('../../coordinator/launchers/cluster-agents.js')).startCluster(cluster, options);
  if (agents === undefined) return startInProcessAgents();
  if (typeof agents !== 'number') return agents;
  return (await import('../../coordinator/launchers/local-agents.js')).startLocalAgents(agents);
}

export async function connect(
  options: AgentOptions,
): Promise<{ communicator: Communicator; end: () => Promise<void> }> {
  const group = await startAgents(options);
  const communicator = new Communicator(group, options.codec ?? 'typed', options.clock);
  const end = (): Promise<void> => {
    communicator.close();
    return group.close();
  };
  return { communicator, end };
}

export async function withAgents<T>(
  job: Job,
  options: AgentOptions & Settings,
  work: (communicator: Communicator) => Promise<T>,
): Promise<T> {
  const { communicator, end } = await connect(options);
  try {
    return await work(communicator);
  } catch (error) {
    throw asInputError(error, job, options);
  } finally {
    await end();
  }
}
