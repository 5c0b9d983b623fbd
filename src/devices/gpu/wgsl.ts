// The IR's operators as WGSL, the library of functions that they call, and the filling in of shaders.
import { readShader } from '../../base/package.js';
import type { Operator } from '../../kernel/operators.js';
import type { Precision } from '../../kernel/precision.js';
import { isQuick } from '../../math/quick-sine.js';
import type { Transcendental } from '../../math/transcendentals.js';
import { doubleLiteral, renderExactMath, renderQuickSine } from './exact-math.js';

type Render = (...operands: string[]) => string;

const infix =
  (symbol: string): Render =>
  (a, b) =>
    `${a} ${symbol} ${b}`;
const call =
  (name: string): Render =>
  (...operands) =>
    `${name}(${operands.join(', ')})`;

/** How a shader computes. */
export interface Numerics {
  readonly precision: Precision;
  /** Its device rounds as IEEE 754 says, and has f64. */
  readonly isExact: boolean;
  /** A software driver may end long loops early. */
  readonly cutsLoops?: boolean;
  readonly hasSubgroups?: boolean;
}

export const PLAIN_WGSL: Numerics = { precision: 'f32', isExact: false };

const RENDER: Record<Exclude<Operator, Transcendental>, Render> = {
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
  round: call('round_away'),
  sign: call('signum'),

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

  realOfTruth: call('real'),
  realOfWhole: call('real'),
  truthOfReal: call('truth_of'),
  wholeOfReal: call('whole_of'),

  draw24: call('draw24'),
  draw53: call('draw53'),
};

/** As shaders/common/math.wgsl has them. */
const APPROXIMATE: Record<Transcendental, Render> = {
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
  tanh: call('hyperbolic_tangent'),
  hypot: call('length_of'),
};

const isTranscendental = (operator: string): operator is Transcendental => operator in APPROXIMATE;

export function renderOperator(
  operator: Operator,
  operands: readonly string[],
  { isExact, precision }: Numerics,
): string {
  if (!isTranscendental(operator)) return RENDER[operator](...operands);
  if (!isExact) return APPROXIMATE[operator](...operands);
  if (precision === 'f32' && isQuick(operator)) return `single_${operator}(${operands[0]})`;
  return `real(exact_${operator}(${operands.map((each) => `f64(${each})`).join(', ')}))`;
}

export const wordLiteral = (value: number): string => `${value >>> 0}u`;

export function realLiteral(value: number, { precision, isExact }: Numerics): string {
  if (precision === 'f64') return doubleLiteral(value);
  const bits = `0x${new Uint32Array(Float32Array.of(value).buffer)[0].toString(16)}u`;
  if (isExact) return `bitcast<f32>(${bits})`;
  // WGSL refuses NaN and infinity as constants, and a compiler that sees a 0 drops the NaN of 0 * x.
  return Number.isFinite(value) && value !== 0 ? `${value.toExponential(8)}f` : `opaque(${bits})`;
}

/** Puts lines in the place of each `// {{name}}` of a shader. */
export const fillFrame = (shader: string, parts: Record<string, string[]>): string =>
  readShader(shader).replace(/^( *)\/\/ \{\{(\w+)\}\}\n/gm, (_, indent: string, name: string) =>
    parts[name].map((line) => `${indent}${line}\n`).join(''),
  );

/** It goes before a shader. `operators` are those that the shader uses. */
export function renderLibrary({ precision, isExact }: Numerics, operators: Iterable<string> = []): string {
  const names = [precision, 'reals', 'wholes', 'random', ...(isExact ? ['exact'] : ['floats', 'math'])];
  const functions = [...new Set(operators)].filter(isTranscendental);
  const math = isExact
    ? [
        renderExactMath(functions),
        ...(precision === 'f32' ? functions.filter(isQuick).map(renderQuickSine) : []),
        ...(functions.includes('exp') ? [readShader('common/exp-against')] : []),
      ]
    : [];
  return [...names.map((name) => readShader(`common/${name}`)), ...math].join('\n');
}

/** A declaration for each of these words. */
export const constantsOf = (words: Readonly<Record<string, number>>): string[] =>
  Object.entries(words).map(([name, value]) => `const ${name} = ${wordLiteral(value)};`);
