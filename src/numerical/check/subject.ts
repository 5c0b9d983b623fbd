// What the search for each kind of trap is given.
import { listOf } from '../../base/suggest.js';
import { partsOf } from '../model/expression.js';
import { partsOfInputs, partsOfLife, readsOf, usedForces } from '../model/reads.js';
import { fullName, type Compartment, type Population, type Swarm } from '../model/swarm.js';
import type { Findings } from './survey.js';

/** The skin or a population, and what is known of it. */
export interface Subject extends Findings {
  readonly swarm: Swarm;
  readonly own: Compartment & Pick<Population, 'life'>;
  readonly population?: number;
  readonly steps: number;
}

export const namesOf = ({ own }: Subject, indices: Iterable<number>): string =>
  listOf([...new Set(indices)].map((index) => fullName(own.variables[index])));

/** By the inputs of its own compartment, or by any population's inputs, deaths and births if that is the skin. */
export function readByInputs({ swarm, own, population }: Subject): Set<number> {
  const ofReplicas =
    population === undefined
      ? swarm.populations.flatMap((each) => [
          ...partsOfInputs(each),
          ...partsOfLife(each),
          ...usedForces(each).flatMap(({ mass }) => partsOf(mass)),
        ])
      : [];
  return new Set([
    ...own.inputs.flatMap(({ value }) => readsOf(value)),
    ...ofReplicas.flatMap((part) => (part.kind === 'skin' ? part.index : [])),
  ]);
}
