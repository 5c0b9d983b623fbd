// Choosing cards, and a driver or a card that fails. These always run on the mock of driver/libcuda.cpp.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { freshPath } from '../support/checkpoints.js';
import { eventually, start } from '../support/processes.js';
import { cli, scratchFolder, write, yaml } from '../support/run.js';

const SWARM = yaml(`steps: 12
skin: { variables: { m: 0 }, inputs: { m: mean(p.x) } }
populations: { p: { count: 1000, variables: { x: "uniform(0, 1)" }, inputs: { x: sin(x + skin.m) } } }`);

const envWith = (settings) => ({ ...process.env, LD_LIBRARY_PATH: inject('mockDriver'), ...settings });

function vesicle(words, settings = {}) {
  const { status, stdout, stderr } = cli([...words, '--json', '--digest'], { env: envWith(settings) });
  return { status, stderr, ...(stdout && JSON.parse(stdout)) };
}

const onGpu = (flags = [], settings = {}) => vesicle(['run', SWARM, '--backend', 'gpu', ...flags], settings);

const { digest } = vesicle(['run', SWARM, '--backend', 'cpu']);

function repeatOf(flags, settings = {}) {
  const out = scratchFolder();
  const { stderr } = vesicle(['run', SWARM, '--out', out, ...flags], settings);
  return { stderr, ...JSON.parse(readFileSync(join(out, 'run.json'), 'utf8')).repeat };
}

const cards = (...numbers) => numbers.map((number) => `Mock card ${number}, through CUDA`);

describe('--backend gpu', () => {
  test('takes CUDA, keeps f64, and says nothing', () => {
    expect(onGpu()).toMatchObject({ status: 0, stderr: '', precision: 'f64', digest });
  });

  test('tells apart times in seconds, which f32 would not', () => {
    const path = yaml(
      'steps: 1\npopulations: { p: { count: 1, variables: { t: 1699999999, dt: 0 }, inputs: { dt: 1.7e9 - t } } }',
    );
    expect(vesicle(['run', path, '--backend', 'gpu']).populations.p.variables['p.dt'].mean).toBe(1);
  });

  test('takes WebGPU if it is told to, which refuses f64 and is named for a repeat', () => {
    expect(onGpu(['--gpu-api', 'webgpu'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--precision f32'),
    });
    const { arguments: words } = repeatOf(['--backend', 'gpu', '--gpu-api', 'webgpu', '--precision', 'f32']);
    expect(words.join(' ')).toContain('--gpu-api webgpu');
  });

  test('spreads agents over the cards that CUDA_VISIBLE_DEVICES leaves', () => {
    expect(
      repeatOf(['--backend', 'gpu', '--agents', '2'], { MOCK_CARDS: '4', CUDA_VISIBLE_DEVICES: '3,1' }),
    ).toMatchObject({
      stderr: '',
      devices: cards(3, 1),
    });
  });

  test('says when agents share a card', () => {
    expect(repeatOf(['--backend', 'gpu', '--agents', '3'], { MOCK_CARDS: '2' })).toMatchObject({
      stderr: expect.stringContaining('2 agents share one GPU'),
      devices: cards(0, 1, 0),
    });
  });

  test.each([
    [{ CUDA_VISIBLE_DEVICES: '' }, 'offers no card under CUDA_VISIBLE_DEVICES=""'],
    [{ MOCK_VERSION: '10020' }, 'too old: it has CUDA 10.2, and Vesicle needs 11.0'],
  ])('names the cause with %j, as doctor does', (settings, cause) => {
    const refused = { status: 2, stderr: expect.stringContaining(cause) };
    expect(onGpu(['--gpu-api', 'cuda'], settings)).toMatchObject(refused);
    expect(onGpu([], settings)).toMatchObject(refused);
    expect(cli(['doctor'], { env: envWith(settings) }).stdout).toContain(cause);
  });
});

test.each([
  [{}, 'auto picked the gpu backend'],
  [{ MOCK_VERSION: '10020' }, 'too old'],
])('auto looks for a card for a large run in f64, with %j', async (settings, said) => {
  const { output } = start(['run', SWARM, '--steps', '1e7', '--replicas', '1e5'], { env: envWith(settings) });
  await eventually(() => expect(output.stderr).toContain(said));
});

test('a node has an agent for each card, beside a CPU node and without --allow-mixed', () => {
  const cluster = write({
    'c.yaml': 'nodes: [{ host: localhost, backend: gpu, gpuApi: cuda }, { host: localhost, backend: cpu }]',
  });
  const { devices, exact } = repeatOf(['--cluster', cluster], { MOCK_CARDS: '2' });
  expect([devices.length, devices.slice(0, 2), exact]).toEqual([3, cards(0, 1), true]);
  expect(vesicle(['run', SWARM, '--cluster', cluster]).digest).toBe(digest);
});

test('agents that name the same cards take them in turn, and resume beside WebGPU as they began', () => {
  const [kept, cluster] = [
    freshPath(),
    write({ 'c.yaml': 'nodes: [{ host: localhost, backend: gpu, adapter: [Mock, llvmpipe, Mock] }]' }),
  ];
  const flags = ['--cluster', cluster, '--allow-mixed'];
  const { devices, arguments: words } = repeatOf([...flags, '--precision', 'f32', '--checkpoint', kept], {
    MOCK_CARDS: '2',
  });
  expect([devices[0], devices[2], words.includes('--gpu-api')]).toEqual([...cards(0, 1), false]);
  expect(vesicle(['resume', kept, '--steps', '14', ...flags], { MOCK_CARDS: '2' })).toMatchObject({
    status: 0,
    agents: 3,
  });
});

test("a node that asks for WebGPU is not given CUDA's cards", () => {
  const cluster = write({ 'c.yaml': 'nodes: [{ host: localhost, gpuApi: webgpu }]' });
  expect(onGpu(['--cluster', cluster, '--precision', 'f32'], { MOCK_CARDS: '2' })).toMatchObject({
    status: 0,
    agents: 1,
  });
});

test.each(['f64', 'f32'])(
  'an Arrow state with NaN has the same bytes on every backend, in %s',
  (precision) => {
    const path = yaml(
      'steps: 0\npopulations: { p: { count: 9, variables: { a: sqrt(-id), b: -sqrt(-id), c: 1 % (id - id) } } }',
    );
    const [first, ...others] = ['reference', 'cpu', 'gpu'].map((backend) => {
      const state = join(scratchFolder(), 'end.arrow');
      vesicle(['run', path, '--backend', backend, '--precision', precision, '--state', state]);
      return readFileSync(state);
    });
    expect(others).toEqual([first, first]);
  },
);

describe('resume', () => {
  function begun(...flags) {
    const kept = freshPath();
    vesicle(['run', SWARM, '--steps', '5', '--checkpoint', kept, ...flags]);
    return (more, settings) => vesicle(['resume', kept, '--steps', '12', ...more], settings);
  }

  test("goes on with the CPU's checkpoint through CUDA", () => {
    expect(begun('--backend', 'cpu')(['--backend', 'gpu'])).toMatchObject({
      digest,
      backend: 'gpu',
      stderr: '',
    });
  });

  test("goes on with CUDA's checkpoint on the CPU, where there is no card", () => {
    expect(begun('--backend', 'gpu')([], { MOCK_CARDS: '0' })).toMatchObject({ digest, backend: 'cpu' });
  });

  test('names --gpu-api for a run that began on WebGPU, where there is only CUDA', () => {
    const goOn = begun('--backend', 'gpu', '--gpu-api', 'webgpu', '--precision', 'f32');
    expect(goOn([], { VK_ICD_FILENAMES: 'none' })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--gpu-api cuda'),
    });
  });

  test('keeps a run that began on WebGPU there', () => {
    const flags = ['--gpu-api', 'webgpu', '--precision', 'f32'];
    expect(begun('--backend', 'gpu', ...flags)([])).toMatchObject({
      digest: onGpu(flags).digest,
      stderr: '',
    });
  });
});

