// A GPU that is driven through WebGPU.
import { NoDeviceError } from '../../../base/errors.js';
import { TIMEOUTS } from '../../../base/timing/timeouts.js';
import type { Device, DeviceOptions } from '../device.js';
import { infoOf, TIMESTAMPS, type AdapterSearch } from './adapter.js';
import { guardFor } from './guard.js';
import { compile } from './pipelines.js';
import { Queue } from './queue.js';

export async function openWebGpu(
  { adapter, whyNone }: AdapterSearch,
  { hangMs = TIMEOUTS.hangMs, timesKernels }: DeviceOptions,
): Promise<Device> {
  if (!adapter) throw new NoDeviceError(whyNone);
  const info = infoOf(adapter);
  const { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage } = adapter.limits;
  const hasSubgroups = adapter.features.has('subgroups');
  const gpu = await adapter.requestDevice({
    requiredFeatures: [
      ...(timesKernels && info.hasTimestamps ? [TIMESTAMPS] : []),
      ...(hasSubgroups ? (['subgroups'] as const) : []),
    ],
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage },
  });
  const maxBufferBytes = Math.min(maxBufferSize, maxStorageBufferBindingSize);
  const guard = guardFor(gpu, info.description, hangMs);
  const queue = new Queue(gpu, guard, maxBufferBytes);
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  return {
    ...info,
    hasSubgroups,
    maxBufferBytes,
    maxWorkgroups: gpu.limits.maxComputeWorkgroupsPerDimension,
    maxWorkgroupsInRow: gpu.limits.maxComputeWorkgroupsPerDimension,
    allocate: (size) => guard(() => gpu.createBuffer({ size, usage })),
    free: (buffer: GPUBuffer) => buffer.destroy(),
    write: (buffer: GPUBuffer, offsetBytes, data) =>
      guard(() => {
        gpu.queue.writeBuffer(buffer, offsetBytes, data);
        return gpu.queue.onSubmittedWorkDone();
      }),
    read: queue.read.bind(queue),
    compile: (wgsl, entryPoints) => guard(() => compile(gpu, wgsl, entryPoints)),
    run: queue.run.bind(queue),
    idle: () => guard(() => gpu.queue.onSubmittedWorkDone()),
    close: () => gpu.destroy(),
  };
}
