// The interpreter of tables, with a case for each operator.
import { fillFrame, RENDER, renderLibrary } from '../../../devices/gpu/wgsl.js';
import { CODES } from '../../../kernel/kernel.js';
import { OPERATORS, type ValueType } from '../../../kernel/operators.js';
import { BATCH_REGISTERS, OUTPUT, STORE } from '../tables/schedule.js';

const WORKGROUP_SIZE = 128;

const OPERAND_REGISTERS = ['words.x & 0xffffu', 'words.x >> 16u', 'words.y & 0xffffu', 'words.y >> 16u'];

const FROM_BITS: Record<ValueType, (bits: string) => string> = {
  real: (bits) => `bitcast<f32>(${bits})`,
  truth: (bits) => `${bits} != 0u`,
  whole: (bits) => bits,
};

const TO_BITS: Record<ValueType, string> = { real: 'bitcast<u32>', truth: 'u32', whole: 'u32' };

/** The generated part of the interpreter. */
export function renderTableMain(): string {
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
    .filter((op) => op !== 'draw53')
    .flatMap((op) => {
      const { operands, result } = OPERATORS[op];
      const names = ['a', 'b', 'c', 'd'].slice(0, operands.length);
      return [
        `case ${CODES[op]}u: {`,
        ...operands.map(
          (type, at) => `  let ${names[at]} = ${FROM_BITS[type](`registers[${OPERAND_REGISTERS[at]}]`)};`,
        ),
        `  return ${TO_BITS[result]}(${RENDER[op](...names)});`,
        '}',
      ];
    });
  return fillFrame('numerical/tables', {
    sizes: Object.entries(sizes).map(([name, value]) => `const ${name} = ${value}u;`),
    operators,
  });
}

export const renderTableWgsl = (): string => `${renderTableMain()}\n${renderLibrary()}`;
