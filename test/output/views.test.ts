// What the frames of a view hold, and that they change nothing.
import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Film } from '../../coordinator/film.js';
import { positionChannel, valueChannel } from '../../coordinator/numerical/view/channels.js';
import { valueIn } from '../../src/formats/frames.js';
import { copyOf, freshPath, resume } from '../support/checkpoints.js';
import { cli, errorsOf, hasGpu, inProcess, run, scratchFolder, yaml } from '../support/run.js';
import { filmed, framesOfPage, pageIn, valuesIn } from '../support/views.js';

const near = (values, digits = 3) => values.map((value) => expect.closeTo(value, digits));

/** Whole numbers throughout, so that every backend has the same. */
const meadow = (
  view = 'view: { ground: { colour: u + k }, herd: { colour: id % 5, heading: step }, post: { at: [id, 2 * w] } }',
) =>
  yaml(`steps: 6
precision: f32
space: { size: [32, 24], wrap: true }
populations:
  ground:
    grid: [32, 24]
    variables: { u: id % 7, k: id % 2 }
    neighbours: { next: { offsets: von-neumann } }
    inputs: { u: (u + sum(next.u)) % 11 }
  herd:
    count: 300
    position: [x, y]
    variables: { x: id % 32, y: id % 24, n: 0 }
    neighbours: { near: { within: 2 } }
    inputs: { n: count(near), x: x + n % 3, y: y + 1 }
    dies: (id + step) % 17 == 0
    divides: { when: (id + step) % 13 == 0 }
  post: { count: 600, variables: { w: id % 3 }, inputs: { w: w + 1 } }
record: { traces: { herd: { replicas: [1, 301] } } }
${view}`);

describe.each([['reference', 1], ['cpu', 3], ...(hasGpu ? [['gpu', 2]] : [])])(
  'on %s, with %i agents',
  (backend, agents) => {
    test('a frame has the state after its step, and the digest is that of a run without one', async () => {
      const placing = () => ({ backend, precision: 'f32', threads: 1, agents: inProcess(agents) });
      const [{ frames, digest }, plain] = [
        await filmed(meadow(), placing()),
        await run(meadow(''), placing()),
      ];
      const { ground, herd, post } = (await run(meadow(''), { steps: 3 })).state;
      const layers = frames[3].layers;
      expect([frames.map(({ step }) => step), digest]).toEqual([[0, 1, 2, 3, 4, 5, 6], plain.digest]);
      expect(valuesIn(layers[0], 'colour')).toEqual(ground['ground.u'].map((u, id) => u + (id % 2)));
      expect(['x', 'y'].map((axis) => valuesIn(layers[1], axis))).toEqual([herd['herd.x'], herd['herd.y']]);
      expect(valuesIn(layers[1], 'heading')[0]).toBeCloseTo(3, 1);
      expect(layers[1].traced.map(({ id }) => id)).toEqual([1, 301]);
      expect(valuesIn(layers[2], 'y')).toEqual(post['post.w'].map((w) => 2 * w));
    });
  },
);

test('without a view, the grids and then all that has a position are shown, and an empty view shows nothing', async () => {
  const { film } = await filmed(meadow(''), { steps: 0 });
  expect(film.scene.map(({ population, colour }) => [population, colour])).toEqual([
    ['ground', 'ground.u'],
    ['herd', undefined],
  ]);
  const out = scratchFolder();
  expect(cli(['run', meadow('view: {}'), '--out', out]).stdout).toMatch(
    /To see the run, open file:.*report.html\n$/,
  );
  expect(pageIn(out)).not.toContain('<canvas');
});

describe('a sample', () => {
  const many = (more) =>
    yaml(`steps: 3
populations:
  p: { count: 50000, position: [x, y], variables: { x: id, y: 0, n: 0 }, ${more} }
record: { traces: { p: { replicas: [7, 49999], variables: [n] } } }`);

  test.each([
    ['in blocks', 'inputs: { y: y + 1 }'],
    ['that roam', 'neighbours: { near: { within: 0.5 } }, inputs: { n: count(near), y: y + 1 }'],
    ['that die', 'inputs: { y: y + 1 }, dies: id % 10 == step'],
  ])('of replicas %s keeps them from frame to frame, on any split', async (_, more) => {
    const placings = [{ backend: 'cpu' }, { backend: hasGpu ? 'gpu' : 'cpu', agents: inProcess(3) }];
    const [one, three] = [await filmed(many(more), placings[0]), await filmed(many(more), placings[1])];
    const [first, last] = [0, 3].map((step) => valuesIn(one.frames[step].layers[0], 'x'));
    expect(three.frames).toEqual(one.frames);
    expect(last).toEqual(first.filter((id) => !more.includes('dies') || ![1, 2, 3].includes(id % 10)));
    expect([
      first.includes(7),
      first.includes(49_999),
      first.length > 11_000,
      one.film.stills[0].bytes.length < 70_000,
    ]).toEqual([true, true, true, true]);
  });

  test('of a large grid is a raster, and a third axis is projected', async () => {
    const { frames } = await filmed(
      yaml('steps: 0\npopulations: { g: { grid: [1024, 1024], variables: { u: floor(id / 1024 / 8) } } }'),
      { backend: 'cpu' },
    );
    expect(frames[0].layers[0].raster).toEqual([256, 256]);
    expect(valuesIn(frames[0].layers[0], 'colour').filter((_, rank) => rank % 512 === 0)).toEqual([
      ...Array(128).keys(),
    ]);
    const cube = await filmed(
      yaml('steps: 0\npopulations: { g: { grid: [2, 2, 3], variables: { u: id } } }'),
    );
    expect(valuesIn(cube.frames[0].layers[0], 'colour')).toEqual([4, 5, 6, 7]);
  });
});

