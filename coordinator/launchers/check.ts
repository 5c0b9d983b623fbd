// Tries every node of a cluster: what it runs, and how well it is connected.
import type { Cluster } from '../../src/model/cluster.js';
import { messageOf } from '../../src/model/errors.js';
import type { AgentLink } from '../../src/wire/channel.js';
import { Communicator } from '../../src/wire/communicator.js';
import { agentsOn, launchRoster } from './cluster-agents.js';
import type { RosterOptions } from './roster.js';

const PINGS = { count: 51, bytes: 8 };
const LOADS = { count: 5, bytes: 2 ** 22 };

export interface Finding {
  readonly name: string;
  readonly release: string;
  readonly device: string;
  /** Of a round trip. */
  readonly latencySeconds: number;
  readonly bytesPerSecond: number;
}

export interface Fault {
  readonly name: string;
  readonly fault: string;
}

async function medianSeconds(communicator: Communicator, { count, bytes }: typeof PINGS): Promise<number> {
  const request = { kind: 'echo', bytes: new Uint8Array(bytes) } as const;
  const seconds: number[] = [];
  while (seconds.length < count) {
    const startMs = performance.now();
    await communicator.ask(0, request);
    seconds.push((performance.now() - startMs) / 1000);
  }
  return seconds.sort((a, b) => a - b)[count >> 1];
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
    const latencySeconds = await medianSeconds(communicator, PINGS);
    const bytesPerSecond = (2 * LOADS.bytes) / (await medianSeconds(communicator, LOADS));
    return { name, release, device, latencySeconds, bytesPerSecond };
  } catch (error) {
    return { name, fault: messageOf(error) };
  } finally {
    communicator.close();
  }
}

export async function checkCluster(
  cluster: Cluster,
  options: RosterOptions & { signal?: AbortSignal },
): Promise<(Finding | Fault)[]> {
  const roster = await launchRoster(cluster, options);
  try {
    const found: (Finding | Fault)[] = [];
    // One at a time, so that none takes another's bandwidth.
    for (const node of roster.nodes) {
      const agents = await agentsOn(node);
      if (typeof agents === 'string') found.push({ name: node.name, fault: agents });
      else for (const agent of agents) found.push(await examine(agent, cluster.timeouts.hangMs));
    }
    return found;
  } finally {
    await roster.close();
  }
}
