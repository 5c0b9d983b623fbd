// Compiles the forces that a population reads.
import { InputError } from '../../base/errors.js';
import type { Kernel } from '../../kernel/kernel.js';
import type { Lowering } from '../compiler/lowering.js';
import { number, type Expression } from '../model/expression.js';
import { extentsOf, ownCoordinate } from '../model/geometry.js';
import { LEAST_FORCE_ERRORS } from '../model/limits.js';
import { readsPotential, usedForces } from '../model/reads.js';
import type { Population, Swarm } from '../model/swarm.js';
import { AXES } from './expansion.js';
import type { ForcePlan } from './plan.js';

/** `lowerIn` begins a kernel that runs on a population's replicas as a step begins. */
export function compileForces(
  { populations }: Swarm,
  own: Population,
  lowerIn: (population: Population) => Lowering,
): ForcePlan[] | undefined {
  const extents = extentsOf(own) ?? [];
  const bodiesOf = (population: Population, mass: Expression): Kernel => {
    const lowering = lowerIn(population);
    const fields = [
      ...AXES.map((axis) => (axis < extents.length ? ownCoordinate(population, axis) : number(0))),
      mass,
    ];
    return lowering.finish(fields.map((field) => ({ value: lowering.value(field), reduction: 'sum' })));
  };
  for (const { error, errorPlace } of usedForces(own))
    if (error < LEAST_FORCE_ERRORS[lowerIn(own).builder.precision])
      throw new InputError(
        `"error" is ${error}, and a run in f32 cannot keep one below ${LEAST_FORCE_ERRORS.f32}`,
        errorPlace,
        'Allow a larger error, or run in f64.',
      );
  const plans = usedForces(own).map(({ of, mass, softening, error, cycle, firstColumn }) => ({
    ...{ of, softening, error, cycle, firstColumn },
    readsPotential: readsPotential(own, firstColumn),
    sourceCount: populations[of].count,
    axisCount: extents.length,
    box: extents[0].wraps ? extents.map(({ origin, size }) => ({ origin, size })) : undefined,
    sources: bodiesOf(populations[of], mass),
    targets: bodiesOf(own, populations[of] === own ? mass : number(0)),
  }));
  return plans.length > 0 ? plans : undefined;
}
