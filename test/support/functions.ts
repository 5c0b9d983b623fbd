// Holds an engine to the bits of an operator's definition, on special and on random operands.
import fc from 'fast-check';
import { expect } from 'vitest';
import { runSwarm } from '../../bench/runs.js';
import { OPERATORS } from '../../src/kernel/operators.js';
import { apply, variable } from '../../src/numerical/model/expression.js';
import { anySize, between, OPERANDS, signed, SPECIAL } from './operands.js';

/** An operator's value for each pair of operands, as a replica computes it. */
async function evaluateOn(options, name, pairs) {
  const operands = [variable(0), variable(1)].slice(0, OPERATORS[name].operands.length);
  const empty = { variables: [], parameters: [], initial: [], inputs: [], programs: [] };
  const population = {
    ...empty,
    name: 'p',
    count: pairs.length,
    variables: ['a', 'b'].map((each) => ({ membrane: 'p', name: each })),
    presets: {
      columns: [0, 1],
      load: (first, count) =>
        Float64Array.from(
          [0, 1].flatMap((at) => pairs.slice(first, first + count).map((pair) => pair[at] ?? 0)),
        ),
    },
    inputs: [{ index: 0, value: apply(name, ...operands) }],
  };
  const found = [];
  const onFinished = async (reader) => {
    for await (const { count, values } of reader.readState(0)) found.push(...values.subarray(0, count));
  };
  await runSwarm(
    {
      swarm: { skin: empty, populations: [population] },
      steps: 1,
      csvFiles: [],
      recorded: { populations: [] },
    },
    { ...options, onFinished },
  );
  return found;
}

const any = signed(fc.oneof(anySize, between(0, 10), between(0, 1e9)));
const nearMultiples = fc
  .tuple(any, fc.integer({ min: -(2 ** 27), max: 2 ** 27 }), fc.integer({ min: -2, max: 2 }))
  .map(([b, times, nudge]) => [b * times * (1 + nudge * Number.EPSILON), b]);

const SAMPLED = {
  ...OPERANDS,
  round: fc.tuple(
    fc.oneof(
      any,
      fc.integer({ min: -99, max: 99 }).map((n) => n / 2),
      fc.constant(0.49999999999999994),
    ),
  ),
  mod: fc.oneof(fc.tuple(any, any), nearMultiples),
  ...Object.fromEntries(
    ['add', 'mul', 'div', 'sqrt', 'min', 'max'].map((name) => [name, fc.tuple(any, any)]),
  ),
};

export const FUNCTIONS = Object.keys(SAMPLED);

export async function expectBitsOf(name, options) {
  const round = options.precision === 'f32' ? Math.fround : (value) => value;
  const edges = [...SPECIAL, 5e-324, 1e-310, 1e-40, 1e22];
  const pairs = [
    ...edges.flatMap((a) => edges.map((b) => [a, b])),
    ...fc.sample(SAMPLED[name], { seed: 2, numRuns: name === 'mod' ? 20_000 : 2000 }),
  ];
  expect(await evaluateOn(options, name, pairs)).toEqual(
    pairs.map((pair) => round(OPERATORS[name].evaluate(...pair.map(round)))),
  );
}
