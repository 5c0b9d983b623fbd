// Who reads which variable of a swarm.
import type { Place } from '../../base/errors.js';
import { partsOf, type Expression } from './expression.js';
import type { Compartment, Swarm, Variable } from './swarm.js';

/** The variables of its own compartment that an expression reads. */
export const readsOf = (expression: Expression | undefined): number[] =>
  (expression ? partsOf(expression) : []).flatMap((part) => (part.kind === 'variable' ? part.index : []));

/** Likewise for the aggregates in an expression of the skin, of one population. */
export const aggregatedIn = (expression: Expression, population: number): number[] =>
  partsOf(expression).flatMap((part) =>
    part.kind === 'aggregate' && part.population === population ? readsOf(part.operand) : [],
  );

export const readByPrograms = ({ programs }: Compartment): Set<number> =>
  new Set([...programs].flatMap(({ guard, production }) => [...readsOf(guard), ...readsOf(production)]));

/** Those of the skin, or of a population, that are read between two steps: by aggregates, `stop` and records. */
export function observedIn({ skin, stop, record }: Swarm, population?: number): Set<number> {
  const watchers = [...(stop ? [stop] : []), ...(record?.values ?? []).map(({ value }) => value)];
  if (population === undefined) return new Set(watchers.flatMap(readsOf));
  const traced = record?.traces.find((trace) => trace.population === population)?.variables ?? [];
  return new Set([
    ...[...watchers, ...skin.inputs.map(({ value }) => value)].flatMap((each) =>
      aggregatedIn(each, population),
    ),
    ...traced.map(({ index }) => index),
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
      ...observedIn(swarm, population),
      ...[...initial, ...inputs].flatMap(({ value }) => readsOf(value)),
    ]);
    const names = [...read].flatMap((each) => variables.at(each)?.name ?? []);
    return columns.flatMap((index, rank) =>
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
