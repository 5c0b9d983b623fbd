// The calls of NVIDIA's driver that Vesicle makes. They need no toolkit.
import { createRequire } from 'node:module';
import type * as Koffi from 'koffi';

/** It is loaded late, so that a host on which it fails can still use WebGPU. */
export const koffi = (): typeof Koffi => createRequire(import.meta.url)('koffi') as typeof Koffi;

/** Handles and addresses are `uint64`. What a call gives comes back through its first argument. */
const DECLARATIONS = {
  cuInit: 'uint',
  cuDriverGetVersion: 'void *',
  cuDeviceGetCount: 'void *',
  cuDeviceGet: 'void *, int',
  cuDeviceGetName: 'void *, int, int',
  cuDeviceGetPCIBusId: 'void *, int, int',
  cuDeviceGetAttribute: 'void *, int, int',
  cuDeviceTotalMem_v2: 'void *, int',
  cuDevicePrimaryCtxRetain: 'void *, int',
  cuDevicePrimaryCtxRelease: 'int',
  cuCtxSetCurrent: 'uint64',
  cuModuleLoadDataEx: 'void *, str, uint, void *, void *',
  cuModuleGetFunction: 'void *, uint64, str',
  cuModuleUnload: 'uint64',
  cuMemAlloc_v2: 'void *, size_t',
  cuMemFree_v2: 'uint64',
  cuMemAllocHost_v2: 'void *, size_t',
  cuMemFreeHost: 'uint64',
  cuMemsetD8Async: 'uint64, uint8, size_t, uint64',
  cuMemcpyHtoD_v2: 'uint64, void *, size_t',
  cuMemcpyDtoH_v2: 'void *, uint64, size_t',
  cuMemcpyHtoDAsync_v2: 'uint64, uint64, size_t, uint64',
  cuMemcpyDtoHAsync_v2: 'uint64, uint64, size_t, uint64',
  cuLaunchKernel: 'uint64, uint, uint, uint, uint, uint, uint, uint, uint64, void *, void *',
  cuStreamQuery: 'uint64',
  cuEventCreate: 'void *, uint',
  cuEventRecord: 'uint64, uint64',
  cuEventElapsedTime: 'void *, uint64, uint64',
  cuEventDestroy_v2: 'uint64',
};

export const STATUS = { outOfMemory: 2, noDevice: 100, notReady: 600 };

export class DriverError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Each throws unless it succeeds, and gives whether the card has finished. Only `cuStreamQuery` says no. */
export type Driver = Record<keyof typeof DECLARATIONS, (...operands: unknown[]) => boolean>;

export const LIBRARY = process.platform === 'win32' ? 'nvcuda.dll' : 'libcuda.so.1';

export function loadDriver(): Driver {
  const library = koffi().load(LIBRARY);
  const describe = library.func('int cuGetErrorString(int, _Out_ const char **)');
  const calls = Object.entries(DECLARATIONS).map(([name, parameters]) => {
    const call = library.func(`int ${name}(${parameters})`) as (...operands: unknown[]) => number;
    const checked = (...operands: unknown[]): boolean => {
      const status = call(...operands);
      if (status === 0 || status === STATUS.notReady) return status === 0;
      const text: (string | null)[] = [null];
      describe(status, text);
      throw new DriverError(status, `${text[0] ?? 'an unknown error'} (CUDA error ${status})`);
    };
    return [name, checked];
  });
  return Object.fromEntries(calls) as Driver;
}

/** For a call that gives a handle, an address or a whole number. */
export function given(call: Driver[keyof Driver], ...operands: unknown[]): bigint {
  const result = new BigUint64Array(1);
  call(result, ...operands);
  return result[0];
}
