// Tries every node of a cluster: what it runs, and how well it is connected.
import { messageOf } from '../../src/base/errors.js';
import { EXACT_ROUNDING } from '../../src/devices/device-info.js';
import type { Cluster } from '../../src/formats/cluster/cluster.js';
import type { AgentLink } from '../../src/wire/channel.js';
import { Communicator } from '../../src/wire/communicator.js';
import { PROBE } from '../../src/wire/messages.js';
import type { Network } from '../profile/findings.js';
import { measureLink } from '../profile/link.js';
import { agentsOf } from './cluster-agents.js';
import { Roster, type LaunchSettings } from './roster.js';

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
  const { name, backend, gpuApi } = agent;
  const communicator = new Communicator({ agents: [{ ...agent, name: 'it' }], hangMs }, 'typed');
  try {
    const { release } = await communicator.greet(0);
    const { device: found, whyNone } = await communicator.ask(0, PROBE, {
      backend: backend ?? 'gpu',
      gpuApi,
    });
    if (backend && !found) return { name, fault: `${whyNone}; "vesicle doctor" there says more` };
    // WebGPU's way of rounding names the card and its driver.
    const device =
      found && (backend || !found.isSoftware)
        ? found.rounding === EXACT_ROUNDING
          ? found.description
          : found.rounding
        : `CPU (${whyNone ?? 'its GPU is a software driver'})`;
    return { name, release, device, ...(await measureLink(communicator, 0)) };
  } catch (error) {
    return { name, fault: messageOf(error) };
  } finally {
    communicator.close();
  }
}

export async function checkCluster(cluster: Cluster, settings: LaunchSettings): Promise<(Finding | Fault)[]> {
  const roster = await Roster.launch(cluster, settings);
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
