// The bandwidth that a card really has: the bytes that a kernel which only copies reads and writes in a second.
import { systemClock } from '../src/base/timing/clock.js';
import { PhaseTimer } from '../src/base/timing/phases.js';
import type { Dispatch } from '../src/devices/gpu/device.js';
import { largestChunkBytes } from '../src/devices/gpu/limits.js';
import { openGpu } from '../src/devices/gpu/registry.js';

const WORKGROUP = 256;
const VECTOR_BYTES = 16;
const COPIES = 100;
const TRIALS = 3;

const SHADER = `
@group(0) @binding(0) var<storage, read> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> copy: array<vec4u>;

@compute @workgroup_size(${WORKGROUP})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let index = id.y * groups.x * ${WORKGROUP} + id.x;
  copy[index] = source[index];
}`;

export async function copyBytesPerSecond(): Promise<number> {
  const device = await openGpu();
  const size = largestChunkBytes(device);
  const [kernel] = await device.compile(SHADER, ['main']);
  const dispatches = new Array<Dispatch>(COPIES).fill({
    kernel,
    buffers: { source: await device.allocate(size), copy: await device.allocate(size) },
    launch: [],
    workgroups: WORKGROUP,
    rows: size / (VECTOR_BYTES * WORKGROUP * WORKGROUP),
  });
  let shortestMs = Infinity;
  for (let trial = 0; trial < TRIALS; trial++) {
    const startMs = performance.now();
    await device.run({ dispatches, resultBytes: 0 }, new PhaseTimer(systemClock));
    shortestMs = Math.min(shortestMs, performance.now() - startMs);
  }
  device.close();
  return (2 * size * COPIES * 1000) / shortestMs;
}
