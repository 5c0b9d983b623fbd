// A force works with the squares of distances. In units where a run's precision cannot hold those, it would be 0 or NaN.
import { InputError } from '../../src/base/errors.js';
import { formatNumber } from '../../src/base/words.js';
import type { Precision } from '../../src/kernel/precision.js';
import { usedForces } from '../../src/numerical/model/reads.js';
import type { Swarm } from '../../src/numerical/model/swarm.js';
import { median } from '../profile/statistics.js';
import type { Roamers } from './roaming/roamers.js';

/** Of a typical distance. They leave room for those that are a good deal shorter or longer. */
const LENGTHS = { f32: { least: 1e-15, most: 1e17 }, f64: { least: 1e-145, most: 1e150 } };

const FEW = 256;

/** It looks at a sample of the replicas as they begin. */
export async function refuseForceUnits(
  { populations }: Pick<Swarm, 'populations'>,
  roamers: Roamers,
  precision: Precision,
): Promise<void> {
  const placesOf = async (population: number): Promise<(readonly number[])[]> => {
    const axes = populations[population].grid?.axes;
    if (axes) return [axes.map(({ origin }) => origin), axes.map(({ origin, size }) => origin + size)];
    return (await roamers.sampleOf(population, FEW)).map(({ position }) => position);
  };
  for (const [on, own] of populations.entries())
    for (const { name, of, softening, place } of usedForces(own)) {
      const [sources, targets] = [await placesOf(of), await placesOf(on)];
      const distances = targets.flatMap((here, rank) => {
        const there = sources.at((rank + 1) % sources.length);
        return there ? Math.max(softening, ...here.map((along, axis) => Math.abs(there[axis] - along))) : [];
      });
      const [typical, { least, most }] = [distances.length > 0 ? median(distances) : 0, LENGTHS[precision]];
      if (typical > most || (typical > 0 && typical < least))
        throw new InputError(
          `the distances of ${own.name}.${name} are about ${formatNumber(typical, 1)}, and a force in ${precision} needs them from ${least} to ${most.toExponential()}`,
          place,
          `Change the unit of length${precision === 'f32' ? ', or run in f64' : ''}.`,
        );
    }
}
