// Finds WebGPU adapters, through Dawn.
import { messageOf } from '../../model/errors.js';
import { withDriverLog } from './driver-log.js';

/** Dawn crashes when an instance is collected, so each one is kept for the life of the process. */
const instances = new Map<string, GPU>();

async function instance(...options: string[]): Promise<GPU> {
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  const gpu = instances.get(options.join()) ?? create(options);
  instances.set(options.join(), gpu);
  return gpu;
}

export interface AdapterSearch {
  readonly adapter?: GPUAdapter;
  /** Why Dawn itself did not start, if it did not. */
  readonly loadError?: string;
  /** What Dawn and the drivers said meanwhile. */
  readonly log: string;
}

export async function findAdapter(): Promise<AdapterSearch> {
  const { result, log } = await withDriverLog(async () => {
    try {
      return {
        adapter:
          (await (await instance()).requestAdapter({ powerPreference: 'high-performance' })) ?? undefined,
      };
    } catch (error) {
      return { loadError: messageOf(error).split('\n')[0] };
    }
  });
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

export function describeAdapter({ info }: GPUAdapter): string {
  // WebGPU gives the card's name in lower case, with dashes for spaces.
  return info.isFallbackAdapter ? `${info.description}, a software driver` : info.device || info.description;
}
