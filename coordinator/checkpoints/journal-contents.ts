// How the rows of records and the frames of a view lie in their journals.
import { lengthsOf, LENGTHS_BYTES } from '../../src/formats/frames.js';
import { recordWidthsOf, type Recorded, type RecordRow } from '../../src/formats/job.js';
import { chunksOf, readBytes } from './bytes.js';
import type { JournalMark } from './journal.js';

export const numbersOf = (rows: readonly RecordRow[]): Float64Array =>
  Float64Array.from(rows.flatMap(({ step, values, traces }) => [step, values, ...traces].flat()));

/** Up to the mark. */
export function* readRecords(
  path: string,
  { bytes }: JournalMark,
  recorded: Recorded,
): Generator<RecordRow[]> {
  const widths = [1, ...recordWidthsOf(recorded)];
  const width = widths.reduce((a, b) => a + b);
  for (const chunk of chunksOf(path, 0, bytes, width * Float64Array.BYTES_PER_ELEMENT)) {
    const numbers = new Float64Array(chunk.buffer);
    let at = 0;
    yield Array.from({ length: numbers.length / width }, () => {
      const [[step], values, ...traces] = widths.map((part) => [...numbers.subarray(at, (at += part))]);
      return { step, values, traces };
    });
  }
}

/** Likewise. */
export function* readFrames(path: string, { bytes }: JournalMark): Generator<Uint8Array> {
  for (let at = 0; at < bytes;) {
    const [length] = lengthsOf(readBytes(path, at, LENGTHS_BYTES));
    yield readBytes(path, at, length);
    at += length;
  }
}
