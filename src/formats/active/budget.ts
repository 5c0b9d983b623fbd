// A P-Lingua file is a program, so the time and the memory that it takes are counted as it is read and run.
import { ACTIVE_LIMITS } from '../../active/model/system.js';
import { InputError, type Place, type Source } from '../../base/errors.js';
import { heapShortage } from '../../base/host/heap.js';
import { formatCount } from '../../base/words.js';

/** An error after which no more of the file can be read or run. */
export class FinalError extends InputError {}

export const pastLimit = (limit: number, what: string, place: Place, fix?: string): FinalError =>
  new FinalError(`this goes past the limit of ${formatCount(limit)} ${what}`, place, fix);

/** Indices count too. V8 hashes very long strings by their length alone, which makes a Map of them slow. */
export const MAX_NAME_CHARACTERS = 1000;

export const nameTooLong = (place: Place): FinalError =>
  pastLimit(MAX_NAME_CHARACTERS, 'characters in a name', place);

/** The heap that each thing takes, with room for garbage collection. */
export const BYTES = {
  start: 96 * 2 ** 20,
  token: 110,
  name: 140,
  character: 2,
  rule: 220,
  outcome: 130,
  product: 100,
  membrane: 450,
  heldObject: 80,
} as const;

const BYTES_BETWEEN_CHECKS = 2 ** 22;
const OPERATIONS_PER_TURN = 10;

/** Limits the blocks, ranges and expressions open in all calls together. The stack holds about 1.5 times as many. */
const MAX_DEPTH = 1000;

export class Budget {
  /** The work inside statements is counted, or a long statement in a long range could run for days. */
  operations = 0;
  depth = 0;
  #bytes: number;
  #checkedBytes = 0;

  constructor(private readonly source: Source) {
    this.#bytes = BYTES.start + BYTES.character * source.text.length;
  }

  /** Throws if this many more turns would pass the limit. */
  foresee(turns: number, place: Place): void {
    if (this.operations / OPERATIONS_PER_TURN + turns > ACTIVE_LIMITS.turns)
      throw pastLimit(ACTIVE_LIMITS.turns, 'statements run and turns of ranges and loops', place);
  }

  turn(place: Place): void {
    this.foresee(1, place);
    this.operations += OPERATIONS_PER_TURN;
  }

  descend(place: Place): void {
    if (++this.depth > MAX_DEPTH)
      throw pastLimit(MAX_DEPTH, 'levels of blocks, ranges and expressions in all open calls', place);
  }

  hold(bytes: number, place: Place): void {
    if ((this.#bytes += bytes) < this.#checkedBytes + BYTES_BETWEEN_CHECKS) return;
    this.#checkedBytes = this.#bytes;
    const shortage = heapShortage(`read ${this.source.name} past this point`, this.#bytes);
    if (shortage) throw new FinalError(shortage.message, place, shortage.fix);
  }

  release(bytes: number): void {
    this.#bytes -= bytes;
  }
}
