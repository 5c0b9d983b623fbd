import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeTangle } from '../../../bench/flat-files.js';
import { openGpu } from '../../../src/devices/gpu/registry.js';
import { openCpuTables } from '../../../src/numerical/engines/cpu/cpu-tables.js';
import { openGpuTables } from '../../../src/numerical/engines/gpu/gpu-tables.js';
import { openTablePartition } from '../../../src/numerical/engines/tables/table-engine.js';
import { check, distance, expectOneOutcome, outcome } from '../../support/properties.js';
import { richScenarios } from '../../support/random-models.js';
import { hasGpu, inProcess, openedBy, run, scratchFolder, xml, yaml } from '../../support/run.js';
import { ci, cn, membrane, op, rule, system } from '../../support/xml.js';

const onCpu = (count, memoryBytes) =>
  openedBy(
    (setup) => openTablePartition(setup, (shards) => openCpuTables(setup, shards, memoryBytes)),
    count,
  );
const onGpu = (count, device) =>
  openedBy(
    (setup, timer) => openTablePartition(setup, (shards) => openGpuTables(setup, shards, timer, device)),
    count,
  );

const largestError = (found, exact) =>
  Object.keys(exact).reduce((largest, name) => Math.max(largest, distance(found[name], exact[name])), 0);

test.each(['f64', 'f32'])('tables on the CPU have the bits of reference in %s', (precision) =>
  check(richScenarios, 6, (scenario) =>
    expectOneOutcome(scenario, { precision }, [
      () => ({ backend: 'cpu', threads: 1, agents: onCpu(1) }),
      () => ({ backend: 'cpu', threads: 3, agents: onCpu(2, 2 ** 17) }),
    ]),
  ),
);

test.skipIf(!hasGpu)('tables on the GPU are close to reference, and the same for any split and chunks', () =>
  check(richScenarios, 2, async (scenario) => {
    const path = yaml(JSON.stringify({ ...scenario, steps: 3, record: undefined }));
    const options = { backend: 'gpu', replicas: ['p=300', 'q=5'] };
    const device = await openGpu();
    Object.defineProperty(device, 'maxBufferBytes', { value: 8192 });
    const found = await run(path, { ...options, agents: onGpu(1, device), mostStepsPerRound: 1 });
    expect(outcome(await run(path, { ...options, agents: onGpu(2) }))).toEqual(outcome(found));
    const numbersOf = ({ values, state }) => [values, state.p, state.q].flatMap(Object.values).flat();
    const exact = await run(path, { ...options, backend: 'reference' });
    expect(largestError(numbersOf(found), numbersOf(exact))).toBeLessThan(1e-3);
  }),
);

describe('a model too large to compile', () => {
  const tangle = join(scratchFolder(), 'tangle.xml');
  writeTangle(tangle, 4000);

  test('runs from tables on one agent, and says so', async () => {
    const { digest } = await run(tangle, { steps: 20 });
    for (const threads of [1, 3]) {
      const found = await run(tangle, { steps: 20, backend: 'cpu', threads, agents: inProcess(2) });
      expect(found).toMatchObject({
        digest,
        notices: [
          'the model is too large to compile (4,080 variables, 4,000 programs), so it runs from tables, on one agent',
        ],
      });
      expect(found.devices[0]).toMatch(new RegExp(`^tables, ${threads} thread`));
    }
  });

  test('can be replicated', async () => {
    const options = { steps: 3, replicas: ['3'], set: ['m0.x1=id'] };
    expect(outcome(await run(tangle, { ...options, backend: 'cpu' }))).toEqual(
      outcome(await run(tangle, options)),
    );
  });

  test.skipIf(!hasGpu)('runs on the GPU', async () => {
    const { values, devices } = await run(tangle, { steps: 3, backend: 'gpu' });
    expect(devices[0]).toMatch(/^tables/);
    expect(largestError(values, (await run(tangle, { steps: 3 })).values)).toBeLessThan(1e-5);
  });
});

test('a model of very many variables and one program runs from tables', async () => {
  const variables = Object.fromEntries(Array.from({ length: 60_000 }, (_, n) => [`x${n}`, n]));
  const path = xml(system(membrane('m', variables, [rule(ci('x59999'), [[1, 'x1']])])));
  const { values, devices } = await run(path, { steps: 1, backend: 'cpu' });
  expect([values['m.x1'], devices]).toEqual([60_000, ['tables, 1 thread']]);
});

describe('a variable that 15,000 programs feed, beside children that fold', () => {
  const rules = Array.from({ length: 15_000 }, (_, n) =>
    rule(op('div', ci('x'), cn(n + 1)), [[1, 'sum']], 'e'),
  );
  const twin = (name, y) =>
    membrane(name, { y }, [
      rule(op('add', ci('y'), cn(y)), [
        [1, 'y'],
        [1, 'pool'],
      ]),
    ]);
  const children = [twin('a', 1), membrane('hub', { x: 1, e: 2, sum: 0 }, rules), twin('b', 2)];
  const path = xml(system(membrane('top', { pool: 0 }, [], children)));
  let harmonic = 0;
  for (let n = 1; n <= 15_000; n++) harmonic += 1 / n;

  test('gains its shares in program order', async () => {
    const { values, devices } = await run(path, { steps: 2, backend: 'cpu' });
    expect(values).toMatchObject({ 'hub.sum': harmonic, 'hub.x': 0, 'a.y': 1, 'b.y': 2, 'top.pool': 6 });
    expect(devices).toEqual([expect.stringMatching(/^WebAssembly SIMD.*; tables/)]);
  });

  test.skipIf(!hasGpu)('also on the GPU', async () => {
    const { values } = await run(path, { steps: 2, backend: 'gpu' });
    expect(values).toMatchObject({ 'hub.sum': expect.closeTo(harmonic, 3), 'b.y': 2, 'top.pool': 6 });
  });
});
