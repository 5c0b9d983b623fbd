// `--cluster`: the agents of all nodes, once every node has started its own.
import type { Cluster } from '../../src/model/cluster.js';
import { NodeError } from '../../src/model/errors.js';
import { shellWord } from '../../src/report/format.js';
import type { AgentLink } from '../../src/wire/channel.js';
import type { AgentGroup } from '../../src/wire/communicator.js';
import type { RemoteNode } from './remote-node.js';
import { Roster, type RosterOptions } from './roster.js';

export async function agentsOn(node: RemoteNode): Promise<AgentLink[] | string> {
  const start = await node.started;
  if ('fault' in start) return start.fault;
  const { backend, threads, weight } = node.group;
  return start.links.map((link, rank) => ({
    name: `agent ${rank + 1} on ${node.name}`,
    link,
    backend,
    threads,
    weight,
  }));
}

/** An abort ends the wait for the nodes. */
export async function launchRoster(
  cluster: Cluster,
  options: RosterOptions & { signal?: AbortSignal },
): Promise<Roster> {
  const roster = await Roster.launch(cluster, options);
  const giveUp = (): void => roster.nodes.forEach((node) => node.failToStart('the wait was cut short'));
  if (options.signal?.aborted) giveUp();
  options.signal?.addEventListener('abort', giveUp, { once: true });
  return roster;
}

export async function startCluster(
  cluster: Cluster,
  options: RosterOptions & { signal?: AbortSignal },
): Promise<AgentGroup> {
  const roster = await launchRoster(cluster, options);
  const start = async (node: RemoteNode): Promise<AgentLink[]> => {
    const agents = await agentsOn(node);
    if (typeof agents !== 'string') return agents;
    throw new NodeError(
      `${node.name} did not start: ${agents}`,
      `To try every node: vesicle cluster check ${shellWord(cluster.path)}`,
    );
  };
  try {
    const agents = (await Promise.all(roster.nodes.map(start))).flat();
    return { agents, hangMs: cluster.timeouts.hangMs, close: () => roster.close() };
  } catch (error) {
    await roster.close();
    throw error;
  }
}
