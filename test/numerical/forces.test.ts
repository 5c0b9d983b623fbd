// What a force means, on a few bodies. `npm run test:forces` has the trees.
import { describe, expect, test } from 'vitest';
import { load } from '../../src/index.js';
import { bodiesOf, errorsOf, pullsIn, scenarioOf, truePulls } from '../support/forces.js';
import { cli, inProcess, refusal, run, scratchFolder, yaml } from '../support/run.js';

const pair = (forces, inputs = 'f: pull.x', more = '') =>
  yaml(`steps: 1
populations:
  p:
    count: 2
    position: [x, y]
    variables: { x: 3 * id, y: 4 * id, m: 1 + id, f: 0 }
    forces: { ${forces} }
    inputs: { ${inputs} }
${more}`);

const pulled = async (path, options) => (await run(path, options)).state.p['p.f'];

const near = (...values) => values.map((value) => expect.closeTo(value, 14));

describe('a force', () => {
  test('has a mass of 1 and no softening by default', async () => {
    expect(await pulled(pair('pull: {}'))).toEqual(near(3 / 125, -3 / 125));
    expect(await pulled(pair('pull: '))).toEqual(near(3 / 125, -3 / 125));
  });

  test('takes the mass of the source, and softens the distance', async () => {
    const force = 'pull: { mass: -2 * m, softening: 6 * 2 }';
    expect(await pulled(pair(force, 'f: pull.y'))).toEqual(near(-16 / 13 ** 3, 8 / 13 ** 3));
    expect(await pulled(pair(force, 'f: pull.potential'))).toEqual(near(4 / 13, 2 / 13));
  });

  test('is that of the beginning of the step', async () =>
    expect(await pulled(pair('pull: { mass: m }', 'x: 9, m: 0, f: pull.x'))).toEqual(
      near(6 / 125, -3 / 125),
    ));

  test('is read when the cycle is due', async () => {
    const path = pair('pull: { mass: step }', 'f: f + pull.potential', '    cycle: 3');
    expect(await pulled(path, { steps: 6 })).toEqual(near(-1, -1));
  });

  test('of nobody, or of no mass at the same point, is 0', async () => {
    const other = (count) => `  q: { count: ${count}, position: [x, y], variables: { x: 0, y: 0 } }`;
    expect(await pulled(pair('pull: { of: q }', 'f: 1 + pull.x + pull.potential', other(0)))).toEqual([1, 1]);
    expect(await pulled(pair('pull: { of: q, mass: 0 }', 'f: 1 + pull.x', other(1)))).toEqual([1, 1]);
  });

  test('may leave its name to a variable too', async () =>
    expect(await pulled(pair('f: {}', 'f: f + f.x', 'stop: max(f) > 1'))).toEqual(near(3 / 125, -3 / 125)));

  test.each([undefined, [1, 1.25, 1.5]])('is the plain sum, in a box of %s', async (box) => {
    const [bodies, setting] = [bodiesOf('neutral', 31, 1, box), { softening: 0.1, error: 1e-8, box }];
    const { state } = await run(scenarioOf(bodies, setting), { backend: 'cpu', agents: inProcess(2) });
    expect(Math.max(...errorsOf(pullsIn(state), truePulls(bodies, bodies, setting)))).toBeLessThan(
      box ? 1e-8 : 1e-14,
    );
  });
});

test('a run reports the error that it made', async () => {
  const bodies = bodiesOf('uniform', 2200, 1);
  const { state, forces } = await run(scenarioOf(bodies, { softening: 0.05, error: 0.01 }), {
    backend: 'cpu',
    agents: inProcess(2),
  });
  const [{ name, error, measured }] = forces;
  const checked = (_, id) => id % 8 === 0;
  const [pull, potential] = errorsOf(
    pullsIn(state).filter(checked),
    truePulls(bodies, bodies.filter(checked), { softening: 0.05 }),
  );
  expect([name, error, measured.isDirect]).toEqual(['p.pull', 0.01, false]);
  expect([measured.pull.rms / pull, measured.potential.rms / potential]).toEqual([
    expect.closeTo(1, 0.3),
    expect.closeTo(1, 0.3),
  ]);
  expect(measured.pull.largest).toBeGreaterThan(measured.pull.rms);
});

test('the summary has the errors, and the stages in its timing', () => {
  const { stdout } = cli(['run', pair('pull: {}')]);
  expect(stdout).toMatch(/p\.pull +directly +2 +1\.0e-3 +0 +0 +- +-/);
  expect(stdout).toMatch(/forces took\n.*\n +building .*\n +exchanging .*\n +summing /);
});

test('a trace shows the pull, also of a replica that dies', () => {
  const { stdout } = cli(['run', pair('pull: {}', 'f: pull.x', '    dies: id == 1'), '--trace']);
  expect(stdout).toMatch(/sensed +pull\.x = 0\.024\n[^]*sensed +pull\.x = -0\.024\n[^]*died/);
});

