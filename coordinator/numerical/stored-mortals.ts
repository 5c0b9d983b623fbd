// Mortal populations in a checkpoint. Their ids and their inherited numbers cannot be made again from the scenario.
import { sum } from '../../src/base/sum.js';
import { FLOAT_ARRAYS, realBytesOf, type Precision } from '../../src/kernel/precision.js';
import { firstColumns } from '../../src/numerical/engines/blocks.js';
import { fullName, idCountOf, type Population, type Swarm } from '../../src/numerical/model/swarm.js';
import { readExtent, type Append, type Checkpoint } from '../checkpoints/file.js';
import type { StoredSwarm } from './checkpoint-format.js';
import type { Roamers, Rows } from './roaming/roamers.js';

type Stored = StoredSwarm['mortalPopulations'];

const ID_BYTES = Uint32Array.BYTES_PER_ELEMENT;

const storedCountOf = ({ variables, parameters }: Population): number => variables.length + parameters.length;

const mortalsOf = ({ populations }: Swarm): [number, Population][] =>
  [...populations.entries()].filter(([, { life }]) => life);

export async function saveMortals(roamers: Roamers, swarm: Swarm, append: Append): Promise<Stored> {
  const stored: Stored[number][] = [];
  for (const [population, own] of mortalsOf(swarm)) {
    const pieces: Stored[number]['pieces'][number][] = [];
    for await (const { ids, values } of roamers.pieces(population, firstColumns(storedCountOf(own))))
      if (ids.length > 0) pieces.push({ ids: append(ids), values: append(values) });
    stored.push({
      name: own.name,
      nextId: roamers.nextIds[population],
      variables: own.variables.map(fullName),
      numberCount: own.parameters.length,
      pieces,
    });
  }
  return stored;
}

export const mortalsFit = (stored: Stored, swarm: Swarm, precision: Precision): boolean =>
  stored.length === mortalsOf(swarm).length &&
  mortalsOf(swarm).every(([, own], rank) => {
    const { nextId, variables, numberCount, pieces } = stored[rank];
    return (
      variables.join() === own.variables.map(fullName).join() &&
      numberCount === own.parameters.length &&
      nextId >= own.count &&
      nextId <= idCountOf(own) &&
      pieces.every(
        ({ ids, values }) =>
          ids.bytes % ID_BYTES === 0 &&
          values.bytes === (ids.bytes / ID_BYTES) * storedCountOf(own) * realBytesOf(precision),
      )
    );
  });

export async function restoreMortals(
  roamers: Roamers,
  swarm: Swarm,
  stored: Stored,
  checkpoint: Checkpoint,
): Promise<void> {
  function* rowsOf({ pieces }: Stored[number]): Generator<Rows> {
    for (const { ids, values } of pieces)
      yield {
        ids: new Uint32Array(readExtent(checkpoint, ids).buffer),
        values: new FLOAT_ARRAYS[checkpoint.manifest.precision](readExtent(checkpoint, values).buffer),
      };
  }
  for (const [rank, [population, own]] of mortalsOf(swarm).entries()) {
    const { nextId, pieces } = stored[rank];
    const count = sum(pieces.map(({ ids }) => ids.bytes / ID_BYTES));
    await roamers.replace(
      population,
      { count, nextId },
      firstColumns(storedCountOf(own)),
      rowsOf(stored[rank]),
    );
  }
}
