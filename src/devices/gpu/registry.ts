// The kinds of device that can stand behind the `gpu` backend.
import type { DeviceSearch } from '../backends.js';
import { findAdapter, kindOfAdapter, TIMESTAMPS } from './webgpu/adapter.js';

export async function findGpu(): Promise<DeviceSearch> {
  const { adapter, whyNone } = await findAdapter();
  if (!adapter) return { whyNone };
  return {
    device: {
      rounding: kindOfAdapter(adapter),
      isSoftware: adapter.info.isFallbackAdapter,
      hasTimestamps: adapter.features.has(TIMESTAMPS),
    },
  };
}
