// Reads a sample of a population from its agents. Which replicas that has depends on their ids alone, and on no split.
import { ascendingOrder } from '../../src/base/ascending.js';
import { concatenated, takenFrom } from '../../src/base/collections.js';
import { mix } from '../../src/math/mix.js';
import { idsAmong } from '../../src/numerical/engines/blocks.js';
import { GATHER } from '../../src/numerical/messages.js';
import { GATHER_ROWS } from '../../src/numerical/roaming/messages.js';
import { allDone, type Communicator } from '../../src/wire/communicator.js';
import { PiecePace } from '../piece-pace.js';
import type { Split } from './split.js';

/** In ascending order of id. */
export interface Sample {
  readonly ids: Uint32Array;
  readonly columns: readonly Float64Array[];
}

const HASHES = 2 ** 32;

/** Somewhere in one of so many equal stretches of a length. The key picks where. */
export function placeIn(stretch: number, stretchCount: number, length: number, key: number): number {
  const first = Math.floor((stretch * length) / stretchCount);
  return first + (mix(key) % (Math.floor(((stretch + 1) * length) / stretchCount) - first));
}

/** Even steps would keep time with a pattern in the ids. */
export const idsSpreadOver = (count: number, most: number): Uint32Array =>
  new Uint32Array(Math.min(count, most)).map((_, rank, { length }) => placeIn(rank, length, count, rank));

/** As `takenFrom`, which would be slower if it saw two kinds of array. */
function realsTakenFrom(reals: Float64Array, ranks: Uint32Array): Float64Array {
  const taken = new Float64Array(ranks.length);
  for (let at = 0; at < ranks.length; at++) taken[at] = reals[ranks[at]];
  return taken;
}

export class Sampler {
  readonly #pace: PiecePace;

  constructor(
    private readonly communicator: Communicator,
    private readonly split: Split,
  ) {
    this.#pace = new PiecePace(communicator);
  }

  /** Of a population that is held in blocks. The ids ascend. */
  async ofIds(population: number, ids: Uint32Array, columns: Uint32Array): Promise<Sample> {
    const values = Array.from(columns, () => new Float64Array(ids.length));
    const readFrom = async (agent: number, own: Uint32Array): Promise<void> => {
      const offset = (own.byteOffset - ids.byteOffset) / ids.BYTES_PER_ELEMENT;
      for (let done = 0; done < own.length && columns.length > 0;) {
        const some = own.subarray(done, done + Math.ceil(this.#pace.sizeFor(agent) / columns.length));
        const length = some.length * columns.length;
        const reply = await this.#pace.ask(agent, GATHER, { population, ids: some, columns }, () => length);
        this.communicator.expectLength(agent, reply.values, length);
        values.forEach((column, rank) =>
          column.set(reply.values.subarray(rank * some.length, (rank + 1) * some.length), offset + done),
        );
        done += some.length;
      }
    };
    await allDone(this.split[population].map((range, agent) => readFrom(agent, idsAmong(ids, range))));
    return { ids, columns: values };
  }

  /** Of a population that roams: about this share of the living, and those of the ids. A smaller share is a part of a larger one. */
  async ofShare(population: number, share: number, ids: Uint32Array, columns: Uint32Array): Promise<Sample> {
    const hashBelow = Math.min(HASHES, Math.ceil(share * HASHES));
    const replies = await this.communicator.broadcast(GATHER_ROWS, { population, ids, hashBelow, columns });
    replies.forEach((reply, agent) =>
      this.communicator.expectLength(agent, reply.values, reply.ids.length * columns.length),
    );
    const found = concatenated(
      Uint32Array,
      replies.map((reply) => reply.ids),
    );
    const order = ascendingOrder(found);
    const inOrder = (_: number, rank: number): Float64Array =>
      realsTakenFrom(
        concatenated(
          Float64Array,
          replies.map(({ ids: { length }, values }) => values.subarray(rank * length, (rank + 1) * length)),
        ),
        order,
      );
    return { ids: takenFrom(found, order), columns: Array.from(columns, inOrder) };
  }
}
