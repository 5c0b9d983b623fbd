// Combines values over roaming replicas, which no two splits hold in the same order. So a sum is kept exactly, as a whole
// number of the smallest f64, and is rounded once. shaders/roaming/tally.wgsl does the same on a GPU.
import { instructionsOf, REDUCTIONS, type Kernel, type Output, type Reduction } from '../../kernel/kernel.js';
import type { FloatArray } from '../../kernel/precision.js';

/** A sum is so many digits of 32 bits, lowest first, and then the sum of what is not finite. A digit may have either sign. */
export const DIGIT_COUNT = 67;

const DIGIT = 0x100000000;
const SMALLEST_EXPONENT = -1074;

/** Digits are held in f64, which has room for so many additions before they must carry. */
const MOST_UNCARRIED = 2 ** 20;

export const tallyWidthOf = (reduction: Reduction): number => (reduction === 'sum' ? DIGIT_COUNT + 1 : 1);

/** Where the tally of each output begins, and then how long they all are. */
export function tallyOffsetsOf(outputs: readonly Output[]): number[] {
  const offsets = [0];
  outputs.forEach(({ reduction }, rank) => offsets.push(offsets[rank] + tallyWidthOf(reduction)));
  return offsets;
}

/** The outputs that can change a tally. */
export function talliedOutputs(kernel: Kernel): number[] {
  const instructions = instructionsOf(kernel);
  return [...kernel.outputs.keys()].filter((rank) => {
    const [{ reduction }, { op, slot }] = [kernel.outputs[rank], instructions[kernel.outputs[rank].value]];
    return op !== 'real' || kernel.constants[slot] !== REDUCTIONS[reduction].ofNone;
  });
}

/** Of no replica, for so many steps. */
export function emptyTallies(outputs: readonly Pick<Output, 'reduction'>[], steps = 1): Float64Array {
  const one = outputs.flatMap(({ reduction }) =>
    new Array<number>(tallyWidthOf(reduction)).fill(REDUCTIONS[reduction].ofNone),
  );
  const all = new Float64Array(steps * one.length);
  for (let step = 0; step < steps; step++) all.set(one, step * one.length);
  return all;
}

const bits = new Float64Array(1);
const words = new Uint32Array(bits.buffer);

/** For an exponent that f64 has. */
function powerOfTwo(exponent: number): number {
  [words[0], words[1]] = [0, (exponent + 1023) << 20];
  return bits[0];
}

/** Twice over, it makes a whole number of a value whose lowest bit lies in this digit. */
const HALF_SCALES = Float64Array.from({ length: 64 }, (_, digit) =>
  powerOfTwo((-SMALLEST_EXPONENT - 32 * digit) / 2),
);

function carry(tally: Float64Array, at: number): void {
  for (let digit = at; digit < at + DIGIT_COUNT - 1; digit++) {
    const over = Math.trunc(tally[digit] / DIGIT);
    tally[digit] -= over * DIGIT;
    tally[digit + 1] += over;
  }
}

function addExactly(tally: Float64Array, at: number, values: FloatArray): void {
  for (let rank = 0; rank < values.length; rank++) {
    const value = (bits[0] = values[rank]);
    const exponent = (words[1] >>> 20) & 0x7ff;
    if (exponent === 0x7ff) tally[at + DIGIT_COUNT] += value;
    else if (value !== 0) {
      const digit = Math.max(0, exponent - 1) >>> 5;
      const whole = value * HALF_SCALES[digit] * HALF_SCALES[digit];
      const high = Math.trunc(whole * (1 / DIGIT / DIGIT));
      const rest = whole - high * DIGIT * DIGIT;
      const middle = Math.trunc(rest * (1 / DIGIT));
      tally[at + digit] += rest - middle * DIGIT;
      tally[at + digit + 1] += middle;
      tally[at + digit + 2] += high;
    }
  }
  carry(tally, at);
}

const SINGLE_EXPONENTS = 256;

/** Values in f32 that share an exponent add up in f64 with no rounding, and several times faster than into digits. */
function sumsByExponent(values: Float32Array): Float64Array {
  const sums = new Float64Array(SINGLE_EXPONENTS);
  const patterns = new Int32Array(values.buffer, values.byteOffset, values.length);
  for (let rank = 0; rank < values.length; rank++) sums[(patterns[rank] >> 23) & 0xff] += values[rank];
  return sums;
}

/** Takes in values. The tally begins at `at`. */
export function addToTally(tally: Float64Array, at: number, reduction: Reduction, values: FloatArray): void {
  const { length } = values;
  if (reduction === 'min')
    for (let rank = 0; rank < length; rank++) tally[at] = Math.min(tally[at], values[rank]);
  else if (reduction === 'max')
    for (let rank = 0; rank < length; rank++) tally[at] = Math.max(tally[at], values[rank]);
  else
    for (let first = 0; first < length; first += MOST_UNCARRIED) {
      const some = values.subarray(first, first + MOST_UNCARRIED);
      addExactly(
        tally,
        at,
        some instanceof Float32Array && some.length > SINGLE_EXPONENTS ? sumsByExponent(some) : some,
      );
    }
}

/** Takes in another tally, with which `other` begins. */
export function mergeTally(tally: Float64Array, at: number, reduction: Reduction, other: Float64Array): void {
  if (reduction !== 'sum') return addToTally(tally, at, reduction, other.subarray(0, 1));
  for (let digit = 0; digit <= DIGIT_COUNT; digit++) tally[at + digit] += other[digit];
}

/** Of several tallies together. A sum is multiplied by 2 to the `exponent` before it is rounded. */
export function totalOf(tallies: readonly Float64Array[], reduction: Reduction, exponent = 0): number {
  const tally = new Float64Array(tallyWidthOf(reduction)).fill(REDUCTIONS[reduction].ofNone);
  for (const each of tallies) mergeTally(tally, 0, reduction, each);
  if (reduction !== 'sum') return tally[0];
  const lowest = tally.findIndex((digit) => digit !== 0);
  if (tally[DIGIT_COUNT] !== 0 || lowest < 0) return tally[DIGIT_COUNT];
  let whole = 0n;
  // An agent's answer may hold anything, and BigInt takes only whole numbers.
  if (!tally.every(Number.isInteger)) return NaN;
  for (let digit = DIGIT_COUNT - 1; digit >= lowest; digit--) whole = (whole << 32n) + BigInt(tally[digit]);
  const size = whole < 0n ? -whole : whole;
  // The bits that are cut off still decide a tie.
  const cut = BigInt(Math.max(0, 4 * size.toString(16).length - 64));
  const rounded = Number((size >> cut) | BigInt(size % (1n << cut) > 0n));
  const scale = SMALLEST_EXPONENT + 32 * lowest + Number(cut) + exponent;
  return (whole < 0n ? -rounded : rounded) * powerOfTwo(scale >> 1) * powerOfTwo(scale - (scale >> 1));
}
