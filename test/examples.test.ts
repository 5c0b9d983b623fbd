import { expect, test } from 'vitest';
import { run } from './support/run.js';

test('two-membranes.xml', async () => {
  expect((await run('examples/two-membranes.xml')).values).toEqual({
    'main.x1': 4,
    'main.x2': 5,
    'main.x3': 3,
    'inner.y': 8,
  });
});

test.each([1, 0, 0.001, -1.5, 5, 30])('exponential.xml gives e^%s, and its enzyme stops it', async (x) => {
  const { values, ended } = await run('examples/exponential.xml', { set: [`x=${x}`] });
  expect(ended).toBe('stop');
  expect(Math.abs(values['series.sum'] / Math.exp(x) - 1)).toBeLessThan(1e-14);
});

test('obstacle-avoider.xml turns away from a wall on either side, and cruises without one', async () => {
  const wheels = async (...set) => {
    const { values } = await run('examples/obstacle-avoider.xml', { set });
    return [values['wheels.leftWheel'], values['wheels.rightWheel']];
  };
  const clear = ['frontLeft.distance=2', 'left.distance=2'];
  expect(await wheels()).toEqual([expect.closeTo(1.55, 12), expect.closeTo(-0.1, 12)]);
  expect(await wheels(...clear)).toEqual([1, 1]);
  expect(await wheels(...clear, 'frontRight.distance=0.5')).toEqual([0, 1.5]);
});

test('arena.yaml makes a flock that keeps off the walls', async () => {
  const { records } = await run('examples/arena.yaml', { replicas: ['500'] });
  const [alignment, clearance, crashes] = [0, 1, 2].map((rank) => records.map(({ values }) => values[rank]));
  expect(alignment[0]).toBeLessThan(0.1);
  expect(alignment.at(-1)).toBeGreaterThan(0.8);
  expect(Math.min(...clearance)).toBeGreaterThan(0);
  expect(crashes.at(-1)).toBe(0);
});

test('fireflies.yaml comes to flash together', async () => {
  const { records, ended, steps } = await run('examples/fireflies.yaml');
  expect(Math.max(...records.slice(0, 20).map(({ values }) => values[0]))).toBeLessThan(0.07);
  expect(ended).toBe('stop');
  expect(steps).toBeLessThan(300);
});
