// Starts the agents of a run, and ends them.
import type { Settings } from '../../coordinator/settings.js';
import { Communicator, type AgentGroup } from '../wire/communicator.js';
import { startInProcessAgents } from './in-process-agents.js';

/** The launchers are loaded late, since dev mode needs no sockets. */
async function startAgents(settings: Settings): Promise<AgentGroup> {
  const { agents, cluster } = settings;
  if (cluster)
    return (await import('../../coordinator/launchers/cluster-agents.js')).startCluster(cluster, settings);
  if (agents === undefined) return startInProcessAgents();
  if (typeof agents !== 'number') return agents;
  return (await import('../../coordinator/launchers/local-agents.js')).startLocalAgents(agents);
}

export async function connect(
  settings: Settings,
): Promise<{ communicator: Communicator; end: () => Promise<void> }> {
  const group = await startAgents(settings);
  const communicator = new Communicator(group, settings.codec, settings.clock);
  const end = (): Promise<void> => {
    communicator.close();
    return group.close();
  };
  return { communicator, end };
}

export async function withAgents<T>(
  settings: Settings,
  work: (communicator: Communicator) => Promise<T>,
): Promise<T> {
  const { communicator, end } = await connect(settings);
  try {
    return await work(communicator);
  } finally {
    await end();
  }
}
