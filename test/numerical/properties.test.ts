import { describe, expect, test } from 'vitest';
import { check, distance, expectOneOutcome } from '../support/properties.js';
import {
  flatten,
  pureSwarms,
  richScenarios,
  scenarioOf,
  stepByDefinition,
  xmlOf,
} from '../support/random-models.js';
import { hasGpu, inProcess, run, stoppedClock, xml, yaml } from '../support/run.js';

describe('one result for any agents, codec and length of round', () => {
  const variants = [
    () => ({ mostStepsPerRound: 1 }),
    () => ({ agents: inProcess(2), codec: 'json' }),
    () => ({ agents: inProcess(3), codec: 'msgpack', mostStepsPerRound: 3 }),
    () => ({ agents: inProcess(5) }),
  ];

  test.each(['f64', 'f32'])('on reference in %s', (precision) =>
    check(richScenarios, 10, (scenario) => expectOneOutcome(scenario, { precision }, variants)),
  );

  test.skipIf(!hasGpu)('on gpu', () =>
    check(richScenarios, 2, (scenario) => expectOneOutcome(scenario, { backend: 'gpu' }, variants)),
  );

  test('with processes and sockets', () => {
    const placements = [
      [1, 'typed'],
      [2, 'msgpack'],
      [3, 'json'],
      [5, 'typed'],
    ];
    return check(richScenarios, 2, (scenario) =>
      expectOneOutcome(
        scenario,
        {},
        placements.map(([agents, codec]) => () => ({ agents, codec })),
      ),
    );
  });

  test('and rounds are long when the skin can look ahead', () =>
    check(richScenarios, 8, async (scenario) => {
      const clock = stoppedClock;
      const { time } = await run(yaml(JSON.stringify(scenario)), { clock });
      expect(time.rounds).toBe(scenario.skin.inputs.signal.includes('seen') ? scenario.steps : 2);
    }));
});

test('a plain model equals the definition, to the bit', () =>
  check(pureSwarms(3), 150, async (swarm) => {
    const flat = flatten(swarm);
    expect((await run(xml(xmlOf(flat)), { steps: swarm.steps, fold: false })).values).toEqual(
      stepByDefinition(flat, swarm.steps),
    );
  }));

test('a swarm is close to its flattened model', () =>
  check(pureSwarms(300), 15, async (swarm) => {
    const { values: flat } = await run(xml(xmlOf(flatten(swarm))), { steps: swarm.steps, fold: false });
    const { values, state } = await run(yaml(JSON.stringify(scenarioOf(swarm))), { agents: inProcess(2) });
    const errors = Object.entries(values).map(([name, value]) => distance(value, flat[name]));
    for (const [name, column] of Object.values(state).flatMap(Object.entries)) {
      errors.push(
        ...column.map((value, id) => distance(value, flat[`${name[0]}${id}.${name[0]}${id}_${name[2]}`])),
      );
    }
    expect(errors).toHaveLength(Object.keys(flat).length);
    expect(Math.max(...errors)).toBeLessThan(1e-9);
  }));

test.skipIf(!hasGpu)('gpu is close to reference', () =>
  check(richScenarios, 8, async (scenario) => {
    const path = yaml(JSON.stringify({ ...scenario, steps: 4 }));
    const numbersOf = ({ values, state, records }) =>
      [values, state.p, state.q, ...records].flatMap(Object.values).flat(2);
    const exact = numbersOf(await run(path));
    const errors = numbersOf(await run(path, { backend: 'gpu' })).map((value, at) =>
      distance(value, exact[at]),
    );
    expect(errors).toHaveLength(exact.length);
    // A guard that is within rounding of a tie may go either way.
    expect(errors.filter((error) => !(error < 1e-3)).length / errors.length).toBeLessThan(0.002);
  }),
);
