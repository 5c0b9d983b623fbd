// The driver's calls that can take seconds. They run in a thread, so that heartbeats and Ctrl-C go on meanwhile.
import { DriverError, given, koffi, STATUS, type Driver } from './driver.js';

export interface Card {
  readonly handle: number;
  readonly name: string;
  /** On the PCI bus, as in 0000:3b:00.0. */
  readonly address: string;
  readonly bytes: number;
  /** The major number of its compute capability. */
  readonly generation: number;
  /** How many times faster it is in f32 than in f64. */
  readonly doubleSlowdown: number;
}

const ATTRIBUTES = { generation: 75, doubleSlowdown: 87 };
const OPTIONS = { errorLog: 5, errorLogBytes: 6 };
const TEXT_BYTES = 1024;

const textIn = (bytes: Buffer): string => bytes.toString('utf8').split('\0')[0];

function cardOf(driver: Driver, ordinal: number): Card {
  const handle = Number(given(driver.cuDeviceGet, ordinal));
  const [name, address] = [driver.cuDeviceGetName, driver.cuDeviceGetPCIBusId].map((call) => {
    const bytes = Buffer.alloc(TEXT_BYTES);
    call(bytes, TEXT_BYTES, handle);
    return textIn(bytes);
  });
  const attribute = (key: number): number => Number(given(driver.cuDeviceGetAttribute, key, handle));
  return {
    handle,
    name,
    address: address.toLowerCase(),
    bytes: Number(given(driver.cuDeviceTotalMem_v2, handle)),
    generation: attribute(ATTRIBUTES.generation),
    doubleSlowdown: attribute(ATTRIBUTES.doubleSlowdown),
  };
}

export const SLOW_CALLS = {
  /** The driver leaves out those that CUDA_VISIBLE_DEVICES hides. */
  cards(driver: Driver): Card[] {
    try {
      driver.cuInit(0);
    } catch (error) {
      if (error instanceof DriverError && error.status === STATUS.noDevice) return [];
      throw error;
    }
    return Array.from({ length: Number(given(driver.cuDeviceGetCount)) }, (_, rank) => cardOf(driver, rank));
  },

  retainContext: (driver: Driver, { handle }: Card): bigint => given(driver.cuDevicePrimaryCtxRetain, handle),

  compile(
    driver: Driver,
    { context, ptx, name }: { context: bigint; ptx: string; name: string },
  ): { module: bigint; kernel: bigint } {
    driver.cuCtxSetCurrent(context);
    const log = Buffer.alloc(TEXT_BYTES);
    const [keys, values] = [
      Uint32Array.of(OPTIONS.errorLog, OPTIONS.errorLogBytes),
      BigUint64Array.of(koffi().address(log), BigInt(TEXT_BYTES)),
    ];
    try {
      const module = given(driver.cuModuleLoadDataEx, ptx, keys.length, keys, values);
      return { module, kernel: given(driver.cuModuleGetFunction, module, name) };
    } catch (error) {
      if (error instanceof DriverError && textIn(log)) error.message += `: ${textIn(log).split('\n')[0]}`;
      throw error;
    }
  },
};

export type SlowCalls = typeof SLOW_CALLS;

export type Answer<Result> =
  { readonly result: Result } | { readonly status: number; readonly message: string };