test('a stray, and what is not finite, blur no other value', () => {
  const places = Float64Array.from({ length: 100 }, (_, rank) => 1e9 + rank / 7)
    .fill(1e15, 5, 6)
    .fill(NaN, 6, 7);
  expect([4, 5, 6, 99].map((rank) => valueIn(positionChannel(places), rank))).toEqual([
    ...near([places[4]]),
    NaN,
    NaN,
    ...near([places[99]]),
  ]);
  const huge = valueChannel(Float64Array.of(-1.7e308, 1.7e308, Infinity));
  expect([0, 1, 2].map((rank) => valueIn(huge, rank) / 1e308)).toEqual([...near([-1.7, 1.7]), NaN]);
  expect([0, 1].map((rank) => valueIn(valueChannel(Float64Array.of(-5, 0.5), [0, 1]), rank))).toEqual(
    near([0, 0.5]),
  );
});

test.each([
  [100, false],
  [65_536, false],
  [65_536, true],
])(
  'frames of %i bytes stay evenly spaced and bounded, however long the run (may stop: %s)',
  async (bytes, mayStop) => {
    const layers = [{ shown: bytes, channels: { colour: { codes: new Uint8Array(bytes) } } }];
    const film = new Film({ scene: [], mayStop, capture: async (step) => ({ step, layers }) }, 2 ** 32 - 1);
    for (let step = 0; step < 2 ** 32; step = film.nextAfter(step)) {
      await film.take(step);
      const { stills } = film;
      const isEven = stills.slice(0, -1).every((still, rank) => still.step === rank * stills[1].step);
      const isEnough = stills.length >= Math.min(step, 10) && stills.length <= 514;
      expect(isEven && isEnough && stills.length * stills[0].bytes.length < 13e6, `step ${step}`).toBe(true);
    }
    expect(film.stills.length).toBeGreaterThan(90);
  },
);

test('a raster keeps a thin wall and a checkerboard, and all of a short side', async () => {
  const grid = async (sides, u) =>
    (
      await filmed(yaml(`steps: 0\npopulations: { g: { grid: [${sides}], variables: { u: '${u}' } } }`), {
        backend: 'cpu',
      })
    ).frames[0].layers[0];
  const shareOf = (layer) => valuesIn(layer, 'colour').filter(Boolean).length / layer.shown;
  expect(shareOf(await grid([512, 512], '(id + floor(id / 512)) % 2'))).toBeCloseTo(0.5, 1);
  expect(1024 * shareOf(await grid([1024, 1024], 'id % 1024 == 500'))).toBeCloseTo(1, 0);
  expect((await grid([2, 200_000], 0)).raster).toEqual([2, 4096]);
});

test('in f32 a fraction equals the variable that was set to it, beside an id too', async () => {
  const path = yaml(
    'steps: 0\npopulations: { p: { count: 2, variables: { t: 0.1 } } }\nview: { p: { at: [id], colour: t == 0.1 } }',
  );
  expect(valuesIn((await filmed(path, { precision: 'f32' })).frames[0].layers[0], 'colour')).toEqual([1, 1]);
});

test('a run that fails leaves a page with the cause and its frames', () => {
  const out = scratchFolder();
  const path = yaml(
    'steps: 9\npopulations: { p: { count: 2, position: [x], variables: { x: 0 }, inputs: { x: 1 / (3 - step) } } }',
  );
  expect(cli(['run', path, '--out', out]).status).toBe(1);
  expect(pageIn(out)).toContain('The run failed: the position of p 0 is not finite after step 3.');
  expect(framesOfPage(out).map(({ step }) => step)).toEqual([0, 1, 2]);
});

