// The shader for active membranes: hand-written WGSL, behind the constants that it shares with the host.
import { readShader } from '../../../base/package.js';
import { SALT } from '../../model/hashes.js';
import { MOST_BUNDLES } from '../../model/random-choice.js';
import { RULE_TYPES } from '../../model/system.js';
import { NONE } from '../engine.js';
import {
  FATE,
  FLAG,
  GIVEN,
  HEADER,
  MOST_NARROW_ENTRIES,
  MOST_NEED,
  SEND_IN,
  STATUS,
  type Launch,
} from '../flat/machine.js';
import { CELL, CELL_CLASS, GROUP, RULE, tallyStarts, type RuleTable } from '../flat/rule-table.js';

/** The threads of a workgroup. */
export const TILE = 256;
export const LANES = 128;

const PARTS = ['membranes', 'random-choice', 'tally', 'entries', 'fours', 'step', 'relayout', 'surveys'];

type Constants = { readonly [name: string]: number | boolean | Constants };

function* linesOf(constants: Constants, prefix = ''): Generator<string> {
  for (const [key, value] of Object.entries(constants)) {
    const name = prefix + key.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toUpperCase();
    if (typeof value === 'object') yield* linesOf(value, `${name}_`);
    else yield `const ${name} = ${value}${typeof value === 'number' ? 'u' : ''};`;
  }
}

/** The start of the shader's `Launch`. */
export function launchWordsOf(launch: Launch<unknown>): number[] {
  const { first, end, position, result, indices = 0, chunk, target = chunk } = launch;
  const shapes = [target, chunk].flatMap(({ capacity, isWide }) => [capacity, isWide ? 2 : 1]);
  return [first, end, position, result, indices, ...shapes];
}

/** The end of the shader's `Launch`. */
export function systemWordsOf(table: RuleTable): number[] {
  const [{ rows, countBits, narrowCount, spare }, { rules, charges }] = [table, tallyStarts(table)];
  return [rows, countBits, 2 ** countBits - 1, narrowCount, spare, rules, charges, 2];
}

export function shaderFor({ isRandom, isDealt }: RuleTable, isSoftware: boolean): string {
  const constants = {
    ...{ TILE, LANES, NONE, MOST_NARROW_ENTRIES, MOST_NEED, MOST_BUNDLES, isRandom, isDealt, isSoftware },
    ...{ HEADER, FATE, STATUS, FLAG, GIVEN, SEND_IN, RULE, GROUP, CELL, CELL_CLASS, SALT },
    type: Object.fromEntries(RULE_TYPES.map((type, rank) => [type, rank])),
  };
  const parts = ['common/random', 'common/wholes', ...PARTS.map((part) => `active/${part}`)].map(readShader);
  return [[...linesOf(constants), ''].join('\n'), ...parts].join('\n');
}
