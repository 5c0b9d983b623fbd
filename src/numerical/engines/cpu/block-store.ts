// Finds a partition's blocks in its memories, and moves their columns in and out.
import { FLOAT_ARRAYS, type FloatArray } from '../../../kernel/precision.js';
import type { AgentPlan } from '../../compiler/plan.js';
import { BLOCK_SIZE } from '../blocks.js';
import type { Layout, Stretch } from './memories.js';
import { homeOf, lanesOf } from './vectors.js';

export interface Block {
  readonly index: number;
  readonly memory: number;
  readonly address: number;
  readonly columnCount: number;
  /** How many replicas it has. */
  readonly live: number;
}

export class BlockStore {
  /** Each memory as reals. */
  readonly reals: readonly FloatArray[];
  readonly #plan: AgentPlan;
  readonly #stretches: readonly (readonly Stretch[])[];
  readonly #lanes: number;

  constructor(plan: AgentPlan, { memories, stretches }: Layout) {
    this.reals = memories.map(({ buffer }) => new FLOAT_ARRAYS[plan.precision](buffer));
    this.#plan = plan;
    this.#stretches = plan.populations.map((_, index) =>
      stretches.filter(({ population }) => population === index),
    );
    this.#lanes = lanesOf(plan.precision);
  }

  block(population: number, index: number): Block {
    const stretch = this.#stretches[population].find(({ first, end }) => first <= index && index < end);
    if (!stretch) throw new Error(`block ${index} is not in this partition`);
    const { count, columnCount } = this.#plan.populations[population];
    return {
      index,
      memory: stretch.memory,
      address: stretch.address + (index - stretch.first) * stretch.blockBytes,
      columnCount,
      live: Math.min(BLOCK_SIZE, count - index * BLOCK_SIZE),
    };
  }

  #firstOf({ memory, address }: Block, column: number): number {
    return address / this.reals[memory].BYTES_PER_ELEMENT + column * this.#lanes;
  }

  value(block: Block, column: number, replica: number): number {
    return this.reals[block.memory][
      this.#firstOf(block, column) + homeOf(replica, this.#lanes, block.columnCount)
    ];
  }

  readColumn(block: Block, column: number, into: FloatArray, offset: number): void {
    const { live, columnCount } = block;
    const [reals, first, lanes] = [this.reals[block.memory], this.#firstOf(block, column), this.#lanes];
    for (let replica = 0; replica < live; replica++)
      into[offset + replica] = reals[first + homeOf(replica, lanes, columnCount)];
  }

  writeColumn(block: Block, column: number, from: FloatArray, offset: number): void {
    const { live, columnCount } = block;
    const [reals, first, lanes] = [this.reals[block.memory], this.#firstOf(block, column), this.#lanes];
    for (let replica = 0; replica < live; replica++)
      reals[first + homeOf(replica, lanes, columnCount)] = from[offset + replica];
  }
}
