// The replicas' values after a run, while the agents still hold them.
import { BLOCK_SIZE, blockCountOf } from '../../src/numerical/engines/blocks.js';
import type { Swarm } from '../../src/numerical/model/swarm.js';
import type { ReadFinal } from '../dynamics.js';
import type { StatePiece, SwarmResult } from './result.js';
import type { SwarmState } from './state.js';

const MOST_SAMPLED_BLOCKS = 256;
const MOST_SAMPLED_VALUES = 2 ** 22;

export class SwarmReader {
  constructor(
    readonly result: SwarmResult,
    private readonly swarm: Swarm,
    private readonly read: ReadFinal<SwarmState>,
  ) {}

  /** Of one of the reported populations. Without `columns`, all its variables. */
  async *readState(population: number, columns?: Uint32Array): AsyncGenerator<StatePiece> {
    if (this.swarm.plain) {
      const all = Float64Array.from(this.result.values.values());
      yield {
        firstId: 0,
        count: 1,
        values: columns ? Float64Array.from(columns, (index) => all[index]) : all,
      };
      return;
    }
    for (let firstId = 0; firstId < this.swarm.populations[population].count;) {
      const piece = await this.read(({ partitions }) =>
        partitions.bulk.pieceFrom(population, firstId, { columns }),
      );
      yield piece;
      firstId += piece.count;
    }
  }

  /** By population: blocks that are spread evenly over the ids. */
  async samples(): Promise<StatePiece[][]> {
    const samples: StatePiece[][] = [];
    for (const population of this.result.populations.keys()) samples.push(await this.#sample(population));
    return samples;
  }

  async #sample(population: number): Promise<StatePiece[]> {
    const { count, variables } = this.swarm.populations[population];
    const blocks = blockCountOf(count);
    const wanted = Math.min(
      blocks,
      MOST_SAMPLED_BLOCKS,
      Math.ceil(MOST_SAMPLED_VALUES / (BLOCK_SIZE * variables.length)),
    );
    const pieces: StatePiece[] = [];
    for (let rank = 0; rank < wanted; rank++) {
      const firstId = BLOCK_SIZE * Math.floor(((rank + 0.5) * blocks) / wanted);
      pieces.push(
        await this.read(({ partitions }) =>
          partitions.bulk.pieceFrom(population, firstId, { mostBlocks: 1 }),
        ),
      );
    }
    return pieces;
  }
}
