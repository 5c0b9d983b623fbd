// What a device tells of itself.

export const NO_ADAPTER = 'no GPU adapter was found';

/** Of the devices that round every operation as IEEE 754 says. Checkpoints hold this word. */
export const EXACT_ROUNDING = 'cpu';

export interface DeviceInfo {
  /** Devices give the same bits where this is the same. */
  readonly rounding: string;
  /** It is a GPU's driver that runs on the CPU. */
  readonly isSoftware: boolean;
  /** It can time its own kernels. */
  readonly hasTimestamps: boolean;
}

export interface DeviceSearch {
  readonly device?: DeviceInfo;
  readonly whyNone?: string;
}
