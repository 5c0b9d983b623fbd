// Every operator of the IR, defined once: its types and its value in f64.
// In f32 a real result is rounded afterwards, which for + - * / and sqrt is the IEEE result.
import { numberArithmetic } from '../math/arithmetic.js';
import { threefry } from '../math/threefry.js';
import { transcendentals, type Transcendental } from '../math/transcendentals.js';

/** `real` has the run's precision, `truth` is 0 or 1, and `whole` is 32 bits without a sign. */
export type ValueType = 'real' | 'truth' | 'whole';

export interface OperatorDefinition {
  readonly operands: readonly ValueType[];
  readonly result: ValueType;
  readonly evaluate: (a: number, b: number, c: number, d: number) => number;
}

type Evaluate = OperatorDefinition['evaluate'];

const typed =
  (operands: readonly ValueType[], result: ValueType) =>
  (evaluate: Evaluate): OperatorDefinition => ({ operands, result, evaluate });

const unary = typed(['real'], 'real');
const binary = typed(['real', 'real'], 'real');
const comparison = typed(['real', 'real'], 'truth');
const logical = typed(['truth', 'truth'], 'truth');
const onWholes = typed(['whole', 'whole'], 'whole');
/** Operands: the two words of the key, the instance's id and the step. */
const random = typed(['whole', 'whole', 'whole', 'whole'], 'real');

const math = transcendentals(numberArithmetic);
const ours = (name: Transcendental): OperatorDefinition =>
  (math[name].length === 1 ? unary : binary)(math[name]);

/** `%` is exact in JavaScript, but takes the sign of the dividend. */
function modulo(a: number, b: number): number {
  const rest = a % b;
  if (rest === 0) return b < 0 ? -0 : 0;
  return rest < 0 === b < 0 ? rest : rest + b;
}

export const OPERATORS = {
  add: binary((a, b) => a + b),
  sub: binary((a, b) => a - b),
  mul: binary((a, b) => a * b),
  div: binary((a, b) => a / b),
  mod: binary(modulo),
  min: binary((a, b) => Math.min(a, b)),
  max: binary((a, b) => Math.max(a, b)),
  neg: unary((a) => -a),
  abs: unary((a) => Math.abs(a)),
  sqrt: unary((a) => Math.sqrt(a)),
  floor: unary((a) => Math.floor(a)),
  ceil: unary((a) => Math.ceil(a)),
  round: unary((a) => Math.sign(a) * Math.round(Math.abs(a))),
  sign: unary((a) => Math.sign(a)),

  pow: ours('pow'),
  exp: ours('exp'),
  log: ours('log'),
  log2: ours('log2'),
  log10: ours('log10'),
  sin: ours('sin'),
  cos: ours('cos'),
  tan: ours('tan'),
  asin: ours('asin'),
  acos: ours('acos'),
  atan: ours('atan'),
  atan2: ours('atan2'),
  tanh: ours('tanh'),
  hypot: ours('hypot'),

  lt: comparison((a, b) => Number(a < b)),
  le: comparison((a, b) => Number(a <= b)),
  gt: comparison((a, b) => Number(a > b)),
  ge: comparison((a, b) => Number(a >= b)),
  eq: comparison((a, b) => Number(a === b)),
  ne: comparison((a, b) => Number(a !== b)),
  isFinite: typed(['real'], 'truth')((a) => Number(Number.isFinite(a))),
  and: logical((a, b) => a & b),
  or: logical((a, b) => a | b),
  not: typed(['truth'], 'truth')((a) => a ^ 1),
  select: typed(['truth', 'real', 'real'], 'real')((condition, a, b) => (condition ? a : b)),
  addIf: typed(['truth', 'real', 'real'], 'real')((condition, a, b) => (condition ? a + b : a)),

  wholeAdd: onWholes((a, b) => (a + b) >>> 0),
  wholeSub: onWholes((a, b) => (a - b) >>> 0),
  wholeMul: onWholes((a, b) => Math.imul(a, b) >>> 0),
  // The product is off by far less than the 2^32 that it is rounded to.
  wholeMulHigh: onWholes((a, b) => Math.round((a * b - (Math.imul(a, b) >>> 0)) / 2 ** 32) >>> 0),
  wholeLess: typed(['whole', 'whole'], 'truth')((a, b) => Number(a < b)),
  wholeSelect: typed(['truth', 'whole', 'whole'], 'whole')((condition, a, b) => (condition ? a : b)),
  wholeDiv: onWholes((a, b) => Math.floor(a / b) >>> 0),
  wholeMod: onWholes((a, b) => (a % b) >>> 0),

  realOfTruth: typed(['truth'], 'real')((a) => a),
  realOfWhole: typed(['whole'], 'real')((a) => a),
  truthOfReal: typed(['real'], 'truth')((a) => Number(Math.abs(a) > 0)),
  wholeOfReal: typed(['real'], 'whole')((a) => (a > 0 ? Math.min(Math.floor(a), 0xffffffff) : 0)),

  draw24: random((key0, key1, id, step) => (threefry(key0, key1, id, step)[0] >>> 8) / 2 ** 24),
  draw53: random((key0, key1, id, step) => {
    const [high, low] = threefry(key0, key1, id, step);
    return (high * 2 ** 21 + (low >>> 11)) / 2 ** 53;
  }),
} satisfies Record<string, OperatorDefinition>;

export type Operator = keyof typeof OPERATORS;
