// The arrays of one force on the host. They lie in one buffer, which WebAssembly and several threads can share.
import { FLOAT_ARRAYS, realBytesOf, type FloatArray, type Precision } from '../../kernel/precision.js';
import { grownCapacity } from '../roaming/engine.js';
import type { Tree } from './tree.js';

export interface Memory {
  /** The bytes before it are not the store's. */
  readonly start: number;
  /** Gives a buffer of at least so many bytes, which begins as the last one did. */
  growTo(bytes: number): ArrayBufferLike;
}

/** The largest come first, since all after one that grows are moved. */
const OF_REALS = ['nodes', 'bodies', 'waves', 'targets', 'strictness', 'results'] as const;
const OF_WORDS = ['links', 'ids', 'targetIds', 'spans'] as const;
export const ARRAY_NAMES = [...OF_REALS, ...OF_WORDS];

type Name = (typeof ARRAY_NAMES)[number];

export type Arrays = Record<(typeof OF_REALS)[number], FloatArray> &
  Record<(typeof OF_WORDS)[number], Uint32Array>;

/** Where each array begins, in the order of their names, and then where the last one ends. */
export type Addresses = readonly number[];

/** A vector may read and write so many numbers past the end of an array's own. */
const SPARE = 32;

const ALIGNMENT = 128;

export function arraysAt(buffer: ArrayBufferLike, addresses: Addresses, precision: Precision): Arrays {
  const entries = ARRAY_NAMES.map((name, rank) => {
    const Kind = rank < OF_REALS.length ? FLOAT_ARRAYS[precision] : Uint32Array;
    return [
      name,
      new Kind(
        buffer as ArrayBuffer,
        addresses[rank],
        (addresses[rank + 1] - addresses[rank]) / Kind.BYTES_PER_ELEMENT,
      ),
    ];
  });
  return Object.fromEntries(entries) as Arrays;
}

export const treeIn = ({ nodes, links, bodies, ids }: Arrays): Tree => ({
  nodes,
  links,
  bodies: { values: bodies, ids },
});

export class Store {
  addresses: Addresses;
  arrays: Arrays;

  constructor(
    private readonly memory: Memory,
    private readonly numbers: { readonly precision: Precision },
  ) {
    const start = ALIGNMENT * Math.ceil(memory.start / ALIGNMENT);
    this.addresses = new Array<number>(ARRAY_NAMES.length + 1).fill(start);
    this.arrays = arraysAt(memory.growTo(start), this.addresses, numbers.precision);
  }

  get tree(): Tree {
    return treeIn(this.arrays);
  }

  /** Makes room for so many numbers in each. What they hold stays, but the arrays may be new ones. */
  reserve(lengths: Partial<Record<Name, number>>): void {
    const lacks = (name: Name): boolean => (lengths[name] ?? -Infinity) + SPARE > this.arrays[name].length;
    if (!ARRAY_NAMES.some(lacks)) return;
    const [before, { precision }] = [this.addresses, this.numbers];
    const addresses = [before[0]];
    ARRAY_NAMES.forEach((name, rank) => {
      const length = lacks(name) ? grownCapacity((lengths[name] ?? 0) + SPARE) : this.arrays[name].length;
      const bytes =
        length * (rank < OF_REALS.length ? realBytesOf(precision) : Uint32Array.BYTES_PER_ELEMENT);
      addresses.push(addresses[rank] + ALIGNMENT * Math.ceil(bytes / ALIGNMENT));
    });
    const buffer = this.memory.growTo(addresses[ARRAY_NAMES.length]);
    for (let rank = ARRAY_NAMES.length - 1; addresses[rank] > before[rank]; rank--)
      new Uint8Array(buffer).copyWithin(addresses[rank], before[rank], before[rank + 1]);
    [this.addresses, this.arrays] = [addresses, arraysAt(buffer, addresses, precision)];
  }
}
