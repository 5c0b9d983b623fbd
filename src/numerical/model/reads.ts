// Who reads which variable of a swarm.
import type { Place } from '../../base/errors.js';
import { partsOf, type Expression } from './expression.js';
import { FORCE_PARTS, type Force } from './forces.js';
import { positionOf } from './geometry.js';
import { isSearched, picksOf, type Neighbourhood } from './neighbourhoods.js';
import { expressionsOfLife, type Compartment, type Population, type Swarm, type Variable } from './swarm.js';

/** The variables of its own compartment that an expression reads. */
export const readsOf = (expression: Expression | undefined): number[] =>
  (expression ? partsOf(expression) : []).flatMap((part) => (part.kind === 'variable' ? part.index : []));

/** The parts of a compartment's inputs, and of the expressions by which those pick their neighbours. */
export function partsOfInputs({ inputs, neighbourhoods = [] }: Compartment): Expression[] {
  const parts: Expression[] = [];
  for (const { value } of inputs) partsOf(value, parts);
  const sensed = new Set(
    parts.flatMap((part) => (part.kind === 'sensed' ? neighbourhoods[part.neighbourhood] : [])),
  );
  for (const each of sensed) for (const pick of picksOf(each)) partsOf(pick, parts);
  return parts;
}

/** Those that the inputs sense. */
export function usedNeighbourhoods(own: Compartment): Neighbourhood[] {
  const parts = own.neighbourhoods ? partsOfInputs(own) : [];
  const sensed = new Set(parts.flatMap((part) => (part.kind === 'sensed' ? part.neighbourhood : [])));
  return own.neighbourhoods?.filter((_, index) => sensed.has(index)) ?? [];
}

/** Those that the inputs read. */
export function usedForces({ forces = [], inputs }: Compartment): Force[] {
  const parts = forces.length > 0 ? inputs.flatMap(({ value }) => partsOf(value)) : [];
  return forces.filter((_, rank) => parts.some((part) => part.kind === 'force' && part.force === rank));
}

/** Of the force whose columns begin here. */
export const readsPotential = (own: Compartment, firstColumn: number): boolean =>
  partsOfInputs(own).some(
    (part) => part.kind === 'force' && FORCE_PARTS[part.column - firstColumn] === 'potential',
  );

/** The forces that are read, and with which a population pulls. */
const forcesFrom = ({ populations }: Pick<Swarm, 'populations'>, population: number): Force[] =>
  populations.flatMap(usedForces).filter(({ of }) => of === population);

/** Whether it pulls or is pulled. */
export const isInField = (swarm: Pick<Swarm, 'populations'>, population: number): boolean =>
  usedForces(swarm.populations[population]).length + forcesFrom(swarm, population).length > 0;

/** The variables that a population's masses read. */
export const weighedVariables = (swarm: Pick<Swarm, 'populations'>, population: number): number[] =>
  forcesFrom(swarm, population).flatMap(({ mass }) => readsOf(mass));

/** By population, the variables that replicas read of others, in ascending order. */
export function sensedVariables({ populations }: Pick<Swarm, 'populations'>): number[][] {
  const sensed = populations.map(() => new Set<number>());
  for (const own of populations) {
    for (const part of own.neighbourhoods ? partsOfInputs(own) : []) {
      const near = 'neighbourhood' in part ? own.neighbourhoods?.[part.neighbourhood] : undefined;
      if (near && part.kind === 'member' && part.part === 'variable') sensed[near.of].add(part.index);
      if (near && isSearched(near))
        for (const index of positionOf(populations[near.of])) sensed[near.of].add(index);
    }
  }
  return sensed.map((indices) => [...indices].sort((a, b) => a - b));
}

/** Likewise for the aggregates in an expression of the skin, of one population. */
export const aggregatedIn = (expression: Expression, population: number): number[] =>
  partsOf(expression).flatMap((part) =>
    part.kind === 'aggregate' && part.population === population ? readsOf(part.operand) : [],
  );

export const readByPrograms = ({ programs }: Compartment): Set<number> =>
  new Set([...programs].flatMap(({ guard, production }) => [...readsOf(guard), ...readsOf(production)]));

export const partsOfLife = ({ life }: Pick<Population, 'life'>): Expression[] =>
  expressionsOfLife(life).flatMap((each) => partsOf(each));

/** A population's variables that are read before its inputs: by the skin's aggregates, by neighbours, by forces and through `old`. */
export const readAsStepBegins = (swarm: Swarm, population: number): number[] => [
  ...swarm.skin.inputs.flatMap(({ value }) => aggregatedIn(value, population)),
  ...sensedVariables(swarm)[population],
  ...weighedVariables(swarm, population),
  ...(isInField(swarm, population) ? positionOf(swarm.populations[population]) : []),
  ...[...partsOfInputs(swarm.populations[population]), ...partsOfLife(swarm.populations[population])].flatMap(
    (part) => (part.kind === 'old' ? part.index : []),
  ),
];

/** The variables of a population that the scenario's view reads. */
const shownOf = ({ view = [] }: Swarm, population: number): number[] =>
  view.flatMap((layer) =>
    layer.population === population
      ? [...layer.at, layer.colour, layer.heading, layer.size].flatMap((each) => readsOf(each?.value))
      : [],
  );

/** Those of the skin, or of a population, that are read between two steps: by aggregates, `stop`, records, the view, neighbours, deaths and births. */
export function observedIn(swarm: Swarm, population?: number): Set<number> {
  const { stop, record } = swarm;
  const watchers = [...(stop ? [stop] : []), ...(record?.values ?? []).map(({ value }) => value)];
  if (population === undefined) return new Set(watchers.flatMap(readsOf));
  const traced = record?.traces.find((trace) => trace.population === population)?.variables ?? [];
  return new Set([
    ...watchers.flatMap((each) => aggregatedIn(each, population)),
    ...traced.map(({ index }) => index),
    ...shownOf(swarm, population),
    ...readAsStepBegins(swarm, population),
    ...expressionsOfLife(swarm.populations[population].life).flatMap(readsOf),
  ]);
}

/** The variables that a table declares and nothing reads. Their names are most likely misspelt ones of `read`. */
export function unreadPresets(swarm: Swarm): { variable: Variable; place: Place; read: string[] }[] {
  return swarm.populations.flatMap((own, population) => {
    const { presets, variables, model, initial, inputs } = own;
    if (!presets?.places) return [];
    const { columns, places } = presets;
    const read = new Set([
      ...readByPrograms(own),
      ...positionOf(own),
      ...observedIn(swarm, population),
      ...[...initial, ...inputs].flatMap(({ value }) => readsOf(value)),
    ]);
    const names = [...read].flatMap((each) => variables.at(each)?.name ?? []);
    return columns.slice(0, places.length).flatMap((index, rank) =>
      index < (model?.variables.length ?? 0) || read.has(index)
        ? []
        : {
            variable: variables[index],
            place: places[rank],
            read: names,
          },
    );
  });
}
