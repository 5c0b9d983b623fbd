import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run, yaml } from '../support/run.js';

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

test('replay.yaml gives the wheels for each row of the log', async () => {
  const { records, steps } = await run('examples/replay.yaml');
  const near = (values) => values.map((value) => expect.closeTo(value, 1));
  expect(steps).toBe(80);
  expect(records[1].traces[0]).toEqual(near([0, 1.2, 0.8, 0, 1.4, 0.6, 0, 1.6, 0.4]));
  expect(records[31].traces[0]).toEqual(near([3, 0.4, 0.4, 3, 0.4, 0.4, 3, 0.4, 0.4]));
});

test('gain-sweep.yaml, on a coarser grid, finds the gains that it names', async () => {
  const coarse = readFileSync('examples/gain-sweep.yaml', 'utf8').replace('side: 1000', 'side: 50');
  const { cart } = (await run(yaml(coarse), { replicas: ['2500'], backend: 'cpu' })).state;
  const best = cart['cart.fitness'].indexOf(Math.max(...cart['cart.fitness']));
  expect([cart['cart.kp'][best], cart['cart.kd'][best]]).toEqual([
    expect.closeTo(4.7, 0),
    expect.closeTo(3, 1),
  ]);
});

test('control-loop.js settles at the wall', () => {
  expect(execFileSync(process.execPath, ['examples/control-loop.js'], { encoding: 'utf8' })).toMatch(
    /^tick 0: 0.800[^]*tick 100: 0.300/,
  );
});

test("the tutorial's files give what it says", async () => {
  const blocks = [...readFileSync('docs/tutorial.md', 'utf8').matchAll(/^```(\w*)\n(.*?)^```/gms)];
  const [model, log, replay, swarm] = blocks.filter(([, kind]) => kind !== 'sh').map(([, , text]) => text);
  const files = { 'thermostat.pep': model, 'log.csv': log };
  expect((await run(yaml(replay, files))).records.map(({ values }) => values[0])).toEqual([
    0, 1, 0.5, 0.25, -0.5,
  ]);
  const { room } = (await run(yaml(swarm, files), { replicas: ['100'] })).state;
  expect(room['main.gain'][room['main.cost'].indexOf(Math.min(...room['main.cost']))]).toBe(3.8);
});
