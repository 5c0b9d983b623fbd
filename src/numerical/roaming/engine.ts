// What a backend does with the rows of roaming populations. It may put work off until something is read, or until `finish`.
import type { FloatArray } from '../../kernel/precision.js';
import type { RowKernelName } from '../compiler/plan.js';
import type { Side } from '../neighbours/plan.js';
import type { Box } from './boxes.js';
import type { Table } from './tables.js';

/** A row passes if it has the fate, and meets whatever else is given. */
export interface RowTest {
  readonly fate: number;
  /** The point that these columns hold lies outside the box. */
  readonly outside?: { readonly columns: readonly number[]; readonly box: Box };
  /** In ascending order. */
  readonly ids?: Uint32Array;
  /** Any id passes for one of those, if `mix` makes less than this of it. */
  readonly hashBelow?: number;
}

/** In no order. */
export interface Picked {
  readonly rows: Uint32Array;
  readonly ids: Uint32Array;
}

export interface Moment {
  readonly step: number;
  readonly given: Float64Array;
  /** Of the planes, which the step reads. */
  readonly side: Side;
}

export interface ChildIds {
  /** Few of the living have lower ids. */
  readonly base: number;
  /** The first child's. */
  readonly next: number;
  /** Claims so many, and throws if there are too few. */
  readonly take: (count: number) => void;
}

/** Values are [column][row]. With `isPast`, the rows are those that the last step began with. */
export interface CrowdEngine {
  /** Some of these rows may be gone. */
  lengthOf(population: number): number;
  /** Drops all rows, and makes room for so many. */
  clear(population: number, expected: number): Promise<void>;
  /** The other columns of the new rows may hold anything. */
  append(population: number, columns: Uint32Array, values: FloatArray): Promise<void>;
  /** Appends a copy of each. */
  duplicate(population: number, rows: Uint32Array): Promise<void>;
  write(population: number, rows: Uint32Array, columns: Uint32Array, values: FloatArray): Promise<void>;
  read(population: number, rows: Uint32Array, columns: Uint32Array, isPast?: boolean): Promise<FloatArray>;
  pick(population: number, test: RowTest, isPast?: boolean): Promise<Picked>;
  /** Builds every view, given a table for each. It leaves out the rows whose position is not finite. Every population's `step` must follow. */
  sort(tables: readonly Table[]): Promise<void>;
  /** Its outputs are added to the tallies. After `step`, the ghosts are gone and the rows have new numbers. */
  run(population: number, kernel: RowKernelName, moment: Moment, tallies: Float64Array): Promise<void>;
  /** For an agent that is alone: appends every parent's child, with its id. It saves handing the parents to the host. */
  bear?(population: number, ids: ChildIds): Promise<void>;
  finish(): Promise<void>;
}

/** Room for more rows than fit. */
export const grownCapacity = (needed: number): number => Math.ceil(1.25 * needed);
