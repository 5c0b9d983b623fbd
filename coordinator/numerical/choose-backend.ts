// `--backend auto`. It is resolved once for all agents, and never at the cost of precision.
import type { Precision } from '../../src/kernel/precision.js';
import type { BackendChoice } from '../placement.js';
import type { Estimates } from './estimates.js';

/** A run is large when another backend would save it this much. */
export const HINT_SECONDS = 5;

export async function chooseBackend(
  seconds: Estimates,
  precision: Precision,
  hasGpus: () => Promise<boolean>,
): Promise<BackendChoice> {
  if (seconds.reference < Math.min(seconds.cpu, seconds.gpu))
    return { backend: 'reference', why: 'the run is too short to repay compiling' };
  if (precision === 'f64') {
    const isIdle = seconds.cpu - seconds.gpu > HINT_SECONDS && (await hasGpus());
    const hint = isIdle
      ? 'the GPU is idle; if f32 is precise enough, --precision f32 would use it'
      : undefined;
    return { backend: 'cpu', why: 'the run is in f64', hint };
  }
  if (seconds.cpu <= seconds.gpu) return { backend: 'cpu', why: 'the run is too small to gain from a GPU' };
  return (await hasGpus())
    ? { backend: 'gpu', why: 'the run is large, and in f32' }
    : { backend: 'cpu', why: 'there is no hardware GPU' };
}
