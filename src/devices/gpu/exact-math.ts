// Writes the functions of src/math as WGSL in f64, so that an exact GPU gives the CPU's bits.
import type { Arithmetic } from '../../math/arithmetic.js';
import {
  PI_PARTS,
  QUICK_ERROR,
  QUICK_PHASES,
  QUICK_RANGE,
  ROUNDER,
  SERIES,
  type QuickFunction,
} from '../../math/quick-sine.js';
import { transcendentals, type Transcendental } from '../../math/transcendentals.js';

/** As bits, since WGSL has no literal for an f64, for NaN or for infinity. */
export function doubleLiteral(value: number): string {
  const [low, high] = new Uint32Array(Float64Array.of(value).buffer);
  return `bitcast<f64>(vec2u(${low}u, ${high}u))`;
}

/** Cut to its high word, which an instruction can hold. */
const shortLiteral = (value: number): string =>
  `bitcast<f64>(vec2u(0u, ${new Uint32Array(Float64Array.of(value).buffer)[1]}u))`;

/** The later terms of the quick sine are so small that their low words do not count. */
const LONG_TERMS = 6;

const tableFunction = (name: string, table: readonly number[]): string[] => [
  `fn ${name}(index: f64) -> f64 {`,
  ...table.map((value, index) => `  if (index == ${index}.0) { return ${doubleLiteral(value)}; }`),
  '  return f64();',
  '}',
];

/** Each operation becomes a line, and each value its name. */
function writing(lines: string[], tables: Map<readonly number[], string>): Arithmetic<string, string> {
  type Operand = string | number;
  const text = (operand: Operand): string => (typeof operand === 'number' ? doubleLiteral(operand) : operand);
  const define = (expression: string, keyword = 'let'): string => {
    const name = `t${lines.length}`;
    lines.push(`  ${keyword} ${name} = ${expression};`);
    return name;
  };
  const infix = (symbol: string) => (a: Operand, b: Operand) => define(`${text(a)} ${symbol} ${text(b)}`);
  const call = (name: string) => (a: string) => define(`${name}(${a})`);
  return {
    ...{ constant: text, add: infix('+'), sub: infix('-'), mul: infix('*'), div: infix('/') },
    ...{ neg: call('-'), abs: call('abs'), sqrt: call('sqrt'), floor: call('floor') },
    ...{ lt: infix('<'), eq: infix('=='), and: infix('&'), or: infix('|'), not: call('!') },
    isNegative: call('is_negative'),
    twoTo: call('two_to'),
    exponent: call('exponent_of'),
    significand: call('significand_of'),
    select: (condition, a, b) => define(`select(${text(b)}, ${text(a)}, ${condition})`),
    unless(condition, rare, usual) {
      const names = usual.map((each) => define(each, 'var'));
      lines.push(`  if (${condition}) {`);
      rare().forEach((each, rank) => lines.push(`  ${names[rank]} = ${each};`));
      lines.push('  }');
      return names;
    },
    lookUp(table, index) {
      if (!tables.has(table)) tables.set(table, `table_${tables.size}`);
      return define(`${tables.get(table)}(${index})`);
    },
  };
}

/**
 * It is called `single_` and its name, and gives what the exact one rounds to. It is `quickSine` with fused operations,
 * and with the sign and the test of the rounding taken from the bits.
 */
export function renderQuickSine(name: QuickFunction): string {
  const [phase, rounder] = [QUICK_PHASES[name], doubleLiteral(ROUNDER)];
  const scaled = (plus: string): string => `fma(f64(a), ${shortLiteral(1 / Math.PI)}, ${plus})`;
  const series = SERIES.map((term, rank) =>
    (rank < LONG_TERMS ? doubleLiteral : shortLiteral)(term),
  ).reduceRight((sum, term) => `fma(${sum}, square, ${term})`);
  // Of the 29 bits that an f32 drops, those that lie within the error of a tie.
  const [tie, doubt] = [2 ** 28, QUICK_ERROR * 2 ** 53];
  return [
    `fn single_${name}(a: f32) -> f32 {`,
    `  let half_turns = ${phase ? `${scaled(doubleLiteral(phase))} + ${rounder}` : scaled(rounder)};`,
    `  let taken = half_turns - ${rounder}${phase ? ` - ${doubleLiteral(phase)}` : ''};`,
    `  let r = ${PI_PARTS.reduce((rest, part) => `fma(taken, ${doubleLiteral(-part)}, ${rest})`, 'f64(a)')};`,
    '  let square = r * r;',
    `  let value = r * ${series};`,
    `  if ((((bitcast<vec2u>(value).x + ${tie + doubt}u) & ${2 * tie - 2 * doubt}u) != 0u) & (abs(a) <= ${QUICK_RANGE}.0)) {`,
    '    return bitcast<f32>(bitcast<u32>(f32(value)) ^ (bitcast<vec2u>(half_turns).x << 31u));',
    '  }',
    `  return f32(exact_${name}(f64(a)));`,
    '}',
  ].join('\n');
}

/** Each is called `exact_` and its name. */
export function renderExactMath(names: readonly Transcendental[]): string {
  const tables = new Map<readonly number[], string>();
  const functions = names.flatMap((name) => {
    const lines: string[] = [];
    const write = transcendentals(writing(lines, tables))[name];
    const result = write('a', 'b');
    const parameters = ['a: f64', 'b: f64'].slice(0, write.length).join(', ');
    return [`fn exact_${name}(${parameters}) -> f64 {`, ...lines, `  return ${result};`, '}'];
  });
  return [...[...tables].flatMap(([table, name]) => tableFunction(name, table)), ...functions].join('\n');
}
