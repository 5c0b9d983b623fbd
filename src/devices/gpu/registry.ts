// The APIs that can drive the `gpu` backend. Everything else reaches a GPU through this file.
import { NoDeviceError } from '../../base/errors.js';
import type { DeviceSearch, GpuApi } from '../device-info.js';
import { chosenGpu } from './choice.js';
import { cardAmong, findCard, findCuda, infoOfCard } from './cuda/cards.js';
import { diagnoseCuda } from './cuda/diagnosis.js';
import type { Device, DeviceOptions } from './device.js';
import { findAdapter, infoOf } from './webgpu/adapter.js';
import { adaptersAmong, listCards } from './webgpu/cards.js';
import { openWebGpu } from './webgpu/device.js';
import { diagnoseWebGpu } from './webgpu/diagnosis.js';

/** Vulkan ignores CUDA_VISIBLE_DEVICES, and would hand a job the cards of other jobs. */
async function webGpuChoice(): Promise<{ adapter?: string; hidesNvidia: boolean }> {
  const [choice, allowed] = [chosenGpu(), process.env.CUDA_VISIBLE_DEVICES];
  if (allowed === undefined) return { ...choice, hidesNvidia: false };
  const { visible } = await findCuda();
  // Without the driver, only the first card of a host with no other can be known to be meant.
  if (!visible)
    return { ...choice, hidesNvidia: allowed !== '0' || adaptersAmong(await listCards()).length > 0 };
  const card = cardAmong(visible, choice);
  return { adapter: card?.address ?? choice.adapter, hidesNvidia: !card };
}

/** Without an API, it is CUDA where that has a card, and otherwise WebGPU. */
export async function findGpu(gpuApi?: GpuApi): Promise<DeviceSearch> {
  const cuda = gpuApi === 'webgpu' ? undefined : await findCard(chosenGpu());
  if (cuda?.card) return { device: infoOfCard(cuda.card) };
  if (gpuApi === 'cuda') return { whyNone: cuda?.whyNone };
  const wanted = await webGpuChoice();
  const { adapter, whyNone } = await findAdapter(wanted);
  // Where NVIDIA's driver is installed, its reason is the one that the user can act on.
  const whyNoCuda = cuda && (await findCuda()).driver && cuda.whyNone;
  if (adapter) return { device: { ...infoOf(adapter), card: wanted.adapter }, whyNone: whyNoCuda };
  return { whyNone: whyNoCuda ?? whyNone };
}

export async function openGpu(options: DeviceOptions = {}): Promise<Device> {
  const { card, whyNone } =
    options.gpuApi === 'webgpu' ? { card: undefined, whyNone: '' } : await findCard(chosenGpu());
  // The translator is loaded only once there is a card for it.
  if (card) return (await import('./cuda/device.js')).openCuda(card, options);
  if (options.gpuApi === 'cuda') throw new NoDeviceError(whyNone);
  return openWebGpu(await findAdapter(await webGpuChoice()), options);
}

/** Names for `chooseGpu`, one for each card. It is empty unless the host has several. */
export async function listGpus(gpuApi?: GpuApi): Promise<string[]> {
  const { cards, visible } = await findCuda();
  const isLimited = process.env.CUDA_VISIBLE_DEVICES !== undefined;
  const known = cards.length > 0 && gpuApi !== 'webgpu' ? cards : isLimited ? visible : undefined;
  if (!known) return adaptersAmong(await listCards());
  return known.length > 1 ? known.map(({ address }) => address) : [];
}

export async function diagnoseGpu(): Promise<string[]> {
  const lines = [
    ...(await diagnoseCuda()),
    ...(await diagnoseWebGpu(await findAdapter(await webGpuChoice()))),
  ];
  const { device } = await findGpu();
  if (!device) return [...lines, 'There is no GPU, so runs use the CPU.'];
  return [
    ...lines,
    `--backend gpu uses ${device.description}, in ${device.precisions.join(' or ')}.`,
    ...(device.isSoftware ? ['It is good for tests, not for speed: --backend auto never picks it.'] : []),
  ];
}
