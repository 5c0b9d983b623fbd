// `--backend auto`. It is resolved once for all agents, and never at the cost of precision.
import type { Precision } from '../../src/kernel/precision.js';
import { BEST_GPU, type BackendChoice, type FindGpus, type GpuKind } from '../auto.js';
import type { Estimates } from './estimates.js';

/** A run is large when another backend would save it this much. */
export const HINT_SECONDS = 5;

const ANY_GPU: GpuKind = { isExact: false, doubleSlowdown: 1 };

export async function chooseBackend(
  seconds: Estimates,
  precision: Precision,
  findGpus: FindGpus,
): Promise<BackendChoice> {
  // Where a formula is cheaper without the CPU's bits, WebGPU is the faster.
  const atBest = Math.min(seconds.gpu(BEST_GPU), precision === 'f32' ? seconds.gpu(ANY_GPU) : Infinity);
  if (seconds.reference < Math.min(seconds.cpu, atBest))
    return { backend: 'reference', why: 'the run is too short to repay compiling' };
  const tooSmall = { backend: 'cpu', why: 'the run is too small to gain from a GPU' } as const;
  if (seconds.cpu <= atBest) return tooSmall;

  const gpu = await findGpus();
  if (!gpu) return { backend: 'cpu', why: 'there is no hardware GPU' };
  const canRun = gpu.isExact || precision === 'f32';
  if (canRun && seconds.gpu(gpu) < seconds.cpu) return { backend: 'gpu', why: 'the run is large' };
  if (precision === 'f32' || (canRun && gpu.doubleSlowdown <= BEST_GPU.doubleSlowdown)) return tooSmall;
  const isIdle = seconds.cpu - seconds.gpu(ANY_GPU) > HINT_SECONDS;
  return {
    backend: 'cpu',
    why: `the run is in f64, ${canRun ? 'at which this GPU is slow' : 'which WebGPU lacks'}`,
    hint: isIdle ? 'the GPU is idle; if f32 is precise enough, --precision f32 would use it' : undefined,
  };
}
