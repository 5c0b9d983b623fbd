// How a run is to go. src/run/settings.ts resolves these once, from the caller, the files and the checkpoint.
import type { Clock } from '../src/base/timing/clock.js';
import type { BackendName } from '../src/devices/backends.js';
import type { GpuApi } from '../src/devices/device-info.js';
import type { Balance, Cluster } from '../src/formats/cluster/cluster.js';
import type { Precision } from '../src/kernel/precision.js';
import type { CodecName } from '../src/wire/codecs.js';
import type { AgentGroup } from '../src/wire/communicator.js';

export interface Settings {
  /** Any but `auto` overrides what a cluster file asks of the agents. So do `gpuApi` and `threads`. */
  readonly backend: BackendName | 'auto';
  readonly gpuApi?: GpuApi;
  readonly threads?: number;
  readonly precision: Precision;
  /** A number of local processes, or agents that are started already. */
  readonly agents?: number | AgentGroup;
  /** With neither this nor `agents`, the run stays in this process. */
  readonly cluster?: Cluster;
  readonly insecure?: boolean;
  readonly allowMixed?: boolean;
  readonly balance?: Balance;
  readonly codec: CodecName;
  readonly mostStepsPerRound?: number;
  readonly digest?: boolean;
  readonly clock: Clock;
  /** Ends the run after its round. */
  readonly signal?: AbortSignal;
  /** Tells the user what was decided for them, or went wrong without ending the run. */
  readonly notify: (message: string) => void;
}
