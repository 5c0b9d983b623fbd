// The APIs that can drive the `gpu` backend. Everything else reaches a GPU through this file.
import type { DeviceSearch } from '../device-info.js';
import type { Device, DeviceOptions } from './device.js';
import { describeAdapter, findAdapter, infoOf } from './webgpu/adapter.js';
import { adaptersAmong, listCards } from './webgpu/cards.js';
import { openWebGpu } from './webgpu/device.js';

export { chooseAdapter as chooseGpu } from './webgpu/adapter.js';
export { diagnose as diagnoseGpu } from './webgpu/diagnosis.js';

export async function findGpu(): Promise<DeviceSearch> {
  const { adapter, whyNone } = await findAdapter();
  return adapter ? { device: infoOf(adapter) } : { whyNone };
}

export async function describeGpu(): Promise<string | undefined> {
  const { adapter } = await findAdapter();
  return adapter && describeAdapter(adapter);
}

/** Names for `chooseGpu`, one for each card. It is empty unless the host has several. */
export const listGpus = async (): Promise<string[]> => adaptersAmong(await listCards());

export const openGpu = (options: DeviceOptions = {}): Promise<Device> => openWebGpu(options);
