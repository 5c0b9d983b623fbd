// Forces give one digest for every split, and on every backend that rounds exactly.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { freshPath, resume } from '../support/checkpoints.js';
import { bodiesOf, probed, restless, scenarioOf, SETS } from '../support/forces.js';
import { check, outcome } from '../support/properties.js';
import { cli, hasGpu, inProcess, run } from '../support/run.js';

const RUNS = Number(process.env.FORCE_RUNS ?? 1);

const cpu = { backend: 'cpu', threads: 1 };

function weighted(weights) {
  const group = inProcess(weights.length);
  return { ...group, agents: group.agents.map((agent, rank) => ({ ...agent, weight: weights[rank] })) };
}

test('random sets, on random splits', () =>
  check(
    fc.record({
      set: fc.constantFrom(...Object.keys(SETS)),
      seed: fc.nat(),
      count: fc.integer({ min: 1500, max: 9000 }),
      softening: fc.constantFrom(0, 0.003, 0.1),
      box: fc.constantFrom(undefined, undefined, [1, 1.25, 1.5]),
      precision: fc.constantFrom('f32', 'f64'),
      weights: fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 2, maxLength: 7 }),
    }),
    14 * RUNS,
    async ({ set, seed, count, precision, weights, ...setting }) => {
      const path = scenarioOf(bodiesOf(set, count, seed, setting.box), { ...setting, error: 0.01 });
      const expected = outcome(await run(path, { ...cpu, precision, threads: 2 }));
      expect(outcome(await run(path, { ...cpu, precision, agents: weighted(weights) }))).toEqual(expected);
    },
  ));

describe.each([false, true])('bodies that move, die and divide beside a grid (wrap: %s)', (wrap) => {
  test('alone and on agents', async () => {
    const path = restless({ wrap, count: 3000, steps: 4 });
    const alone = await run(path, cpu);
    expect(alone.forces.map(({ measured }) => measured.isDirect)).toEqual([false, true, false]);
    for (const count of [2, 5]) {
      const split = await run(path, { ...cpu, agents: inProcess(count) });
      expect(outcome(split)).toEqual(outcome(alone));
      expect(split.forces).toEqual(
        alone.forces.map((force) => (force.measured.isDirect ? expect.anything() : force)),
      );
    }
  });

  test.skipIf(!hasGpu)('on the GPU', async () => {
    const path = restless({ wrap, count: 2600, steps: 2 });
    const [alone, exact] = [
      await run(path, { backend: 'gpu' }),
      await run(path, { ...cpu, precision: 'f32' }),
    ];
    expect(outcome(await run(path, { backend: 'gpu', agents: inProcess(3) }))).toEqual(outcome(alone));
    expect([...alone.recorded.values()]).toEqual(
      [...exact.recorded.values()].map((value) => expect.closeTo(value, 3)),
    );
  });
});

test.each([
  ['f64', () => restless({ steps: 1, count: 2400 })],
  ['f32', () => probed({ sources: 3000, wrap: true, steps: 1, error: 0.01 })],
  ['f32', () => probed({ sources: 9000, steps: 2, error: 1e-5 })],
])('reference has the bits of cpu, in %s', async (precision, scenario) => {
  const path = scenario();
  const plain = await run(path, { precision, agents: inProcess(2) });
  expect(plain.forces[0].measured.isDirect).toBe(false);
  expect(outcome(plain)).toEqual(outcome(await run(path, { ...cpu, precision })));
});

test('a run that is resumed on other agents ends as an unbroken one', () => {
  const [file, path] = [restless({ count: 3000, steps: 6 }), freshPath()];
  const { digest } = JSON.parse(cli(['run', file, '--json', '--digest', '--backend', 'cpu']).stdout);
  cli(['run', file, '--steps', '3', '--checkpoint', path, '--backend', 'cpu', '--agents', '2']);
  expect(resume(path, '--steps', '6', '--agents', '3')).toMatchObject({ status: 0, digest });
  // Nothing was summed, so nothing is measured.
  expect(resume(path).forces['star.pull']).toEqual({ error: 0.01 });
});

test('an agent is sent a share of the tree that falls as the bodies grow', async () => {
  const bytesForABody = async (count) => {
    const options = { ...cpu, set: [`n=${count}`, 'allowed=0.01'] };
    const [first, second] = [1, 2].map((steps) => ({ ...options, steps, agents: inProcess(4) }));
    const sent = async (each) => (await run('bench/workloads/plummer.yaml', each)).time.peerTraffic.bytes;
    return ((await sent(second)) - (await sent(first))) / count;
  };
  const [few, many] = [await bytesForABody(10_000), await bytesForABody(160_000)];
  expect(many).toBeLessThan(few / 2);
  // That is what it would take to send each body, with its id, to the three other agents.
  expect(many).toBeLessThan(3 * 20);
});