test('--stop-on-nan says why a pull is NaN', () =>
  expect(cli(['run', pair('pull: {}'), '--set', 'x=0', '--set', 'y=0', '--stop-on-nan']).stderr).toContain(
    'pull.x is NaN. It is so where a source stands at the same point and there is no softening',
  ));

test('explain and check know a force', () => {
  const path = pair('pull: { mass: m }, idle: {}', 'f: pull.x', '    programs: [m -> f]');
  expect(cli(['explain', path]).stdout).toMatch(
    /p feels as pull all of p, with a mass of p\.m[^]*does not read its force idle/,
  );
  expect(cli(['check', path, '--steps', '3']).stderr).toContain(
    'so the mass of a force reads 0 after the first',
  );
  expect(cli(['convert', path, `${scratchFolder()}/m.xml`]).stderr).toContain('a model file has no "forces"');
});

test('a sweep over the mass and the softening has the values of single runs', async () => {
  const more = 'define: { g: 1, soft: 0 }\nrecord: { values: { f: max(p.f) } }';
  const system = await load(pair('pull: { mass: g, softening: soft }', 'f: pull.x', more));
  const { rows } = await system.sweep({ vary: { g: [1, 2], soft: [0, 12] } });
  expect(rows.map(({ values }) => values.f)).toEqual(near(3 / 125, 3 / 13 ** 3, 6 / 125, 6 / 13 ** 3));
});

test.each([
  [['pull: { error: 1e-9 }'], '7:30: "error" must be from 1e-8 to below 1, not 1e-9'],
  [['pull: { softening: -1 }'], '7:34: "softening" must be 0 or more'],
  [['pull: { angle: 0.5 }'], 'unknown key "angle"'],
  [['pull: { of: q }'], 'unknown population "q"'],
  [['pull: { of: q }', undefined, '  q: { count: 1 }'], 'the replicas of q stand nowhere'],
  [["pull: { mass: 'uniform(0, 1)' }"], 'a random draw cannot stand in the mass of a force'],
  [['pull: { mass: pull.x }'], 'pull is a force, which cannot stand in the mass of a force'],
  [['p: {}', 'f: 1'], '"p" cannot name a force: it is a population'],
  [['pull: {}', undefined, '    neighbours: { pull: { all: true } }'], 'it is a neighbourhood'],
  [['pull: {}', 'f: pull.z'], 'pull is a force, whose parts are pull.x, pull.y, pull.potential'],
  [['pull: {}', 'f: pull'], 'pull is a force, whose parts are'],
  [['pull: {}', 'f: pul.x'], 'Did you mean "pull.x"?'],
  [['pull: {}', undefined, '    programs: [pull.x -> f]'], 'a replica reads that only in its inputs'],
  [['pull: {}', undefined, 'stop: max(pull.x) > 1'], 'and take an aggregate of that'],
  [['pull: {}', undefined, 'space: { size: [9, 9], wrap: true }'], 'this one wraps along two'],
])('%j is refused', async (parts, message) => expect(await refusal(pair(...parts))).toContain(message));

test('so are a long box, and an error that f32 cannot keep', async () => {
  expect(await refusal(scenarioOf([[0, 0, 0, 1]], { box: [1, 33, 32] }))).toContain(
    'up to 1,024 cubes of its shortest side',
  );
  await expect(run(pair('pull: { error: 1e-6 }'), { precision: 'f32' })).rejects.toThrow(
    'cannot keep one below 0.00001',
  );
});

test.each([1e20, 1e-22])('so are distances of %s in f32', async (unit) => {
  const path = scenarioOf([
    [0, 0, 0, 1],
    [3 * unit, 0, 0, 1],
  ]);
  await expect(run(path, { precision: 'f32' })).rejects.toThrow('a force in f32 needs them from 1e-15 to');
  expect(pullsIn((await run(path)).state)[0][0] * unit * unit).toBeCloseTo(1 / 9, 14);
});

test('a flat box is warned of', async () =>
  expect(
    (await run(scenarioOf([[0, 0, 0, 1]], { box: [1, 6, 6], error: 0.5 }), { steps: 0 })).warnings,
  ).toEqual([expect.stringContaining('36 times the waves')]));

test('an error that is NaN is reported as that', async () => {
  const bodies = [
    [0, 0, 0, 3e38],
    [0.5e10, 0.25e10, 0, 3e38],
  ];
  const path = scenarioOf(bodies, { box: [1e10, 1e10, 1e10], error: 0.5 });
  expect((await run(path, { precision: 'f32', backend: 'cpu' })).forces[0].measured.pull.rms).toBeNaN();
});
