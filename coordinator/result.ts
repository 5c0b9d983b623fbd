// What a run gives.
import type { Breakdown } from '../src/base/timing/breakdown.js';
import type { PeerTraffic } from '../src/base/timing/peer-traffic.js';
import type { GpuApi } from '../src/devices/device-info.js';
import type { Precision } from '../src/kernel/precision.js';

export type Ending = 'steps' | 'stop' | 'halted' | 'interrupted';

/** The times that stepping was held up for one purpose. */
export interface Pauses {
  readonly count: number;
  readonly seconds: number;
}

export interface SteppingTime {
  /** Where this process began: 0, or the step of a checkpoint. */
  readonly firstStep: number;
  readonly seconds: number;
  readonly rounds: number;
  readonly bytesUp: number;
  readonly bytesDown: number;
  /** Of all agents together. */
  readonly peerTraffic: PeerTraffic;
  readonly agents: readonly Breakdown[];
  /** Of those agents. */
  readonly names: readonly string[];
  readonly checkpoints: Pauses;
  readonly moves: Pauses;
  readonly frames: Pauses;
}

export interface RunResult {
  readonly steps: number;
  readonly ended: Ending;
  readonly backend: string;
  readonly precision: Precision;
  /** One for each agent that was there at the end. */
  readonly devices: readonly string[];
  /** The names of the others. */
  readonly lost: readonly string[];
  /** Devices that round differently had a part in it. */
  readonly isMixed: boolean;
  /** Only where the bits depend on it. */
  readonly gpuApi?: GpuApi;
  /** Of a run that another release began. */
  readonly firstRelease?: string;
  /** In the skin and in all replicas together. Of active membranes, the rules. */
  readonly programCount: number;
  readonly time: SteppingTime;
  readonly digest?: string;
}
