// An agent's share of its host's memory and cores.
import { availableParallelism, freemem, totalmem } from 'node:os';
import { CapacityError } from '../model/errors.js';
import { formatBytes } from '../report/format.js';
import { replicasIn } from './blocks.js';
import { realBytesOf, type PartitionSetup } from './partition.js';

/** The rest is for the system and for everything but the replicas. */
const USABLE_SHARE = 0.85;

export function stateBytes({ plan, ranges }: PartitionSetup): number {
  const values = plan.populations.reduce(
    (sum, { count, columnCount }, population) => sum + replicasIn(ranges[population], count) * columnCount,
    0,
  );
  return values * realBytesOf(plan.precision);
}

const hostBytes = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** For a state that grows until it is refused. Only Linux counts its caches as free. */
export function usableBytes({ agentsOnHost }: Pick<PartitionSetup, 'agentsOnHost'>): number {
  const free = process.platform === 'linux' ? freemem() : Infinity;
  return (Math.min(hostBytes(), free) * USABLE_SHARE) / agentsOnHost;
}

/** Refuses a swarm that cannot fit, before the operating system ends the process for it. */
export function checkHostMemory(setup: PartitionSetup, bytes = stateBytes(setup)): void {
  const mostBytes = (hostBytes() * USABLE_SHARE) / setup.agentsOnHost - (setup.heldBytes ?? 0);
  if (bytes <= mostBytes) return;
  throw new CapacityError(
    `its replicas need ${formatBytes(bytes)}, and it may use ${formatBytes(mostBytes)} of the host's memory`,
  );
}

/** No more than there are items to work on at once. */
export function threadsFor(
  { threads, agentsOnHost }: Pick<PartitionSetup, 'threads' | 'agentsOnHost'>,
  items: number,
): number {
  return Math.max(1, Math.min(items, threads ?? Math.floor(availableParallelism() / agentsOnHost)));
}
