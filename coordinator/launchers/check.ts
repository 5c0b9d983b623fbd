// Tries every node of a cluster: what it runs, and how well it is connected.
import { messageOf } from '../../src/base/errors.js';
import type { Cluster } from '../../src/formats/cluster/cluster.js';
import type { AgentLink } from '../../src/wire/channel.js';
import { Communicator } from '../../src/wire/communicator.js';
import type { Network } from '../profile/findings.js';
import { measureLink } from '../profile/link.js';
import { agentsOf } from './cluster-agents.js';
import { Roster, type RosterOptions } from './roster.js';

export interface Finding extends Network {
  readonly name: string;
  readonly release: string;
  readonly device: string;
}

export interface Fault {
  readonly name: string;
  readonly fault: string;
}

async function examine(agent: AgentLink, hangMs: number): Promise<Finding | Fault> {
  const { name, backend } = agent;
  const communicator = new Communicator({ agents: [{ ...agent, name: 'it' }], hangMs }, 'typed');
  try {
    const { release } = await communicator.greet(0);
    const mayUseGpu = backend === undefined || backend === 'gpu';
    const { gpu, whyNoGpu } = mayUseGpu
      ? await communicator.ask(0, { kind: 'probe' })
      : { gpu: undefined, whyNoGpu: undefined };
    if (backend === 'gpu' && !gpu) return { name, fault: `${whyNoGpu}; "vesicle doctor" there says more` };
    const device =
      gpu && (backend === 'gpu' || !gpu.isSoftware)
        ? gpu.kind
        : mayUseGpu
          ? `CPU (${whyNoGpu ?? 'its GPU is a software driver'})`
          : 'CPU';
    return { name, release, device, ...(await measureLink(communicator, 0)) };
  } catch (error) {
    return { name, fault: messageOf(error) };
  } finally {
    communicator.close();
  }
}

export async function checkCluster(cluster: Cluster, options: RosterOptions): Promise<(Finding | Fault)[]> {
  const roster = await Roster.launch(cluster, options);
  try {
    const starts = await roster.muster();
    const found: (Finding | Fault)[] = [];
    for (const [rank, agents] of agentsOf(roster.nodes, starts).entries()) {
      const start = starts[rank];
      if ('fault' in start) found.push({ name: roster.nodes[rank].name, fault: start.fault });
      // One at a time, so that none takes another's bandwidth.
      for (const agent of agents) found.push(await examine(agent, cluster.timeouts.hangMs));
    }
    return found;
  } finally {
    await roster.close();
  }
}
