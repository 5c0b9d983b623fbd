// The command that would repeat a run.
import type { RunResult } from '../../coordinator/result.js';
import { isActive, type Job } from '../formats/numerical/load.js';
import type { Precision } from '../kernel/precision.js';

/** The flags that changed the model, as they would be typed again. */
export function modelArguments(job: Job, precision: Precision): string[] {
  const { replicas = [], randomize, fold, set = [], choice } = job.overrides;
  return [
    ...replicas.flatMap((text) => ['--replicas', text]),
    ...(randomize ? ['--randomize'] : []),
    ...(fold === false ? ['--no-fold'] : []),
    ...set.flatMap((text) => ['--set', text]),
    ...(choice ? ['--choice', choice] : []),
    ...(isActive(job) && job.choice !== 'random' ? [] : ['--seed', String(job.seed)]),
    ...(isActive(job) ? [] : ['--precision', precision]),
  ];
}

export function repeatArguments(
  job: Job,
  { steps, ended, backend, precision, isMixed }: RunResult,
): string[] {
  // --steps would turn a model's stop variable off, and a run that it ended needs no length.
  const isSelfEnded = isActive(job) ? ended === 'halted' : ended === 'stop' && job.swarm.plain;
  return [
    'run',
    job.sources[0][0].name,
    ...modelArguments(job, precision),
    ...(isSelfEnded ? [] : ['--steps', String(steps)]),
    ...(backend !== 'mixed' ? ['--backend', backend] : isMixed ? ['--allow-mixed'] : []),
  ];
}
