// WGSL's operators, conversions and built-in functions as PTX. Floats are rounded with an explicit `.rn`,
// which is also what keeps the driver from fusing a product with a sum.
import { quotientBy, restBy, type WordArithmetic } from '../../../../kernel/constant-division.js';
import {
  constant,
  floatOf,
  refuse,
  shaped,
  shapeOf,
  typed,
  type Code,
  type Scalar,
  type ScalarType,
  type Shape,
  type Value,
} from './code.js';

type Table<Entry> = Readonly<Partial<Record<string, Entry>>>;

const COMPARISONS: Table<string> = { '<': 'lt', '<=': 'le', '>': 'gt', '>=': 'ge', '==': 'eq', '!=': 'ne' };

const onFloats = (type: ScalarType): Table<string> => ({
  '+': `add.rn.${type}`,
  '-': `sub.rn.${type}`,
  '*': `mul.rn.${type}`,
  '/': `div.rn.${type}`,
  negate: `neg.${type}`,
  abs: `abs.${type}`,
  min: `min.${type}`,
  max: `max.${type}`,
  sqrt: `sqrt.rn.${type}`,
  fma: `fma.rn.${type}`,
  floor: `cvt.rmi.${type}.${type}`,
  ceil: `cvt.rpi.${type}.${type}`,
});

const INSTRUCTIONS: Record<ScalarType, Table<string>> = {
  f32: onFloats('f32'),
  f64: onFloats('f64'),
  u32: {
    '+': 'add.u32',
    '-': 'sub.u32',
    '*': 'mul.lo.u32',
    '/': 'div.u32',
    '%': 'rem.u32',
    '&': 'and.b32',
    '|': 'or.b32',
    '^': 'xor.b32',
    '~': 'not.b32',
    '<<': 'shl.b32',
    '>>': 'shr.u32',
    min: 'min.u32',
    max: 'max.u32',
    countOneBits: 'popc.b32',
  },
  pred: { '&': 'and.pred', '|': 'or.pred', '!=': 'xor.pred', '!': 'not.pred' },
};

/** Enough to drop the branches that a shader's constants rule out. The driver folds the rest. */
const FOLDS: Table<(a: number, b: number) => number | boolean> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => Math.imul(a, b),
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '!': (a) => !a,
};

function wordsIn(code: Code): WordArithmetic<Scalar> {
  const byConstant = (instruction: string) => (a: Scalar, b: number) =>
    code.compute('u32', instruction, a, constant('u32', b));
  return {
    add: (a, b) => code.compute('u32', 'add.u32', a, b),
    subtract: (a, b) => code.compute('u32', 'sub.u32', a, b),
    multiply: byConstant('mul.lo.u32'),
    multiplyHigh: byConstant('mul.hi.u32'),
    shiftRight: byConstant('shr.u32'),
    mask: byConstant('and.b32'),
  };
}

function onScalars(code: Code, operator: string, operands: readonly Scalar[]): Scalar {
  const [a, b = a] = operands;
  const [{ type }, comparison, fold] = [a, COMPARISONS[operator], FOLDS[operator]];
  if (fold && a.constant !== undefined && b.constant !== undefined)
    return constant(comparison ? 'pred' : type, Number(fold(a.constant, b.constant)));
  if (comparison && type !== 'pred') {
    // NaN differs from everything, and only the unordered test says so.
    const test = comparison === 'ne' && type !== 'u32' ? 'neu' : comparison;
    return code.compute('pred', `setp.${test}.${type}`, a, b);
  }
  if (type === 'u32' && b.constant && (operator === '/' || operator === '%'))
    return (operator === '/' ? quotientBy : restBy)(wordsIn(code), a, b.constant);
  const instruction = INSTRUCTIONS[type][operator] ?? refuse(`"${operator}" on a ${type}`);
  // WGSL takes the distance of a shift modulo 32, and PTX does not.
  if (operator === '<<' || operator === '>>')
    return code.compute(type, instruction, a, onScalars(code, '&', [b, constant('u32', 31)]));
  const result = code.compute(type, instruction, ...operands.map((each) => inRegister(code, each)));
  return operator === '+' && b.constant !== undefined ? { ...result, sum: [a, b.constant] } : result;
}

/** PTX has no immediate truths. */
const inRegister = (code: Code, scalar: Scalar): Scalar =>
  scalar.type === 'pred' && scalar.constant !== undefined ? code.copy([scalar])[0] : scalar;

/** An operator or a built-in function, on each component. */
export function operate(code: Code, operator: string, ...operands: Value[]): Value {
  const shape = shapeOf(...operands);
  const values = operands.map((each) => shaped(each, shape));
  return values[0].map((_, rank) =>
    onScalars(
      code,
      operator,
      values.map((each) => each[rank]),
    ),
  );
}

export function select(code: Code, otherwise: Value, chosen: Value, conditions: Value): Value {
  const shape = shapeOf(otherwise, chosen);
  const [no, yes] = [shaped(otherwise, shape), shaped(chosen, shape)];
  if (shape.type === 'pred') refuse('a select between truths');
  return shaped(conditions, { ...shape, type: 'pred' }).map((condition, rank) => {
    if (condition.constant !== undefined) return (condition.constant ? yes : no)[rank];
    return code.compute(shape.type, `selp.${shape.type}`, yes[rank], no[rank], condition);
  });
}

export function convert(code: Code, scalar: Scalar, type: ScalarType): Scalar {
  const from = scalar.type;
  if (scalar.isLiteral || from === type) return typed(scalar, type);
  if (from === 'pred') return select(code, [constant(type, 0)], [constant(type, 1)], [scalar])[0];
  if (type === 'pred') refuse('a conversion to bool');
  const rounding = type === 'u32' ? '.rzi' : from === 'f32' ? '' : '.rn';
  return code.compute(type, `cvt${rounding}.${type}.${from}`, scalar);
}

/** Between an f32 and a u32, or between an f64 and a vec2u. */
export function bitcast(code: Code, value: Value, { type, length }: Shape): Value {
  const [first] = value;
  const bytes = (of: ScalarType): number => (of === 'f64' ? 8 : 4);
  if (first.isLiteral || bytes(first.type) * value.length !== bytes(type) * length)
    refuse(`a bitcast of ${value.length} ${first.type} to ${length} ${type}`);
  if (first.type === type) return value;
  const words = value.flatMap((each) => each.constant ?? []);
  if (length === 1 && words.length === value.length) return [floatOf(words)];
  if (type === 'f64') return [code.compute(type, 'mov.b64', vectorOf(code.copy(value)))];
  if (first.type !== 'f64') return code.copy(value).map((each) => code.compute(type, 'mov.b32', each));
  const halves = [0, 1].map(() => ({ type, text: code.register(type) }));
  code.emit('mov.b64', vectorOf(halves), code.copy(value)[0]);
  return halves;
}

export const vectorOf = (value: Value): string =>
  value.length === 1 ? value[0].text : `{${value.map(({ text }) => text).join(', ')}}`;
