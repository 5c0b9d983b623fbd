// The examples of forces do what their comments say.
import { expect, test } from 'vitest';
import { run } from '../support/run.js';

const columnsOf = async (name, options) => {
  const { records } = await run(`examples/${name}.yaml`, { backend: 'cpu', precision: 'f32', ...options });
  return records[0].values.map((_, rank) => records.map(({ values }) => values[rank]));
};

const farthest = (values, from) => Math.max(...values.map((value) => Math.abs(value - from)));

test('plummer.yaml stays in equilibrium, and falls together if it is cold', async () => {
  const [energy, virial, inner] = await columnsOf('plummer');
  expect(farthest(energy, (-3 * Math.PI) / 64)).toBeLessThan(0.004);
  expect(farthest(energy.slice(1), energy[1])).toBeLessThan(1e-4);
  expect(farthest(virial, 1)).toBeLessThan(0.03);
  expect(farthest(inner, 0.5)).toBeLessThan(0.02);
  expect(
    (await columnsOf('plummer', { set: ['heat=0.3', 'stars=1000'], steps: 60 }))[2].at(-1),
  ).toBeGreaterThan(0.6);
});

test('cosmos.yaml grows as linear theory says, until the dust has fallen together', async () => {
  const [growth] = await columnsOf('cosmos');
  expect(farthest(growth.slice(0, 25), 1)).toBeLessThan(0.01);
  expect(growth.at(-1)).toBeLessThan(0.95);
});

test('beacon.yaml brings all robots past the rocks', async () => {
  const [arrived, clearance] = await columnsOf('beacon', { precision: 'f64' });
  expect([arrived[0], arrived.at(-1)]).toEqual([0, 1]);
  expect(Math.min(...clearance)).toBeGreaterThan(0);
});
