// All that an agent knows of a family of P systems: a host, which holds its part of a system and answers for it.
import type { PhaseTimer } from '../src/base/timing/phases.js';
import type { Handler } from '../src/wire/calls.js';
import type { Peers } from '../src/wire/peers.js';

export interface Host {
  /** The hardware, in words. */
  readonly device: string;
  /** Of a host that takes whole runs: how many keep it busy. */
  readonly width?: number;
  readonly handlers: readonly Handler[];
  /** Its memory that the garbage collector does not weigh. */
  readonly sharedBytes: number;
  close(): void;
}

/** Checks the request to load a system, and gives the function that does so. */
export type OpenHost = (message: unknown) => (timer: PhaseTimer, peers: Peers) => Promise<Host>;

/** Below this, it does no harm to leave closed memory to the garbage collector. */
const LARGE_BYTES = 2 ** 26;

/** The collector would keep a closed partition's shared memory beside the next one's. */
export async function collectGarbage(sharedBytes: number): Promise<void> {
  if (sharedBytes <= LARGE_BYTES) return;
  const [{ setFlagsFromString }, { runInNewContext }] = await Promise.all([
    import('node:v8'),
    import('node:vm'),
  ]);
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
}
