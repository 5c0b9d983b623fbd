// The command that would repeat a run.
import type { RunResult } from '../../coordinator/result.js';
import { fileOf, type Job } from '../formats/job.js';
import { flagsOfOverrides } from '../formats/overrides.js';
import type { Precision } from '../kernel/precision.js';

/** The flags that changed the model, as they would be typed again. */
export function modelArguments(job: Job, precision: Precision): string[] {
  const { replicas = [], randomize, fold, set = [], choice } = flagsOfOverrides(job.overrides);
  return [
    ...replicas.flatMap((text) => ['--replicas', text]),
    ...(randomize ? ['--randomize'] : []),
    ...(fold === false ? ['--no-fold'] : []),
    ...set.flatMap((text) => ['--set', text]),
    ...(choice ? ['--choice', choice] : []),
    ...(job.seed === undefined ? [] : ['--seed', String(job.seed)]),
    ...(job.isExact ? [] : ['--precision', precision]),
  ];
}

export function repeatArguments(
  job: Job,
  { steps, ended, backend, gpuApi, precision, isMixed }: RunResult,
): string[] {
  // --steps would turn a model's stop variable off, and a run that it ended needs no length.
  const isSelfEnded = job.endsByItself && (ended === 'halted' || ended === 'stop');
  return [
    'run',
    fileOf(job),
    ...modelArguments(job, precision),
    ...(isSelfEnded ? [] : ['--steps', String(steps)]),
    ...(backend !== 'mixed' ? ['--backend', backend] : isMixed ? ['--allow-mixed'] : []),
    ...(gpuApi ? ['--gpu-api', gpuApi] : []),
  ];
}
