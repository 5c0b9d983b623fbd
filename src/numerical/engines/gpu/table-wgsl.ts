// The interpreter of tables, with a case for each operator.
import { fillFrame, renderLibrary, renderOperator, type Numerics } from '../../../devices/gpu/wgsl.js';
import { CODES } from '../../../kernel/kernel.js';
import { OPERATORS, type ValueType } from '../../../kernel/operators.js';
import { BATCH_REGISTERS, OUTPUT, STORE } from '../tables/schedule.js';

const WORKGROUP_SIZE = 128;

const OPERAND_REGISTERS = ['words.x & 0xffffu', 'words.x >> 16u', 'words.y & 0xffffu', 'words.y >> 16u'];

const FROM_BITS: Record<ValueType, (bits: string) => string> = {
  real: (bits) => `bitcast<real>(${bits})`,
  truth: (bits) => `(words_of(${bits}).x != 0u)`,
  whole: (bits) => `words_of(${bits}).x`,
};

const toBits = (type: ValueType, value: string): string =>
  type === 'real' ? `bitcast<Bits>(${value})` : `bits_of(vec2u(u32(${value})))`;

/** The generated part of the interpreter. */
export function renderTableMain(numerics: Numerics): string {
  const { column: COLUMN, given: GIVEN, id: ID, step: STEP } = CODES;
  const sizes = {
    WORKGROUP: WORKGROUP_SIZE,
    REGISTERS: BATCH_REGISTERS,
    COLUMN,
    GIVEN,
    ID,
    STEP,
    STORE,
    OUTPUT,
  };
  const operators = (Object.keys(OPERATORS) as (keyof typeof OPERATORS)[])
    .filter((op) => op !== 'draw53' || numerics.precision === 'f64')
    .map((op) => {
      const { operands, result } = OPERATORS[op];
      const values = operands.map((type, at) => FROM_BITS[type](`registers[${OPERAND_REGISTERS[at]}]`));
      return `case ${CODES[op]}u: { return ${toBits(result, renderOperator(op, values, numerics))}; }`;
    });
  return fillFrame('numerical/tables', {
    sizes: Object.entries(sizes).map(([name, value]) => `const ${name} = ${value}u;`),
    operators,
  });
}

export const renderTableWgsl = (numerics: Numerics): string =>
  `${renderLibrary(numerics, Object.keys(OPERATORS))}\n${renderTableMain(numerics)}`;
