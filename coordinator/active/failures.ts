// The ways in which a system with active membranes outgrows its run.
import type { ActiveSystem } from '../../src/active/model/system.js';
import { CapacityError, OverflowError, RunError } from '../../src/base/errors.js';
import { counted, formatCount } from '../../src/base/words.js';

export const tooManyMembranes = (step: number, membranes: number, most: number): RunError =>
  new RunError(
    `step ${formatCount(step)} has ${counted(membranes, 'membrane')}, and --max-membranes allows ${formatCount(most)}`,
    'To let it grow further, pass a larger one.',
  );

/** `when` is as in "at step 7". */
export function explained(
  error: unknown,
  { objects }: ActiveSystem,
  when: string,
  membranes: number,
): unknown {
  if (error instanceof OverflowError) {
    const most = Number.MAX_SAFE_INTEGER;
    return new RunError(
      `${when}, the count of ${objects.at(error.index)} is past the limit of ${formatCount(error.limit)}`,
      error.limit < most ? `With --backend reference, the limit is ${formatCount(most)}.` : undefined,
    );
  }
  if (!(error instanceof CapacityError)) return error;
  return new RunError(
    `the system had ${counted(membranes, 'membrane')}, and outgrew its memory: ${error.message}`,
    'Unless it grows without end, give it more memory or more nodes.',
  );
}
