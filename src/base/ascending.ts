// Orders many whole numbers. A typed array sorts only itself, and several times slower.
import { counting } from './collections.js';

const DIGIT_BITS = 11;
const DIGIT_MASK = 2 ** DIGIT_BITS - 1;

/** So few are sorted in less time than it takes to go through the digits. */
const FEW_KEYS = 64;

/** Orders by one digit, and keeps the order of those that share it. */
function orderByDigit(keys: Uint32Array, shift: number, order: Uint32Array, next: Uint32Array): void {
  const starts = new Int32Array(DIGIT_MASK + 2);
  for (let index = 0; index < keys.length; index++) starts[((keys[index] >>> shift) & DIGIT_MASK) + 1]++;
  for (let digit = 1; digit <= DIGIT_MASK; digit++) starts[digit] += starts[digit - 1];
  for (let rank = 0; rank < keys.length; rank++)
    next[starts[(keys[order[rank]] >>> shift) & DIGIT_MASK]++] = order[rank];
}

function bitsOfLargest(keys: Uint32Array): number {
  let allBits = 0;
  for (let index = 0; index < keys.length; index++) allBits |= keys[index];
  return 32 - Math.clz32(allBits);
}

/** The indices of the keys, from that of the least to that of the largest. */
export function ascendingOrder(keys: Uint32Array): Uint32Array {
  if (keys.length <= FEW_KEYS) return counting(0, keys.length).sort((a, b) => keys[a] - keys[b] || a - b);
  let [order, next] = [counting(0, keys.length), new Uint32Array(keys.length)];
  for (let shift = 0, bits = bitsOfLargest(keys); shift < bits; shift += DIGIT_BITS) {
    orderByDigit(keys, shift, order, next);
    [order, next] = [next, order];
  }
  return order;
}

/** How many of some ascending numbers are below this one. */
export function countBelow(ascending: ArrayLike<number>, value: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (ascending[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
