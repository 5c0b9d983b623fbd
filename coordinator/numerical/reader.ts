// The replicas' values after a run, while the agents still hold them.
import { PIECE_VALUES } from '../../src/base/limits.js';
import { slicesOf } from '../../src/numerical/engines/blocks.js';
import type { Swarm } from '../../src/numerical/model/swarm.js';
import type { ReadFinal } from '../dynamics.js';
import { type StatePiece, type SwarmResult } from './result.js';
import { idsSpreadOver } from './sampler.js';
import type { SwarmState } from './state.js';

const MOST_SAMPLED = 2 ** 16;

export class SwarmReader {
  constructor(
    readonly result: SwarmResult,
    readonly swarm: Swarm,
    private readonly read: ReadFinal<SwarmState>,
  ) {}

  #endIdOf(population: number): Promise<number> {
    return this.read(({ partitions }) => Promise.resolve(partitions.roamers.nextIds[population]));
  }

  /** Of one of the reported populations. Without `columns`, all its variables. */
  async *readState(population: number, columns?: Uint32Array): AsyncGenerator<StatePiece> {
    if (this.swarm.plain) {
      const all = Float64Array.from(this.result.values.values());
      yield {
        firstId: 0,
        endId: 1,
        count: 1,
        values: columns ? Float64Array.from(columns, (index) => all[index]) : all,
      };
      return;
    }
    for (let firstId = 0, endId = await this.#endIdOf(population); firstId < endId;) {
      const piece = await this.read(({ partitions }) =>
        partitions.bulk.pieceFrom(population, firstId, { columns }),
      );
      if (piece.count > 0) yield piece;
      firstId = piece.endId;
    }
  }

  /** For each of these variables, its values in all replicas or in a sample of them. */
  async sample(population: number, variables: readonly number[]): Promise<Float64Array[]> {
    const { count } = this.result.populations[population];
    const [ids, columns] = [idsSpreadOver(count, MOST_SAMPLED), new Array<Float64Array>()];
    for (const { first, end } of slicesOf(
      { first: 0, end: variables.length },
      PIECE_VALUES / MOST_SAMPLED / 2,
    )) {
      const some = Uint32Array.from(variables.slice(first, end));
      const sample = await this.read(({ plan, partitions: { sampler } }) =>
        plan.agents.populations[population].roaming
          ? sampler.ofShare(population, MOST_SAMPLED / count, new Uint32Array(0), some)
          : sampler.ofIds(population, ids, some),
      );
      columns.push(...sample.columns);
    }
    return columns;
  }
}
