// What the engines need of a GPU, whichever API drives it. Every failure is an exception.
import type { PhaseTimer } from '../../base/timing/phases.js';
import type { DeviceInfo, GpuApi } from '../device-info.js';

export interface DeviceOptions {
  /** The default is CUDA where that has a card, and otherwise WebGPU. */
  readonly gpuApi?: GpuApi;
  /** How long a GPU may give no answer. */
  readonly hangMs?: number;
  /** A GPU times its kernels itself, where it can. That costs some microseconds a batch. */
  readonly timesKernels?: boolean;
}

/** Only the device that allocated it can use it. */
export interface DeviceBuffer {
  /** In bytes. */
  readonly size: number;
}

/** A compiled entry point. Only the device that compiled it can run it. */
export interface DeviceKernel {
  readonly entryPoint: string;
}

export interface Dispatch {
  readonly kernel: DeviceKernel;
  /** By the names that the shader declares, apart from `launch` and `results`. Without `given`, that is the batch's. */
  readonly buffers: Readonly<Record<string, DeviceBuffer>>;
  /** The shader's uniform `launch`, in at most 64 words. Those that are left out are 0. */
  readonly launch: readonly number[];
  readonly workgroups: number;
  /** A second dimension of workgroups. The default is 1. */
  readonly rows?: number;
}

/** Dispatches that run in order, and share the buffers `given` and `results`. */
export interface Batch {
  readonly dispatches: readonly Dispatch[];
  readonly given?: ArrayBufferView;
  /** How much of `results` comes back. */
  readonly resultBytes: number;
  /** The size of `results`, where the kernels may write more than comes back. */
  readonly capacityBytes?: number;
  /** How much of `results` begins as 0. The rest may hold anything. */
  readonly zeroedBytes?: number;
  /** The next batch will likely differ only in `given` and `launch`, so the device may prepare it ahead. */
  readonly repeats?: boolean;
  /** The caller has other work to do meanwhile, so `run` must not wait in place. */
  readonly isAhead?: boolean;
}

/** `run` and `read` tell the timer what was compute and what transfer. Their answers last until the next of them. */
export interface Device extends DeviceInfo {
  /** Its shaders may call `subgroupAny`. */
  readonly hasSubgroups: boolean;
  readonly maxBufferBytes: number;
  /** In either dimension of a dispatch, and in one that has a single row. */
  readonly maxWorkgroups: number;
  readonly maxWorkgroupsInRow: number;
  /** Throws a CapacityError if the device is full. */
  allocate(bytes: number): Promise<DeviceBuffer>;
  /** Its memory may not be available again before `idle`. */
  free(buffer: DeviceBuffer): void;
  /** Waits until the data has arrived, so that no more than one piece is on its way. */
  write(buffer: DeviceBuffer, offsetBytes: number, data: ArrayBufferView<ArrayBuffer>): Promise<void>;
  /** `results` are those of the last batch, which must have had `zeroedBytes`. */
  read(
    source: DeviceBuffer | 'results',
    offsetBytes: number,
    bytes: number,
    timer: PhaseTimer,
  ): Promise<ArrayBuffer>;
  /** Gives a kernel for each entry point, in their order. */
  compile(wgsl: string, entryPoints: readonly string[]): Promise<DeviceKernel[]>;
  /** Runs a batch and reads its results back, in one trip to the device. The answer may be longer than they are. */
  run(batch: Batch, timer: PhaseTimer): Promise<ArrayBuffer>;
  /** Waits until the device has done all that it was given. */
  idle(): Promise<void>;
  close(): void;
}
