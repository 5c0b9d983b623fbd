// Node.js ends the process with a dump when its heap is full, so work that would fill it is refused first.
import { getHeapStatistics } from 'node:v8';
import { InputError, type Place } from '../errors.js';
import { processBytes } from './host.js';

/** Gives nothing if there is room. `what` is as in "read m.xml". */
export function heapShortage(what: string, bytes: number, place?: Place): InputError | undefined {
  const [neededMiB, limitMiB, hostMiB] = [bytes, getHeapStatistics().heap_size_limit, processBytes()].map(
    (each) => Math.ceil(each / 2 ** 20),
  );
  const need = `cannot ${what}: it takes some ${neededMiB} MiB of memory`;
  // Node.js sizes its heap without regard to a batch job's limit.
  if (neededMiB > hostMiB)
    return new InputError(`${need}, and the host allows this process ${hostMiB}`, place);
  if (neededMiB <= limitMiB) return undefined;
  const message = `${need}, and Node.js allows itself ${limitMiB}`;
  return new InputError(message, place, `Set NODE_OPTIONS=--max-old-space-size=${2 * neededMiB}`);
}

export function checkHeap(...work: Parameters<typeof heapShortage>): void {
  const error = heapShortage(...work);
  if (error) throw error;
}
