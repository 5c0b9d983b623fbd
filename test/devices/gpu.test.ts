import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { systemClock } from '../../src/base/timing/clock.js';
import { PhaseTimer } from '../../src/base/timing/phases.js';
import { openGpu } from '../../src/devices/gpu/registry.js';
import { hasGpu } from '../support/run.js';

const SHADER = `
struct Launch { at: u32 }
@group(0) @binding(5) var<uniform> launch: Launch;
@group(0) @binding(0) var<storage, read_write> results: array<u32>;
@group(0) @binding(2) var<storage, read> factors: array<u32>;
@group(0) @binding(3) var<storage, read> given: array<u32>;
@compute @workgroup_size(1) fn scale() { results[launch.at] = given[0] * factors[0]; }
@compute @workgroup_size(1) fn count() { results[launch.at] += 1u; }`;

describe.skipIf(!hasGpu)('the WebGPU device', () => {
  const timer = new PhaseTimer(systemClock);
  let device, scale, count;
  beforeEach(async () => {
    device = await openGpu({ gpuApi: 'webgpu' });
    [scale, count] = await device.compile(SHADER, ['scale', 'count']);
  });
  afterEach(() => device.close());

  const holding = async (factor) => {
    const factors = await device.allocate(4);
    await device.write(factors, 0, Uint32Array.of(factor));
    return { factors };
  };
  const dispatch = (kernel, buffers, at) => ({ kernel, buffers, launch: [at], workgroups: 1 });
  const wordsOf = async (trip) => [...new Uint32Array(await trip)];

  test('binds by name, and a batch that was prepared ahead gets its own values and buffers', async () => {
    const [twice, thrice] = [await holding(2), await holding(3)];
    const found = [];
    for (const [value, buffers] of [twice, twice, twice, thrice, thrice, twice].entries()) {
      const dispatches = [dispatch(scale, buffers, 0), dispatch(count, buffers, 0)];
      const batch = { dispatches, given: Uint32Array.of(value), resultBytes: 4, repeats: true };
      found.push(...(await wordsOf(device.run(batch, timer))));
    }
    expect(found).toEqual([1, 3, 5, 10, 13, 11]);
  });

  test('clears only the results that it is asked to, and keeps those that did not come back', async () => {
    const buffers = await holding(1);
    const dispatches = [0, 1, 999].map((at) => dispatch(count, buffers, at));
    const batch = { dispatches, zeroedBytes: 4, resultBytes: 8, capacityBytes: 4000 };
    await device.run(batch, timer);
    expect(await wordsOf(device.run(batch, timer))).toEqual([1, 2]);
    expect(await wordsOf(device.read('results', 3996, 4, timer))).toEqual([2]);
  });

  test('names a buffer that a dispatch lacks', async () => {
    const batch = { dispatches: [dispatch(scale, {}, 0)], resultBytes: 4 };
    await expect(device.run(batch, timer)).rejects.toThrow('a dispatch lacks the buffer "factors"');
  });

  test('turns its errors into exceptions', async () => {
    const { factors } = await holding(1);
    await expect(device.write(factors, 4, Uint32Array.of(1))).rejects.toThrow('the GPU reported an error');
  });
});
