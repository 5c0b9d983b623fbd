// Threads claim the runs of a chunk one at a time, through a counter that they share.
import type { Ended } from '../../../src/numerical/batch/messages.js';
import type { BatchSetup, WholeSwarm } from './whole-swarm.js';

/** Its arrays lie in shared memory. */
export interface SharedChunk {
  readonly settings: Float64Array;
  readonly keys: Float64Array;
  readonly seedCount: number;
  readonly runs: Uint32Array;
  /** How many were claimed. */
  readonly claimed: Int32Array;
}

export async function runClaimed(
  swarm: WholeSwarm,
  { valueCount, keyCount, skin }: BatchSetup['plan'],
  { settings, keys, seedCount, runs, claimed }: SharedChunk,
  onEnded: (ended: Ended) => void,
): Promise<void> {
  const own = new Float64Array(valueCount + keyCount);
  for (let rank; (rank = Atomics.add(claimed, 0, 1)) < runs.length;) {
    const [setting, seed] = [Math.floor(runs[rank] / seedCount), runs[rank] % seedCount];
    own.set(settings.subarray(setting * valueCount, (setting + 1) * valueCount));
    own.set(keys.subarray(seed * keyCount, (seed + 1) * keyCount), valueCount);
    const outcome = await swarm.run(own);
    if (!outcome) return;
    onEnded({
      runs: Uint32Array.of(runs[rank]),
      steps: Uint32Array.of(outcome.steps),
      endings: Uint32Array.of(outcome.ending),
      values: Float64Array.from(skin.record.outputs, (_, output) => outcome.values[output]),
    });
  }
}