describe('after a resume', () => {
  test('the page has the frames of an unbroken run, though the first part had no page', () => {
    const [kept, other, whole, resumed] = [freshPath(), freshPath(), scratchFolder(), scratchFolder()];
    cli(['run', meadow(), '--out', whole]);
    cli(['run', meadow(), '--steps', '4', '--checkpoint', kept]);
    expect(resume(kept, '--steps', '6', '--checkpoint', other, '--out', resumed).status).toBe(0);
    expect(framesOfPage(resumed)).toEqual(framesOfPage(whole));

    truncateSync(join(kept, 'frames.bin'), readFileSync(join(kept, 'frames.bin')).length - 1);
    expect(resume(kept, '--steps', '6', '--out', resumed)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('those in report.html would be lost'),
    });
    expect(resume(kept, '--steps', '6', '--out', resumed, '--overwrite').stderr).toContain(
      'so the player will lack them',
    );
    expect(framesOfPage(resumed)).toEqual(framesOfPage(whole).slice(4));
  });

  // The fixture is never made again.
  test('the frames that a release stored still play', () => {
    const out = scratchFolder();
    expect(resume(copyOf('test/checkpoints/format-1/filmed'), '--steps', '3', '--out', out).status).toBe(0);
    const [frames, rising] = [framesOfPage(out), (first) => [first, first + 1, first + 2]];
    expect(frames.map(({ layers }) => valuesIn(layers[1], 'x'))).toEqual(
      [0, 0.5, 1, 1.5].map((first) => near(rising(first))),
    );
    expect(frames.map(({ layers }) => valuesIn(layers[0], 'colour').slice(0, 3))).toEqual(
      [0, 1, 2, 3].map(rising),
    );
    expect(frames[1].layers[1].traced).toEqual([{ id: 1, at: [1.5, 1] }]);
  });
});

test.each([
  ['hred: {}', 'unknown population "hred"'],
  ['post: {}', '"post" has no position, so the view cannot place it'],
  ['ground: { heading: u }', 'ground is a grid, and is drawn as an image'],
  ['herd: { colour: x, color: y }', '"color" is "colour", and so is given twice'],
  ['herd: { range: [0, 1] }', '"range" fixes the scale of "colour", and there is none'],
  ['herd: { colour: x, range: [1, 1] }', '"range" must rise'],
  ['herd: { colour: x, range: 3 }', '"range" is the two ends of the colour scale'],
  ['herd: { size: -1 }', '"size" must be above 0'],
  ['herd: { colour: "uniform(0, 1)" }', 'a random draw cannot stand in a view'],
  ['herd: { colour: mean(x) }', 'an aggregate cannot stand in a view'],
  ['herd: { colour: count(herd) }', "a view reads only a replica's own values"],
  ['herd: { colour: count(near) }', 'a replica senses its neighbours only in its inputs'],
  ['herd: { colour: near.x }', 'a replica senses its neighbours only in its inputs'],
  ['herd: { colour: red }', 'colour is a value of the replica'],
  ['herd: { at: [x, y, n, n] }', 'must have from 1 to 3 expressions'],
])('the view { %s } is refused', async (layer, words) => {
  expect(await errorsOf(meadow(`view: { ${layer} }`))).toEqual([
    expect.stringMatching(new RegExp(`^s.yaml:20:\\d+: .*${words}`)),
  ]);
});

describe('traced replicas', () => {
  const traced = (replicas, more = '') =>
    yaml(
      `steps: 0\ndefine: { n: 6 }\npopulations: { p: { count: n, variables: { x: id }, ${more} } }\nrecord: { traces: { p: { replicas: ${replicas} } } }`,
    );

  test.each([
    ['all', [0, 1, 2, 3, 4, 5]],
    ['1-3', [1, 2, 3]],
    ['[0, 4-, 1 – 2]', [0, 1, 2, 4, 5]],
    ['[n / 2..n-2, n - 6]', [0, 3, 4]],
    ['4-99', [4, 5]],
    ['2', [2]],
  ])('may be %s', async (replicas, ids) => {
    const { records, warnings } = await run(traced(replicas));
    expect([records[0].traces[0], warnings]).toEqual([ids, []]);
  });

  test('that a smaller swarm lacks are left out, with a warning', async () => {
    const { records, warnings } = await run(traced('[1, 4, 5]'), { replicas: ['2'] });
    expect([records[0].traces[0], warnings]).toEqual([
      [1],
      ['p has 2 replicas, so the trace leaves out 4 and 1 more'],
    ]);
  });

  test.each([
    ['all', '', 'ranges may trace up to 10,000 replicas of a population, and p has 4,000,000,000'],
    ['all', 'divides: { when: 1 }', 'and p may come to have more'],
    ['5-2', '', 'the end of a range of p must be a whole number from 5'],
  ])('%s of too many, or backwards, is refused', async (replicas, more, words) => {
    expect(await errorsOf(traced(replicas, more), { set: ['n=4e9'] })).toEqual([
      expect.stringContaining(words),
    ]);
  });
});
