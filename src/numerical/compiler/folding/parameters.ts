// Turns the numbers that differ between the members of a shape into columns.
import { number, variable, type Expression } from '../../model/expression.js';
import type { Model, Presets } from '../../model/swarm.js';
import { numbersOf } from './shapes.js';
import type { Unit } from './units.js';

export interface Parameters {
  /** The number at this index of `numbersOf`: a constant if all members agree, and otherwise its column. */
  readonly expressionOf: (rank: number) => Expression;
  /** The initial values, then the parameters. */
  readonly presets: Presets;
}

const bytesOf = ({ buffer, byteOffset, byteLength }: Float64Array): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);

/** `initial` has the initial values of all the model's variables. */
export function parametersOf(model: Model, members: readonly Unit[], initial: Float64Array): Parameters {
  const count = members.length;
  const first = numbersOf(model, members[0]);
  const differing = new Map<number, Float64Array>();
  members.slice(1).forEach((member, other) => {
    numbersOf(model, member).forEach((value, rank) => {
      if (Object.is(value, first[rank])) return;
      const column = differing.get(rank) ?? new Float64Array(count).fill(first[rank]);
      column[other + 1] = value;
      differing.set(rank, column);
    });
  });

  // Equal columns are merged, so that a gain which stands in many programs takes only one.
  const variableCount = members[0].variables.length;
  const parameters: Float64Array[] = [];
  const columnsByBytes = new Map<string, number>();
  const columnsByRank = new Map<number, number>();
  for (const [rank, values] of [...differing].sort(([a], [b]) => a - b)) {
    const key = bytesOf(values).toString('latin1');
    const column = columnsByBytes.get(key) ?? variableCount + parameters.push(values) - 1;
    columnsByBytes.set(key, column);
    columnsByRank.set(rank, column);
  }

  const columns = Array.from({ length: variableCount + parameters.length }, (_, column) => column);
  const load = (firstId: number, loaded: number): Float64Array => {
    const values = new Float64Array(columns.length * loaded);
    members
      .slice(firstId, firstId + loaded)
      .forEach(({ variables }, replica) =>
        variables.forEach((index, column) => (values[column * loaded + replica] = initial[index])),
      );
    parameters.forEach((parameter, rank) =>
      values.set(parameter.subarray(firstId, firstId + loaded), (variableCount + rank) * loaded),
    );
    return values;
  };
  return {
    expressionOf(rank) {
      const column = columnsByRank.get(rank);
      return column === undefined ? number(first[rank]) : variable(column);
    },
    presets: { columns, load },
  };
}
