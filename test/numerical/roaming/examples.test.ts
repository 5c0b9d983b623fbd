// The examples whose replicas roam, against what each says at its top.
import { readFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { recordedIn } from '../../support/records.js';
import { inProcess } from '../../support/run.js';

const recordsOf = (name, set, more) => recordedIn(`examples/${name}.yaml`, set, more);

/** Leaves out the first half, in which the system settles. */
function settledMean(values) {
  const later = values.slice(values.length >> 1);
  return later.reduce((a, b) => a + b) / later.length;
}

test.each(['robots', 'vicsek', 'boids', 'ants', 'predators'])(
  '%s.yaml has no warnings, and one digest on 1 and 3 agents',
  async (name) => {
    const one = await recordsOf(name, [], { steps: 20 });
    const three = await recordsOf(name, [], { steps: 20, agents: inProcess(3) });
    expect(one.warnings).toEqual([]);
    expect(three.digest).toBe(one.digest);
  },
);

describe('robots.yaml', () => {
  test('drives on without a collision, and ends clear of the walls and of each other', async () => {
    const { collisions, driven, state } = await recordsOf('robots');
    expect([collisions.at(-1), driven.at(-1)]).toEqual([0, expect.closeTo(28.8, 0)]);

    const [xs, ys] = [state.robot['wheels.x'], state.robot['wheels.y']];
    const { data, width, height } = PNG.sync.read(readFileSync('examples/robots.png'));
    const isOpen = (x, y) => data[4 * (Math.floor(x) + width * (height - 1 - Math.floor(y)))] === 255;
    let nearest = Infinity;
    for (let i = 0; i < xs.length; i++)
      for (let j = 0; j < i; j++) nearest = Math.min(nearest, Math.hypot(xs[i] - xs[j], ys[i] - ys[j]));
    expect(xs.filter((x, i) => isOpen(x, ys[i]))).toHaveLength(2048);
    expect(nearest).toBeGreaterThan(0.3);
  });

  test.each(['sensors=0', 'seeRobots=0'])('with %s has over two collisions a robot', async (set) => {
    const { collisions } = await recordsOf('robots', [set, 'side=64']);
    expect(collisions.at(-1)).toBeGreaterThan(2 * 512);
  });
});

test.each([
  ['1', 0.95, 0.02],
  ['3', 0.54, 0.08],
  ['2 * pi', Math.sqrt(Math.PI / (4 * 400)), 0.01],
])('vicsek.yaml at a noise of %s has an order of %f', async (noise, expected, tolerance) => {
  const { order } = await recordsOf('vicsek', [`noise=${noise}`], { steps: 800 });
  expect(Math.abs(settledMean(order) - expected)).toBeLessThan(tolerance);
});

test('boids.yaml makes a flock, which needs each of the three rules', async () => {
  const flock = (...set) => recordsOf('boids', ['side=24', ...set], { steps: 800 });
  const { order, company, crowded } = await flock();
  expect(order.at(-1)).toBeGreaterThan(0.98);
  expect(Math.abs(settledMean(company) - 21)).toBeLessThan(3);
  expect(crowded.at(-1)).toBe(0);

  const without = (rule) => flock(`${rule}=0`);
  expect((await without('separation')).crowded.at(-1)).toBeGreaterThan(0.8);
  expect(settledMean((await without('alignment')).order)).toBeLessThan(0.2);
  expect(settledMean((await without('cohesion')).company)).toBeLessThan(13);
});

test('ants.yaml brings home several times as much with the scent', async () => {
  const broughtWith = async (laid) =>
    (await recordsOf('ants', [`laid=${laid}`], { steps: 600 })).brought.at(-1);
  const without = await broughtWith(0);
  expect(without).toBeGreaterThan(200);
  expect(await broughtWith(1)).toBeGreaterThan(3 * without);
});

test.each([
  [0.5, 0],
  [0.3, 3],
])('predators.yaml keeps both kinds, and selects a boldness of %f (seed %i)', async (best, seed) => {
  const { prey, predators, bold } = await recordsOf('predators', ['side=20', `best=${best}`], {
    seed,
  });
  expect(Math.min(prey.at(-1), predators.at(-1))).toBeGreaterThan(30);
  expect(bold[0]).toBe(1);
  expect(Math.abs(settledMean(bold) - best)).toBeLessThan(0.05);
});

test.each(['robots', 'predators', 'crowd'])("the tutorial's excerpts of %s.yaml are in the file", (name) => {
  const linesOf = (text) => text.split('\n').map((line) => line.trim());
  const excerpts = new RegExp(`^# From ${name}.yaml\n(.*?)\n\`\`\``, 'gms');
  const quoted = [...readFileSync('docs/tutorial.md', 'utf8').matchAll(excerpts)].flatMap(([, text]) =>
    linesOf(text),
  );
  expect(quoted.length).toBeGreaterThan(3);
  expect(linesOf(readFileSync(`examples/${name}.yaml`, 'utf8'))).toEqual(expect.arrayContaining(quoted));
});
