// The arithmetic of src/math on two f64 lanes: each operation adds a line to a WebAssembly function.
import type { Arithmetic } from '../../math/arithmetic.js';
import type { ConstantPool } from './constant-pool.js';
import { get, i32, op, set, type WatFunction } from './wat-function.js';

/** Adding this to a whole number leaves that number in the low bits of the sum. */
const TWO_TO_52 = 0x10000000000000;
const EXPONENT_BIAS = 1023;
/** A mask of the significand's bits, as a real. */
const LARGEST_SUBNORMAL = 2.225073858507201e-308;

/** A vector of what a scalar expression gives for each lane. */
export const laneByLane = (scalar: (lane: (vector: string) => string) => string): string => {
  const [low, high] = [0, 1].map((lane) => scalar((vector) => op(`f64x2.extract_lane ${lane}`, vector)));
  return op('f64x2.replace_lane 1', op('f64x2.splat', low), high);
};

export function vectorArithmetic(body: WatFunction, pool: ConstantPool): Arithmetic<string, string> {
  const vector = (value: string | number): string =>
    typeof value === 'number' ? pool.splat('f64', value) : value;
  const line =
    (name: string) =>
    (...operands: (string | number)[]): string =>
      body.keep(op(name, ...operands.map(vector)));
  const [add, sub, and, or] = ['f64x2.add', 'f64x2.sub', 'v128.and', 'v128.or'].map(line);

  return {
    constant: vector,
    add,
    sub,
    mul: line('f64x2.mul'),
    div: line('f64x2.div'),
    neg: line('f64x2.neg'),
    abs: line('f64x2.abs'),
    sqrt: line('f64x2.sqrt'),
    floor: line('f64x2.floor'),
    lt: line('f64x2.lt'),
    eq: line('f64x2.eq'),
    and,
    or,
    not: line('v128.not'),
    isNegative: (a) => line('i64x2.lt_s')(a, 0),
    select: (condition, a, b) => line('v128.bitselect')(a, b, condition),
    unless(condition, rare, usual) {
      const names = usual.map((value) => body.define(value));
      body.nest(`(if ${op('v128.any_true', condition)} (then`, () =>
        rare().forEach((value, rank) =>
          body.add(set(names[rank], op('v128.bitselect', value, usual[rank], condition))),
        ),
      );
      return names.map(get);
    },
    twoTo: (k) => line('i64x2.shl')(add(k, TWO_TO_52 + EXPONENT_BIAS), i32(52)),
    exponent: (a) => sub(or(op('i64x2.shr_u', a, i32(52)), TWO_TO_52), TWO_TO_52 + EXPONENT_BIAS),
    significand: (a) => or(and(a, LARGEST_SUBNORMAL), 1),
    lookUp(table, index) {
      const address = pool.addressOf('f64', [...table, 0]);
      // To an unsigned minimum a negative index is a large one, so both land on the 0 after the table.
      const within = line('i32x4.min_u')(
        op('i32x4.trunc_sat_f64x2_s_zero', index),
        pool.splat('i32', table.length),
      );
      const offsets = line('f64x2.convert_low_i32x4_s')(op('i32x4.shl', within, i32(3)));
      return body.keep(
        laneByLane((lane) => op(`f64.load offset=${address}`, op('i32.trunc_f64_s', lane(offsets)))),
      );
    },
  };
}
