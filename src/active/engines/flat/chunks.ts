// The chunks of a flat partition, in order, and the running of kernels over them.
import { CapacityError, OverflowError } from '../../../base/errors.js';
import type { Span } from '../engine.js';
import { FLAG, MAX_ENTRY_COUNT, STATUS, type Chunk, type Launch } from './machine.js';

/** A chunk in use. `span` has the membranes to keep, which is all of them except while some are being dropped. */
export interface HeldChunk<Memory> extends Chunk<Memory> {
  flags: number;
  span: Span;
}

export const hold = <Memory>(chunk: Chunk<Memory>): HeldChunk<Memory> => ({
  ...chunk,
  flags: 0,
  span: { first: 0, end: chunk.count },
});

export type Part<Memory> = Launch<Memory> & { readonly chunk: HeldChunk<Memory> };

/** One for each chunk that has a part of the span, with so many words of results for its membranes. */
export function launchesOver<Memory>(
  chunks: readonly HeldChunk<Memory>[],
  position: number,
  resultWords: (membranes: number) => number,
  span: Span = { first: 0, end: Infinity },
): { launches: Part<Memory>[]; resultWords: number } {
  const launches: Part<Memory>[] = [];
  let [start, result] = [0, 0];
  for (const chunk of chunks) {
    const [first, end] = [Math.max(0, span.first - start), Math.min(chunk.count, span.end - start)];
    if (first < end) {
      launches.push({ chunk, first, end, position: position + start, result });
      result += resultWords(end - first);
    }
    start += chunk.count;
  }
  return { launches, resultWords: result };
}

/** Adds a launch's flags to its chunk's, and gives its traffic. */
export function takeStatus<Memory>(chunk: HeldChunk<Memory>, results: Uint32Array, at: number): number {
  const flags = results[at + STATUS.flags];
  if (flags & FLAG.isCutShort)
    throw new CapacityError(
      'the software driver ends a shader after 65,535 turns of its loops, and a membrane needs more',
    );
  if (flags & FLAG.isPastLimit) throw new OverflowError(results[at + STATUS.object], MAX_ENTRY_COUNT);
  chunk.flags |= flags;
  return results[at + STATUS.traffic];
}
