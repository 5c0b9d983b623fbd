// Holds the rows of a sweep to their single runs.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { load } from '../../src/index.js';
import { richScenariosUpTo } from './random-models.js';
import { scenarioOf, worlds } from './random-neighbours.js';
import { scenarioOf as scenarioInSpace, spaces } from './random-space.js';
import { yaml } from './run.js';

async function singleRun(path, { set, seed }, options) {
  try {
    const { steps, ended, recorded } = await (await load(path, { set, seed })).run(options);
    const nan = Object.keys(recorded).find((name) => Number.isNaN(recorded[name]));
    return { steps, values: recorded, ...(nan ? { ended: 'failed', cause: `${nan} is NaN` } : { ended }) };
  } catch (error) {
    return { ended: 'failed', cause: error.message.split('\n')[0].replace(/^\S+:\d+:\d+: /, '') };
  }
}

/** Each variant says where the sweep runs. Gives the rows. */
export async function expectRowsAsRuns(path, { precision, ...asked }, variants) {
  const system = await load(path);
  const [first, ...others] = variants;
  const { rows } = await system.sweep({ precision, ...asked, ...first });
  for (const row of rows)
    expect(row).toMatchObject(await singleRun(path, row, { precision, backend: 'cpu' }));
  for (const variant of others)
    expect((await system.sweep({ precision, ...asked, ...variant })).rows).toEqual(rows);
  return rows;
}

/** A scenario in which two names matter to every replica, and whose outcome tells of all its variables. */
function swept(path) {
  const own = JSON.parse(readFileSync(path, 'utf8'));
  const values = {};
  own.define = { ...own.define, gain: 1, twice: '2 * gain' };
  own.skin = { ...own.skin, variables: { ...own.skin?.variables, luck: 'uniform(0, gain)', start: 0 } };
  own.skin.inputs = { ...own.skin.inputs, luck: 'luck + normal(0, twice)' };
  for (const [name, population] of Object.entries(own.populations)) {
    population.variables = { ...population.variables, drift: 'uniform(0, twice)' };
    population.inputs = { ...population.inputs, drift: 'drift * gain + skin.start + uniform(0, 1)' };
    for (const variable of Object.keys(population.variables))
      values[`${name}_${variable}`] =
        `sum(if(isfinite(${name}.${variable}), ${name}.${variable} * (1 + ${name}.id % 7), 0))`;
  }
  own.record = { values: { ...values, luck: 'luck + step' } };
  writeFileSync(path, JSON.stringify(own));
  return path;
}

export const SWARMS = {
  'with feedback': richScenariosUpTo(600).map((scenario) => swept(yaml(JSON.stringify(scenario)))),
  'on grids and graphs': worlds.map((world) => swept(scenarioOf(world))),
  'in space': spaces.map((world) => swept(scenarioInSpace(world))),
};

export const VARIED = { vary: { gain: [0.3, 1], start: [-0.1] }, seeds: 2 };

/** Each has a scenario, what to vary, and how its runs end. */
export const HARD_CASES = {
  'stop conditions, and the late aggregates': [
    `steps: 40
define: { rate: 0.1 }
skin: { variables: { spread: 0 }, inputs: { spread: std(p.x) } }
populations:
  p:
    count: 20
    variables: { x: 'uniform(0, 1)' }
    inputs: { x: 'x + rate * uniform(0, 1) + skin.spread / 100' }
    dies: uniform(0, 1) < 0.02
stop: sum(p.x > 20 / count(p)) > 15
record: { values: { spread: std(p.x), share: sum(p.x / count(p)), at: step } }`,
    { rate: [0, 0.2] },
    ['steps', 'stop'],
  ],
  'values that are compiled in': [
    `steps: n
define: { n: 2, power: 2, period: 3, dt: 0.1, share: 1 }
populations:
  p:
    count: 2 * n
    variables: { x: 'uniform(1, 2)', y: 0, z: 0 }
    inputs: { x: 'x ^ (power + 0) + (id * 40000001 + step) % period + step * dt + uniform(0, 1, id % floor(period))' }
    programs: ['x + 1 -> share|y + 1|z']
record: { values: { y: sum(p.y) } }`,
    { n: [1.25, 3], power: [3, 2.5], period: [7, 2.5], share: [2] },
    ['failed', 'steps'],
  ],
  'colonies that outgrow their room': [
    `steps: 7
define: { fertility: 0 }
populations:
  p:
    count: 12
    variables: { x: 'uniform(0, 1)' }
    divides: { when: 'uniform(0, 1) < fertility', child: { x: 'x * 1e5 + id' } }
record: { values: { n: count(p), x: sum(p.x) } }`,
    { fertility: [0.1, 0.7] },
    ['steps'],
  ],
  'failures and NaN': [
    `steps: 4
define: { a: 1 }
space: { size: [8] }
populations:
  p: { count: 3, position: [x], variables: { x: id }, inputs: { x: x + 0 * log(4 - id - step * a) } }
record: { values: { root: sqrt(a), x: mean(p.x) } }`,
    { a: [-1, 0.1, 0.7] },
    ['failed', 'steps'],
  ],
  'tables and series': [
    `populations:
  p: { table: t.csv, series: s.csv, cycle: 2, variables: { u: 0, k: 1 }, inputs: { x: x * k + u } }
record: { values: { x: sum(p.x) } }`,
    { k: [0.5, 3] },
    ['steps'],
    { 't.csv': 'x\n0.1\n2\n3\n', 's.csv': 'u\n1\n-2\n0.3\n' },
  ],
};

export async function expectHardCase(name, precision, variants) {
  const [text, vary, endings, files] = HARD_CASES[name];
  const rows = await expectRowsAsRuns(yaml(text, files), { precision, vary, seeds: 2 }, variants);
  expect([...new Set(rows.map(({ ended }) => ended))].sort()).toEqual(endings);
}
