// Turns WebGPU's failures into exceptions. They arrive late and silently, and a failed buffer reads as zeros.
import { CapacityError, messageOf, RunError } from '../../../base/errors.js';

const SCOPES: readonly GPUErrorFilter[] = ['validation', 'internal', 'out-of-memory'];

const firstLine = (message: string): string => message.trim().split('\n')[0];

/** Watches the calls that `work` makes before it first waits, and then waits for it. */
export type Guard = <T>(work: () => T | Promise<T>) => Promise<T>;

export function guardFor(gpu: GPUDevice, description: string, hangMs: number): Guard {
  let lostBecause: string | undefined;
  void gpu.lost.then(({ message }) => (lostBecause = message));

  return async <T>(work: () => T | Promise<T>): Promise<T> => {
    for (const scope of SCOPES) gpu.pushErrorScope(scope);
    const working = new Promise<T>((resolve) => resolve(work()));
    const scopes = Promise.all(SCOPES.map(() => gpu.popErrorScope()));

    let timer: NodeJS.Timeout | undefined;
    const [outcome, errors] = await new Promise<
      [PromiseSettledResult<T>, PromiseSettledResult<(GPUError | null)[]>]
    >((resolve, reject) => {
      timer = setTimeout(() => reject(new RunError(`the GPU gave no answer in ${hangMs / 1000} s`)), hangMs);
      void Promise.allSettled([working, scopes]).then(resolve);
    }).finally(() => clearTimeout(timer));

    const error =
      errors.status === 'fulfilled'
        ? errors.value.find((each) => each !== null)
        : new Error(messageOf(errors.reason));
    if (error instanceof GPUOutOfMemoryError) throw new CapacityError(`${description} is out of memory`);
    if (lostBecause !== undefined) throw new RunError(`the GPU was lost: ${firstLine(lostBecause)}`);
    if (error) throw new RunError(`the GPU reported an error: ${firstLine(error.message)}`);
    if (outcome.status === 'rejected')
      throw new RunError(`the GPU failed: ${firstLine(messageOf(outcome.reason))}`);
    return outcome.value;
  };
}
