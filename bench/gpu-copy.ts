// The bandwidth that a card really has: the bytes that a kernel which only copies reads and writes in a second.
import { Device } from '../src/devices/gpu/webgpu/device.js';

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
  const device = await Device.open();
  const [{ gpu }, size] = [device, device.largestChunkBytes];
  const pipeline = gpu.createComputePipeline({
    layout: 'auto',
    compute: { module: gpu.createShaderModule({ code: SHADER }) },
  });
  const entries = [0, 1].map((binding) => ({
    binding,
    resource: { buffer: gpu.createBuffer({ size, usage: GPUBufferUsage.STORAGE }) },
  }));
  const group = gpu.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  let shortestMs = Infinity;
  for (let trial = 0; trial < TRIALS; trial++) {
    const startMs = performance.now();
    await device.checked(() => {
      const encoder = gpu.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      for (let copy = 0; copy < COPIES; copy++)
        pass.dispatchWorkgroups(WORKGROUP, size / (VECTOR_BYTES * WORKGROUP * WORKGROUP));
      pass.end();
      gpu.queue.submit([encoder.finish()]);
      return gpu.queue.onSubmittedWorkDone();
    });
    shortestMs = Math.min(shortestMs, performance.now() - startMs);
  }
  device.close();
  return (2 * size * COPIES * 1000) / shortestMs;
}
