// The IR's operators as WGSL, the library of functions that they call, and the filling in of shaders.
import { readShader } from '../../base/package.js';
import type { Operator } from '../../kernel/operators.js';

type Render = (...operands: string[]) => string;

const infix =
  (symbol: string): Render =>
  (a, b) =>
    `${a} ${symbol} ${b}`;
const call =
  (name: string): Render =>
  (...operands) =>
    `${name}(${operands.join(', ')})`;

export const RENDER: Record<Operator, Render> = {
  add: infix('+'),
  sub: infix('-'),
  mul: infix('*'),
  div: call('divide'),
  mod: call('modulo'),
  min: call('minimum'),
  max: call('maximum'),
  neg: (a) => `-${a}`,
  abs: call('abs'),
  sqrt: call('sqrt'),
  floor: call('floor'),
  ceil: call('ceil'),
  sign: call('signum'),

  pow: call('power'),
  exp: call('exp'),
  log: call('log_e'),
  log2: call('log_2'),
  log10: call('log_10'),
  sin: (a) => `sine_and_cosine(${a}).x`,
  cos: (a) => `sine_and_cosine(${a}).y`,
  tan: call('tangent'),
  asin: (a) => `angle_of(${a}, other_leg(${a}))`,
  acos: (a) => `angle_of(other_leg(${a}), ${a})`,
  atan: (a) => `angle_of(${a}, 1.0)`,
  atan2: call('angle_of'),

  lt: infix('<'),
  le: infix('<='),
  gt: infix('>'),
  ge: infix('>='),
  eq: (a, b) => `!differs(${a}, ${b})`,
  ne: call('differs'),
  isFinite: call('is_finite'),
  and: infix('&'),
  or: infix('|'),
  not: call('negation'),
  select: (condition, a, b) => `select(${b}, ${a}, ${condition})`,
  addIf: (condition, a, b) => `select(${a}, ${a} + ${b}, ${condition})`,

  wholeAdd: infix('+'),
  wholeSub: infix('-'),
  wholeMul: infix('*'),
  wholeMulHigh: call('high_product'),
  wholeLess: infix('<'),
  wholeSelect: (condition, a, b) => `select(${b}, ${a}, ${condition})`,
  wholeDiv: infix('/'),
  wholeMod: infix('%'),

  realOfTruth: call('f32'),
  realOfWhole: call('f32'),
  truthOfReal: call('truth_of'),
  wholeOfReal: call('whole_of'),

  draw24: call('draw24'),
  draw53: () => {
    throw new Error('WGSL has no f64');
  },
};

/** WGSL refuses NaN and infinity as constants, and a compiler that sees a 0 drops the NaN of 0 * x. */
export function realLiteral(value: number): string {
  if (Number.isFinite(value) && value !== 0) return `${value.toExponential(8)}f`;
  return `opaque(0x${new Uint32Array(Float32Array.of(value).buffer)[0].toString(16)}u)`;
}

/** Puts lines in the place of each `// {{name}}` of a shader. */
export const fillFrame = (shader: string, parts: Record<string, string[]>): string =>
  readShader(shader).replace(/^( *)\/\/ \{\{(\w+)\}\}\n/gm, (_, indent: string, name: string) =>
    parts[name].map((line) => `${indent}${line}\n`).join(''),
  );

export const renderLibrary = (): string =>
  ['common/floats', 'common/math', 'common/random'].map(readShader).join('\n');
