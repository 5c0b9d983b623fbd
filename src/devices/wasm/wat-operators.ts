// Each operator as WebAssembly SIMD. A truth is a mask as wide as a real, and a whole number has 32 bits.
import type { WordArithmetic } from '../../kernel/constant-division.js';
import type { Operator } from '../../kernel/operators.js';
import type { Precision } from '../../kernel/precision.js';
import type { ConstantPool } from './constant-pool.js';
import { i32, op, type WatFunction } from './wat-function.js';
import type { LibraryOperator } from './wat-library.js';

export const SHAPES = { f64: 'f64x2', f32: 'f32x4' } satisfies Record<Precision, string>;

const ODD_WORDS = 'i8x16.shuffle 4 5 6 7 12 13 14 15 20 21 22 23 28 29 30 31';

type Render = (...operands: string[]) => string;

const highProduct: Render = (a, b) =>
  op(ODD_WORDS, op('i64x2.extmul_low_i32x4_u', a, b), op('i64x2.extmul_high_i32x4_u', a, b));

export interface ModuleContext {
  readonly precision: Precision;
  readonly pool: ConstantPool;
  /** Gathers the library's operators that are called. */
  readonly called: Set<string>;
}

/** The operators that are not here are calls. */
function inlineOperators(
  precision: Precision,
  pool: ConstantPool,
): Record<Exclude<Operator, LibraryOperator>, Render> {
  const instruction =
    (name: string): Render =>
    (...operands) =>
      op(name, ...operands);
  const real = (name: string): Render => instruction(`${SHAPES[precision]}.${name}`);
  const number = (value: number): string => pool.splat(precision, value);
  const [add, abs, lt] = ['add', 'abs', 'lt'].map(real);
  const [and, or] = ['v128.and', 'v128.or'].map(instruction);
  const select: Render = (condition, a, b) => op('v128.bitselect', a, b, condition);
  const truthOfReal: Render = (a) => lt(number(0), abs(a));
  const whole: Render = (a) => real('floor')(abs(a));
  const isDouble = precision === 'f64';

  return {
    add,
    sub: real('sub'),
    mul: real('mul'),
    div: real('div'),
    min: real('min'),
    max: real('max'),
    neg: real('neg'),
    abs,
    sqrt: real('sqrt'),
    floor: real('floor'),
    ceil: real('ceil'),
    // WebAssembly's own takes halves to the even side.
    round: (a) =>
      or(
        add(whole(a), and(real('ge')(real('sub')(abs(a), whole(a)), number(0.5)), number(1))),
        and(a, number(-0)),
      ),
    sign: (a) => select(truthOfReal(a), or(and(a, number(-0)), number(1)), a),

    lt,
    le: real('le'),
    gt: real('gt'),
    ge: real('ge'),
    eq: real('eq'),
    ne: real('ne'),
    isFinite: (a) => lt(abs(a), number(Infinity)),
    and,
    or,
    not: instruction('v128.not'),
    select,
    // Adding 0 would turn -0 into 0. Taking 0 away changes nothing.
    addIf: (condition, a, b) => real('sub')(a, and(real('neg')(b), condition)),

    wholeAdd: instruction('i32x4.add'),
    wholeSub: instruction('i32x4.sub'),
    wholeMul: instruction('i32x4.mul'),
    wholeMulHigh: highProduct,
    wholeLess: (a, b) =>
      isDouble ? op('i64x2.extend_low_i32x4_s', op('i32x4.lt_u', a, b)) : op('i32x4.lt_u', a, b),
    wholeSelect: (condition, a, b) =>
      select(isDouble ? op(ODD_WORDS, condition, condition) : condition, a, b),

    realOfTruth: (a) => and(a, number(1)),
    realOfWhole: real(isDouble ? 'convert_low_i32x4_u' : 'convert_i32x4_u'),
    truthOfReal,
    wholeOfReal: instruction(isDouble ? 'i32x4.trunc_sat_f64x2_u_zero' : 'i32x4.trunc_sat_f32x4_u'),
  };
}

export function operatorRenderer(context: ModuleContext): (operator: string, operands: string[]) => string {
  const inline: Partial<Record<string, Render>> = inlineOperators(context.precision, context.pool);
  return (operator, operands) => {
    const render = inline[operator];
    if (render) return render(...operands);
    context.called.add(operator);
    return op(`call $${operator}`, ...operands);
  };
}

export const vectorWords = (body: WatFunction, { pool }: ModuleContext): WordArithmetic<string> => ({
  add: (a, b) => op('i32x4.add', a, b),
  subtract: (a, b) => op('i32x4.sub', a, b),
  multiply: (a, factor) => op('i32x4.mul', a, pool.splat('i32', factor)),
  multiplyHigh: (a, factor) => body.keep(highProduct(a, pool.splat('i32', factor))),
  shiftRight: (a, bits) => op('i32x4.shr_u', a, i32(bits)),
  mask: (a, bits) => op('v128.and', a, pool.splat('i32', bits)),
});
