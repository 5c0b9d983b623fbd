// Launches as numbers in shared memory. There may be a hundred thousand, too many for JSON in every step.
import type { Chunk, Launch } from '../flat/machine.js';
import type { Block } from './arena.js';

const CHUNK_NUMBERS = 4;
const LAUNCH_NUMBERS = 5 + 2 * CHUNK_NUMBERS;

const numbersOf = ({ memory, capacity, isWide }: Chunk<Block>): number[] => [
  memory.slab,
  memory.start,
  capacity,
  Number(isWide),
];

export function withLaunches(given: Uint32Array, launches: readonly Launch<Block>[]): Float64Array {
  const numbers = new Float64Array(given.length + launches.length * LAUNCH_NUMBERS);
  numbers.set(given);
  launches.forEach(({ first, end, position, result, indices = 0, chunk, target = chunk }, rank) =>
    numbers.set(
      [first, end, position, result, indices, ...numbersOf(chunk), ...numbersOf(target)],
      given.length + rank * LAUNCH_NUMBERS,
    ),
  );
  return numbers;
}

/** A kernel needs neither a chunk's count nor the size of its block. */
export function launchAt(numbers: Float64Array, givenWords: number, rank: number): Launch<Block> {
  let at = givenWords + rank * LAUNCH_NUMBERS;
  // As integers, or the kernels would do their indexing in floats.
  const next = (): number => numbers[at++] >>> 0;
  const chunk = (): Chunk<Block> => ({
    memory: { slab: next(), start: next(), words: 0 },
    count: 0,
    capacity: next(),
    isWide: next() === 1,
  });
  return {
    first: next(),
    end: next(),
    position: next(),
    result: next(),
    indices: next(),
    chunk: chunk(),
    target: chunk(),
  };
}