describe('a card', () => {
  test('that is full refuses the swarm', () => {
    expect(onGpu(['--replicas', '1e6'], { MOCK_BYTES: '1e6' })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/the swarm is too big: .*Mock card 0 is out of memory/),
    });
  });

  test('gets its memory back from each run of a process', () => {
    const script = `const system = await (await import('vesicle')).load(${JSON.stringify(SWARM)}, { replicas: 20000, steps: 1 });
      for (let run = 0; run < 6; run++) await system.run({ backend: 'gpu' });`;
    // The buffers for a batch's inputs and results take a mebibyte each.
    const env = envWith({ MOCK_BYTES: String(1e6 + 2 * 2 ** 20) });
    expect(
      spawnSync(process.execPath, ['--input-type=module', '-e', script], { env, encoding: 'utf8' }),
    ).toMatchObject({ status: 0, stderr: '' });
  });

  test('that is lost ends the run', () => {
    expect(onGpu([], { MOCK_LOST_AT: '5' })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('failed at step 4: the GPU was lost: an illegal memory access'),
    });
  });

  test.each([
    ['is lost', 'MOCK_LOST_AT'],
    ['hangs', 'MOCK_HUNG_AT'],
  ])('that %s is done without, where there is another', (_, setting) => {
    const cluster = write({ 'c.yaml': 'timeouts: { hangSeconds: 3 }\nnodes: [host: localhost]' });
    expect(onGpu(['--cluster', cluster], { MOCK_CARDS: '2', [setting]: '5' })).toMatchObject({
      status: 0,
      digest,
      lostAgents: [expect.stringContaining('agent 1')],
    });
  });

  test('in a long kernel does not keep Ctrl-C waiting', async () => {
    const kept = freshPath();
    const flags = ['--backend', 'gpu', '--checkpoint', kept, '--checkpoint-every', '1'];
    const { child, ended } = start(['run', SWARM, ...flags], { env: envWith({ MOCK_HUNG_AT: '4' }) });
    await eventually(() => readFileSync(join(kept, 'step-2.checkpoint')));
    const pressing = setInterval(() => child.kill('SIGINT'), 200);
    expect((await ended.finally(() => clearInterval(pressing))).status).toBe(130);
  });
});
