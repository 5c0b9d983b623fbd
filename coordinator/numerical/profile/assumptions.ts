// What a forecast takes for granted of replicas that roam.
import type { Plan } from '../../../src/numerical/compiler/plan.js';
import type { Extent } from '../../../src/numerical/model/neighbourhoods.js';
import type { SwarmState } from '../state.js';

const isUnbounded = ({ size }: Extent): boolean => size === Infinity;

/** Replicas at one point still need a length to be spread over. */
const LEAST_SIZE = 1e-6;

/** Along an axis without a size, the space is taken to end where the replicas do. */
export async function withBoundedSpace({ plan, partitions }: SwarmState): Promise<Plan> {
  const { geography } = plan;
  if (!geography.extents.some(isUnbounded)) return plan;
  const points = await partitions.roamers.sample(() => 1);
  const extents = geography.extents.map((extent, axis) => {
    if (!isUnbounded(extent)) return extent;
    const sorted = Float64Array.from(points, ({ position }) => position[axis]).sort();
    const [low, high] = [sorted.at(0) ?? 0, sorted.at(-1) ?? 0];
    return { ...extent, origin: low, size: Math.max(high - low, LEAST_SIZE * (1 + Math.abs(low))) };
  });
  return { ...plan, geography: { ...geography, extents } };
}

export function assumptionsOf({ agents: { populations }, geography: { extents } }: Plan): string[] {
  const ofForces = populations.some(({ forces }) => forces)
    ? [
        'The parts of trees that agents exchange for a force are left out, so on many nodes a step takes longer than this says.',
      ]
    : [];
  if (!populations.some(({ roaming }) => roaming)) return ofForces;
  const space = extents.some(isUnbounded) ? 'the box that they begin in' : 'the space';
  return [
    "A node's compute is scaled from this swarm's, with no gain from caches. A swarm of another size is taken to be as dense.",
    ...(extents.length > 0
      ? [`Ghosts are counted for replicas that fill ${space} evenly, and migrants are left out.`]
      : []),
    ...(populations.some(({ roaming }) => roaming?.life)
      ? ['Compute is that of the timed steps, while sizes and ghosts go by the counts at the start.']
      : []),
    ...ofForces,
  ];
}
