// Renders a kernel as WGSL, inside the frame of shaders/numerical/kernel.wgsl.
import { readShader } from '../../../base/package.js';
import {
  instructionsOf,
  isLeaf,
  storesOf,
  type Instruction,
  type Kernel,
  type Leaf,
} from '../../../kernel/kernel.js';
import type { Operator } from '../../../kernel/operators.js';
import { BLOCK_SIZE } from '../blocks.js';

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
function realLiteral(value: number): string {
  if (Number.isFinite(value) && value !== 0) return `${value.toExponential(8)}f`;
  return `opaque(0x${new Uint32Array(Float32Array.of(value).buffer)[0].toString(16)}u)`;
}

function renderLeaf(op: Leaf, slot: number, constants: Float64Array): string {
  switch (op) {
    case 'real':
      return realLiteral(constants[slot]);
    case 'truth':
      return String(constants[slot] !== 0);
    case 'whole':
      return `${constants[slot] >>> 0}u`;
    case 'column':
      return `c${slot}`;
    case 'given':
      return `given[given_at + ${slot}u]`;
    case 'id':
      return 'id';
    case 'step':
      return 'now';
  }
}

/** A compiler takes x - x for 0 and x / x for 1, even where they are NaN. */
const FOOLED_BY_TWINS: readonly Operator[] = ['sub', 'div', 'le', 'ge'];

function render(
  { op, operands, slot }: Instruction,
  instructions: readonly Instruction[],
  constants: Float64Array,
): string {
  if (isLeaf(op)) return renderLeaf(op, slot, constants);
  const names = operands.map((value) => `v${value}`);
  if (FOOLED_BY_TWINS.includes(op) && names[0] === names[1]) names[1] = `hidden(${names[1]})`;
  // And it takes if(a < b, a, b) for min(a, b), which drops a NaN.
  if (op === 'select' && instructions[operands[0]].operands.includes(operands[2]))
    names[2] = `hidden(${names[2]})`;
  return RENDER[op](...names);
}

/** Puts lines in the place of each `// {{name}}` of a shader. */
export const fillFrame = (shader: string, parts: Record<string, string[]>): string =>
  readShader(shader).replace(/^( *)\/\/ \{\{(\w+)\}\}\n/gm, (_, indent: string, name: string) =>
    parts[name].map((line) => `${indent}${line}\n`).join(''),
  );

/** The generated part of a kernel: the frame, filled in. */
export function renderMain(kernel: Kernel, columnCount: number, givenCount: number): string {
  const { constants, outputs } = kernel;
  const [instructions, stores] = [instructionsOf(kernel), storesOf(kernel)];
  const loaded = new Set(instructions.filter(({ op }) => op === 'column').map(({ slot }) => slot));
  const used = [...new Set([...loaded, ...stores.map(({ column }) => column)])].sort((a, b) => a - b);
  const cell = (column: number): string => `state[home + ${column * BLOCK_SIZE}u]`;

  const main = fillFrame('numerical/kernel', {
    sizes: [
      `const COLUMNS = ${columnCount}u;`,
      `const GIVENS = ${givenCount}u;`,
      `const OUTPUTS = ${outputs.length}u;`,
    ],
    loads: used.map((column) => `var c${column} = ${loaded.has(column) ? cell(column) : '0.0f'};`),
    step: [
      ...instructions.map(
        (instruction, value) => `let v${value} = ${render(instruction, instructions, constants)};`,
      ),
      ...stores.map(({ column, value }) => `c${column} = v${value};`),
      ...outputs.map(
        ({ value, reduction }, output) =>
          `reduce(${reduction.toUpperCase()}, v${value}, lane, is_live, result_at + ${output}u * launch.blocks_in_partition);`,
      ),
    ],
    stores: stores.map(({ column }) => `${cell(column)} = c${column};`),
  });
  return outputs.length > 0 ? `${main}\n${readShader('numerical/reduce')}` : main;
}

export const renderLibrary = (): string =>
  ['common/floats', 'common/math', 'common/random'].map(readShader).join('\n');

export const renderWgsl = (kernel: Kernel, columnCount: number, givenCount: number): string =>
  `${renderMain(kernel, columnCount, givenCount)}\n${renderLibrary()}`;
