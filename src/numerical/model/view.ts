// What is drawn of a swarm: its layers, from the lowest up.
import { partsOf, variable, type Expression } from './expression.js';
import { MAX_LAYERS } from './limits.js';
import { sensedVariables } from './reads.js';
import { fullName, type Layer, type Population, type Program, type Shown, type Swarm } from './swarm.js';
import type { Target } from './written-program.js';

/** A variable alone goes by its full name, as it does everywhere else on a page. */
export const shownAs = ({ variables }: Population, value: Expression, written = ''): Shown => ({
  value,
  name: value.kind === 'variable' ? fullName(variables[value.index]) : written,
});

/** The variables of a population that a step may set. */
function changedIn({ skin, populations }: Swarm, population: number): Set<number> {
  const { inputs, programs } = populations[population];
  const targetsOf = (some: Iterable<Program>): Target[] =>
    [...some].flatMap(({ shares }) => shares.map(({ target }) => target));
  return new Set([
    ...inputs.map(({ index }) => index),
    ...[...programs].flatMap(({ consumes }) => consumes),
    ...targetsOf(programs).flatMap((target) => (target.kind === 'own' ? target.index : [])),
    ...targetsOf(skin.programs).flatMap((target) =>
      target.kind === 'replicas' && target.population === population ? target.index : [],
    ),
  ]);
}

/** Whether a value of a grid's sites is the same after every step. */
export function isFixedIn(swarm: Swarm, population: number, value: Expression): boolean {
  const changed = changedIn(swarm, population);
  return partsOf(value).every(
    (part) => part.kind !== 'step' && !(part.kind === 'variable' && changed.has(part.index)),
  );
}

/** The first variable that changes and that others sense, or else the first that changes, or else any but the position. */
function usualColourOf(swarm: Swarm, population: number): number | undefined {
  const own = swarm.populations[population];
  const changed = changedIn(swarm, population);
  const all = [...own.variables.keys()].filter((index) => !own.grid?.position?.includes(index));
  const changing = all.filter((index) => changed.has(index));
  const sensed = sensedVariables(swarm)[population];
  return changing.find((index) => sensed.includes(index)) ?? changing.at(0) ?? all.at(0);
}

/** Of a population whose layer says nothing of itself. */
export function plainLayerOf(swarm: Swarm, population: number): Layer {
  const own = swarm.populations[population];
  const colour = own.grid && usualColourOf(swarm, population);
  return {
    population,
    at: own.motion?.position.map((index) => shownAs(own, variable(index))) ?? [],
    colour: colour === undefined ? undefined : shownAs(own, variable(colour)),
  };
}

/** Without a view of its own, the grids and then all that has a position. */
export function layersOf(swarm: Swarm): readonly Layer[] {
  const having = (key: 'grid' | 'motion'): number[] =>
    [...swarm.populations.keys()].filter((population) => swarm.populations[population][key]);
  return (
    swarm.view ??
    [...having('grid'), ...having('motion')]
      .slice(0, MAX_LAYERS)
      .map((population) => plainLayerOf(swarm, population))
  );
}
