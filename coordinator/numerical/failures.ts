// How a swarm's run can fail by its own doing, in words. A run alone and one in a batch say the same.
import { StepError } from '../../src/base/errors.js';
import { formatCount } from '../../src/base/words.js';
import type { Precision } from '../../src/kernel/precision.js';
import { MOST_BLOCKED_STEPS } from '../../src/numerical/batch/runner.js';

/** A position is not finite. The agents are sound, but have gone on past that step. */
export class AstrayError extends StepError {
  constructor(population: string, id: number, precision: Precision, step: number) {
    const which =
      precision === 'f32' && id >= 2 ** 24 ? `a replica of ${population} near ${id}` : `${population} ${id}`;
    super(
      `the position of ${which} is not finite ${step === 0 ? 'at the start' : `after step ${step}`}`,
      step,
      '--stop-on-nan says where the value came from.',
    );
  }
}

export function blockedStopAt(step: number): string {
  const [first, last] = [step - MOST_BLOCKED_STEPS + 1, step].map(formatCount);
  return `the stop condition has read NaN from step ${first} to step ${last}, and a comparison with NaN is false`;
}

export const endlessAt = (step: number): StepError =>
  new StepError(
    `${blockedStopAt(step)}, so the run would never end`,
    step,
    'To go on all the same, pass --steps N.',
  );
