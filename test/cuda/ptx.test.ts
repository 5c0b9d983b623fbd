// NVIDIA's assembler takes all the PTX that we write, and the translator refuses what it cannot translate.
import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';
import { describe, expect, test } from 'vitest';
import { loadJob } from '../../bench/runs.js';
import { shaderFor } from '../../src/active/engines/gpu/shader.js';
import { readShader } from '../../src/base/package.js';
import { EXACT_ROUNDING } from '../../src/devices/device-info.js';
import { parseShader } from '../../src/devices/gpu/cuda/ptx/syntax.js';
import { translate } from '../../src/devices/gpu/cuda/ptx/translate.js';
import { compile } from '../../src/numerical/compiler/compile.js';
import { KERNEL_NAMES } from '../../src/numerical/compiler/plan.js';
import { compileCrowdKernels } from '../../src/numerical/engines/gpu/crowd-kernels.js';
import { compileForce } from '../../src/numerical/engines/gpu/forces/force-kernels.js';
import { renderSweep } from '../../src/numerical/engines/gpu/sweep-wgsl.js';
import { renderTableWgsl } from '../../src/numerical/engines/gpu/table-wgsl.js';
import { renderSummary, renderWgsl } from '../../src/numerical/engines/gpu/wgsl.js';
import { Method } from '../../src/numerical/forces/method.js';
import { forcesIn } from '../../src/numerical/forces/plan.js';
import { write } from '../support/run.js';

function expectAssembled(wgsl) {
  const shader = parseShader(wgsl);
  const entries = [...shader.functions.values()].filter(({ attributes }) => attributes?.length > 0);
  expect(entries.length).toBeGreaterThan(0);
  for (const { name } of entries) {
    const { ptx } = translate(shader, name);
    // Without a rounding, the driver may fuse an operation with the next.
    expect(ptx).not.toMatch(/\b(add|sub|mul|mad|div|sqrt)\.f\d\d|\.approx|\.ftz|\.full/);
    const flags = ['--gpu-name', 'sm_80', '--warning-as-error', '-o', devNull];
    execFileSync(process.env.VESICLE_PTXAS ?? 'ptxas', [...flags, write({ 'k.ptx': ptx })]);
  }
}

describe.each(['f64', 'f32'])('in %s', (precision) => {
  const numerics = { precision, isExact: true };

  test('the tables, which hold every operator', () => expectAssembled(renderTableWgsl(numerics)));

  test('the summary', () => expectAssembled(renderSummary(numerics)));

  test.each([
    'bench/workloads/ising.yaml',
    'test/cases/neighbours/consensus.yaml',
    'test/cases/neighbours/channel.yaml',
    'examples/orbit.yaml',
  ])('the sweep of %s', async (path) =>
    expectAssembled(renderSweep(compile((await loadJob(path, {})).swarm, precision).agents, 0, numerics)),
  );

  test.each(['test/cases/neighbours/ants.yaml', 'test/cases/neighbours/hunt.yaml'])(
    'the roaming replicas of %s',
    async (path) => {
      const compiling = (wgsl, names) => (expectAssembled(wgsl), names);
      const { agents } = compile((await loadJob(path, {})).swarm, precision);
      await compileCrowdKernels({ rounding: EXACT_ROUNDING, compile: compiling }, agents);
    },
  );

  test('a force in a box', async () => {
    const compiling = (wgsl, names) => (expectAssembled(wgsl), names);
    const { agents } = compile((await loadJob('examples/cosmos.yaml', {})).swarm, precision);
    const [force] = forcesIn(agents);
    await compileForce(
      { rounding: EXACT_ROUNDING, hasSubgroups: true, compile: compiling },
      agents,
      force,
      new Method(force, precision),
    );
  });

  test.each(['publish', 'halo'])('%s', (name) =>
    expectAssembled(`${readShader(`common/${precision}`)}\n${readShader(`neighbours/${name}`)}`),
  );

  test.each(['examples/arena.yaml', 'test/cases/exchange.yaml'])('the kernels of %s', async (path) => {
    const { populations, givenCount } = compile((await loadJob(path, {})).swarm, precision).agents;
    for (const population of populations)
      for (const name of KERNEL_NAMES)
        expectAssembled(renderWgsl(population[name], population.columnCount, givenCount, numerics));
  });
});

test('the trace', () => expectAssembled(readShader('numerical/trace')));

test.each([false, true])('active membranes, with random choices %s', (isRandom) =>
  expectAssembled(shaderFor({ isRandom, isDealt: isRandom }, false)),
);

test.each([
  ['let x = 1i;', 'the type i32'],
  ['let x = 0.1;', 'the literal 0.1'],
  ['let x = 0x1p-3f;', 'a hexadecimal float'],
  ['let x = sin(f32(id.x));', '"sin" on a f32'],
  ['let x = f32(id.x) + id.y;', 'a u32 in the place of a f32'],
  ['let x = id.xy;', '.xy'],
  ['switch (id.x) { default: { let a = 1u; let b = a; let c = b; } }', 'a case of several statements'],
  ['loop { break; }', 'the statement "loop"'],
])('%s is refused by name', (statement, what) => {
  const wgsl = `@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { ${statement} }`;
  expect(() => translate(parseShader(wgsl), 'main')).toThrow(`the CUDA device does not take ${what}`);
});
