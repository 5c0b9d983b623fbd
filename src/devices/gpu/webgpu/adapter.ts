// Finds WebGPU adapters, through Dawn.
import { messageOf, NoDeviceError } from '../../../base/errors.js';
import { NO_ADAPTER, type DeviceInfo } from '../../device-info.js';
import { singleOut } from './cards.js';
import { withDriverLog } from './driver-log.js';

/** Dawn crashes when an instance is collected, so each one is kept for the life of the process. */
const instances = new Map<string, GPU>();

export const TIMESTAMPS: GPUFeatureName = 'timestamp-query';

/** Dawn otherwise rounds timestamps to 65 µs, which only a browser needs. */
const PRECISE_TIMESTAMPS = 'disable-dawn-features=timestamp_quantization';

async function instance(...options: string[]): Promise<GPU> {
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  const gpu = instances.get(options.join()) ?? create([...options, PRECISE_TIMESTAMPS]);
  instances.set(options.join(), gpu);
  return gpu;
}

export interface AdapterSearch {
  readonly adapter?: GPUAdapter;
  /** The message to give if there is no adapter. */
  readonly whyNone: string;
  /** Why Dawn itself did not start, if it did not. */
  readonly loadError?: string;
  /** What Dawn and the drivers said meanwhile. */
  readonly log: string;
}

export interface AdapterChoice {
  /** A part of an adapter's name, or a card's PCI address. */
  readonly adapter?: string;
  readonly hidesNvidia: boolean;
}

async function search({ adapter: chosen, hidesNvidia }: AdapterChoice): Promise<Omit<AdapterSearch, 'log'>> {
  try {
    const options = chosen ? [`adapter=${await singleOut(chosen)}`] : [];
    const adapter = await (
      await instance(...options)
    ).requestAdapter({ powerPreference: 'high-performance' });
    if (hidesNvidia && adapter?.info.vendor === 'nvidia')
      return {
        whyNone:
          'CUDA_VISIBLE_DEVICES is set, and the NVIDIA card that WebGPU found is not known to be in it',
      };
    return { adapter: adapter ?? undefined, whyNone: NO_ADAPTER };
  } catch (error) {
    if (error instanceof NoDeviceError) return { whyNone: error.message };
    const whyNone = chosen ? `no GPU adapter has "${chosen}" in its name` : NO_ADAPTER;
    return { whyNone, loadError: messageOf(error).split('\n')[0] };
  }
}

export async function findAdapter(choice: AdapterChoice): Promise<AdapterSearch> {
  const { result, log } = await withDriverLog(() => search(choice));
  return { ...result, log };
}

/** WebGPU cannot list adapters, but Dawn lists them when it is asked for one that does not exist. */
export async function listAdapters(): Promise<{ name: string; api: string }[]> {
  const { result } = await withDriverLog(() =>
    instance('adapter=no adapter has this name')
      .then((gpu) => gpu.requestAdapter())
      .then(() => '', messageOf),
  );
  return [...result.matchAll(/backend: '(.*?)', name: '(.*)'/g)].map(([, api, name]) => ({ name, api }));
}

function describeAdapter({ info }: GPUAdapter): string {
  // WebGPU gives the card's name in lower case, with dashes for spaces.
  return info.isFallbackAdapter ? `${info.description}, a software driver` : info.device || info.description;
}

/** Dawn's description of an adapter is that of its driver. */
const kindOfAdapter = ({ info }: GPUAdapter): string => `${info.device}, ${info.description}`;

export const infoOf = (adapter: GPUAdapter): DeviceInfo => ({
  description: describeAdapter(adapter),
  gpuApi: 'webgpu',
  precisions: ['f32'],
  rounding: kindOfAdapter(adapter),
  isSoftware: adapter.info.isFallbackAdapter,
  hasTimestamps: adapter.features.has(TIMESTAMPS),
});
