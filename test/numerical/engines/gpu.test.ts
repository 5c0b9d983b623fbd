import { describe, expect, test } from 'vitest';
import { operatorErrors } from '../../../bench/operator-errors.js';
import { loadJob } from '../../../bench/runs.js';
import { openGpu } from '../../../src/devices/gpu/registry.js';
import { PLAIN_WGSL } from '../../../src/devices/gpu/wgsl.js';
import { compile } from '../../../src/numerical/compiler/compile.js';
import { openGpuPartition } from '../../../src/numerical/engines/gpu/gpu-engine.js';
import { renderMain } from '../../../src/numerical/engines/gpu/wgsl.js';
import { outcome } from '../../support/properties.js';
import { cli, hasGpu, inProcess, openedBy, run, stoppedClock, yaml } from '../../support/run.js';

test('the generated shader of a coupled swarm', async () => {
  const { swarm } = await loadJob('test/cases/exchange.yaml', {}, () => undefined);
  const {
    populations: [cell],
    givenCount,
  } = compile(swarm, 'f32').agents;
  await expect(renderMain(cell.step, cell.columnCount, givenCount, PLAIN_WGSL)).toMatchFileSnapshot(
    '../../snapshots/exchange-step.wgsl',
  );
});

describe.skipIf(!hasGpu)('the gpu backend', () => {
  const agentOn = (device) => openedBy((setup, timer) => openGpuPartition(setup, timer, device));

  test('follows the reference for every operator, with NaN, infinities and negative bases', async () => {
    for (const { name, largestUlp, wrong } of await operatorErrors('gpu', 'webgpu')) {
      const isDocumented = ({ a, b, got }) =>
        name === 'mod' && Math.abs(a / b) > 2 ** 44 && Number.isNaN(got);
      expect(
        wrong.filter((each) => !isDocumented(each)),
        name,
      ).toEqual([]);
      expect(largestUlp, name).toBeLessThanOrEqual(
        ['pow', 'exp', 'sin', 'cos', 'tan'].includes(name) ? 128 : 4,
      );
    }
  });

  test('has the digest of the reference where nothing is rounded', async () => {
    const path = yaml(
      'steps: 2\npopulations:\n  p:\n    count: 700\n    variables:\n      x: uniform(0, 1)\n      y: 0 / (id % 2)',
    );
    expect((await run(path, { backend: 'gpu' })).digest).toBe((await run(path, { precision: 'f32' })).digest);
  });

  test('gives the same result in several chunks as in one', async () => {
    const device = await openGpu();
    // Three blocks of the arena's 26 variables.
    Object.defineProperty(device, 'maxBufferBytes', { value: 3 * 26 * 1024 });
    const text = (await loadJob('examples/arena.yaml', {}, () => undefined)).sources.flat();
    const path = yaml(text[0].text.replace('[0, 1, 2]', '[0, 767, 768, 2499]'), {
      'obstacle-avoider.xml': text[1].text,
    });
    const options = { backend: 'gpu', replicas: ['2500'], steps: 12 };
    const { digest, records, state, populations } = await run(path, options);
    expect(await run(path, { ...options, agents: agentOn(device) })).toMatchObject({
      digest,
      records,
      state,
      populations,
    });
  });

  test('keeps id exact past 2^24, which is also past one dispatch', async () => {
    const count = 2 ** 24 + 1000;
    const path =
      yaml(`steps: 0\npopulations: { p: { count: ${count}, variables: { x: id % 3 + 10 * (floor(id / 5) % 2) } } }
record: { traces: { p: { replicas: [${2 ** 24 + 1}, ${2 ** 24 + 3}, ${2 ** 24 + 5}] } } }`);
    const { records, populations } = await run(path, { backend: 'gpu', onFinished: undefined });
    expect(records[0].traces).toEqual([[12, 11, 0]]);
    expect(populations[0].variables.get('p.x')).toMatchObject({
      min: 0,
      mean: expect.closeTo(6, 4),
      max: 12,
    });
  });

  test('runs every step of a long run of draws', async () => {
    const path = yaml(
      'steps: 70000\npopulations:\n  p:\n    count: 1\n    variables: { n: 0 }\n    inputs:\n      n: n + floor(uniform(1, 1.5))',
    );
    expect(
      (await run(path, { backend: 'gpu', agents: inProcess(2), clock: stoppedClock })).state.p['p.n'],
    ).toEqual([70_000]);
  });

  test('ends the run when its device is lost, with the agent and the step', async () => {
    const device = await openGpu();
    const onProgress = (step) => step === 3 && device.close();
    const running = run('test/cases/kuramoto.yaml', { backend: 'gpu', agents: agentOn(device), onProgress });
    await expect(running).rejects.toThrow(/^agent 1 failed at step 4: the GPU was lost/);
  });

  test('goes on without an agent whose device is lost', async () => {
    const devices = [await openGpu(), await openGpu()];
    const [doomed] = devices;
    const agents = openedBy((setup, timer) => openGpuPartition(setup, timer, devices.shift()), 2);
    const onProgress = (step) => step === 3 && doomed.close();
    const found = await run('test/cases/kuramoto.yaml', { backend: 'gpu', agents, onProgress });
    expect(found.lost).toEqual(['agent 1']);
    expect(outcome(found)).toEqual(outcome(await run('test/cases/kuramoto.yaml', { backend: 'gpu' })));
  });

  test.each([[[]], [['--agents', '2']]])('is silent on a healthy run, with flags %j', (flags) => {
    const { status, stderr, stdout } = cli([
      'run',
      'examples/two-membranes.xml',
      '--backend',
      'gpu',
      '--precision',
      'f32',
      '--json',
      ...flags,
    ]);
    // On a real card, two agents are told that they share it.
    expect([status, stderr.replace(/.*agents share one GPU.*\n/, '')]).toEqual([0, '']);
    expect(JSON.parse(stdout)).toMatchObject({ backend: 'gpu', precision: 'f32', values: { 'inner.y': 8 } });
  });

  test('never changes the precision: WebGPU refuses a run in f64', () => {
    expect(
      cli(['run', 'examples/two-membranes.xml', '--backend', 'gpu', '--gpu-api', 'webgpu']),
    ).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/the run is in f64, which WebGPU lacks\nPass --precision f32/),
    });
  });

  test('refuses a swarm that is too big', () => {
    const { status, stderr } = cli([
      'run',
      'bench/workloads/feedback.yaml',
      '--backend',
      'gpu',
      '--replicas',
      '4e9',
    ]);
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/^--replicas 4e9: the swarm is too big: .*512 GB/m),
    ]);
  });
});
