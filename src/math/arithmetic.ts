// The basic f64 operations that the transcendental functions are written in. IEEE 754 fixes the result of
// each, so every implementation gives the same bits: on numbers here, or as vector code.

/** `R` is a real and `T` a truth. A plain number serves as a constant. */
export interface Arithmetic<R, T> {
  constant(value: number): R;
  add(a: R | number, b: R | number): R;
  sub(a: R | number, b: R | number): R;
  mul(a: R | number, b: R | number): R;
  div(a: R | number, b: R | number): R;
  neg(a: R): R;
  abs(a: R): R;
  sqrt(a: R): R;
  floor(a: R): R;
  lt(a: R | number, b: R | number): T;
  eq(a: R | number, b: R | number): T;
  and(a: T, b: T): T;
  or(a: T, b: T): T;
  not(a: T): T;
  /** The sign bit, so true for -0. Do not call it on NaN, whose sign differs between hosts. */
  isNegative(a: R): T;
  select(condition: T, a: R | number, b: R | number): R;
  /** As `select`, for a rare and costly alternative that is computed only when it is needed. */
  unless(condition: T, rare: () => readonly R[], usual: readonly R[]): readonly R[];
  /** 2^k, for a whole k from -1022 to 1023. */
  twoTo(k: R): R;
  /** floor(log2(a)), for a positive, normal a. */
  exponent(a: R): R;
  /** a / 2^exponent(a). */
  significand(a: R): R;
  /** Gives 0 for an index outside the table. */
  lookUp(table: readonly number[], index: R): R;
}

const bits = new DataView(new ArrayBuffer(8));

export const numberArithmetic: Arithmetic<number, boolean> = {
  constant: (value) => value,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  neg: (a) => -a,
  abs: (a) => Math.abs(a),
  sqrt: (a) => Math.sqrt(a),
  floor: (a) => Math.floor(a),
  lt: (a, b) => a < b,
  eq: (a, b) => a === b,
  and: (a, b) => a && b,
  or: (a, b) => a || b,
  not: (a) => !a,
  isNegative: (a) => a < 0 || Object.is(a, -0),
  select: (condition, a, b) => (condition ? a : b),
  unless: (condition, rare, usual) => (condition ? rare() : usual),
  twoTo(k) {
    bits.setUint32(0, (k + 1023) << 20);
    bits.setUint32(4, 0);
    return bits.getFloat64(0);
  },
  exponent(a) {
    bits.setFloat64(0, a);
    return (bits.getUint32(0) >>> 20) - 1023;
  },
  significand(a) {
    bits.setFloat64(0, a);
    bits.setUint32(0, (bits.getUint32(0) & 0xfffff) | (1023 << 20));
    return bits.getFloat64(0);
  },
  lookUp: (table, index) => table[index] ?? 0,
};
