// The entries of one membrane at a time, rewritten in place. shaders/active/entries.wgsl does the same on the GPU.
import { priorityOf, type Key } from '../../model/random-choice.js';
import {
  FLAG,
  HEADER,
  limitAfter,
  MAX_ENTRY_COUNT,
  MOST_NARROW_ENTRIES,
  MOST_NEED,
  strideOf,
  type Shape,
} from '../flat/machine.js';
import { CELL, CELL_CLASS, GROUP, RULE, type RuleTable } from '../flat/rule-table.js';

/** NONE, as an Int32Array reads it. */
export const NO_RULE = -1;

const [HEADER_WORDS, PRODUCT_BIT, INERT, GROUPED] = [
  HEADER.words,
  CELL.product,
  CELL_CLASS.inert,
  CELL_CLASS.group,
];

export class Entries {
  flags = 0;
  pastLimit = 0;
  /** Where the membrane's header begins. */
  start = 0;
  /** Entries before `inert` have no rule, those before `placed` are done, and `end` is where more can wait. */
  inert = 0;
  placed = 0;
  end = 0;
  key: Key | undefined = undefined;
  #row = 0;
  #best = NO_RULE;
  #growth = 0;
  readonly cells: Int32Array;
  readonly #countBits: number;
  readonly #countMask: number;
  readonly #isWide: boolean;
  readonly #mostLive: number;
  readonly #stride: number;

  constructor(
    readonly table: RuleTable,
    readonly words: Int32Array,
    private readonly origin: number,
    private readonly shape: Shape,
  ) {
    this.cells = new Int32Array(table.words.buffer);
    this.#countBits = table.countBits;
    this.#countMask = (1 << table.countBits) - 1;
    this.#isWide = shape.isWide;
    this.#mostLive = table.narrowCount;
    this.#stride = strideOf(shape);
  }

  open(index: number): void {
    this.start = this.origin + index * this.#stride;
  }

  header(word: number): number {
    return this.words[this.start + word];
  }

  setHeader(word: number, value: number): void {
    this.words[this.start + word] = value;
  }

  objectAt(slot: number): number {
    const at = this.start + HEADER_WORDS;
    return this.#isWide ? this.words[at + 2 * slot] : this.words[at + slot] >> this.#countBits;
  }

  countAt(slot: number): number {
    const at = this.start + HEADER_WORDS;
    return this.#isWide ? this.words[at + 2 * slot + 1] >>> 0 : this.words[at + slot] & this.#countMask;
  }

  store(slot: number, object: number, count: number): void {
    const at = this.start + HEADER_WORDS;
    if (!this.#isWide) this.words[at + slot] = (object << this.#countBits) | count;
    else {
      this.words[at + 2 * slot] = object;
      this.words[at + 2 * slot + 1] = count;
    }
  }

  /** Entries are now placed for this kind, after so many that are known to be inert. */
  begin(kind: number, inert: number): void {
    this.#row = this.cells[this.table.rows + kind];
    this.inert = this.placed = inert;
    this.#best = NO_RULE;
    this.#growth = 0;
  }

  place(object: number, count: number): void {
    const cell = this.cells[this.#row + object];
    if (cell === 0) {
      const { inert } = this;
      if (inert < this.placed) this.store(this.placed, this.objectAt(inert), this.countAt(inert));
      this.store(inert, object, count);
      this.inert++;
    } else {
      this.store(this.placed, object, count);
      if (count > this.#mostLive && !this.#isWide) this.flags |= FLAG.wantsWide;
      if ((cell & 1) === 0) this.#noteGroup(cell >> 1);
    }
    this.placed++;
  }

  #noteGroup(group: number): void {
    const { cells, key } = this;
    this.#growth += cells[group + GROUP.growth];
    const rule = key ? this.#drawFrom(group, key) : cells[group + GROUP.first];
    if (rule !== NO_RULE && (this.#best === NO_RULE || priorityOf(key, rule) < priorityOf(key, this.#best)))
      this.#best = rule;
  }

  /** The rule that comes first in the random order, unless that is an evolution. */
  #drawFrom(group: number, key: Key): number {
    const { cells } = this;
    const others = group + GROUP.words + cells[group + GROUP.evolutions];
    let lowest = group + GROUP.words;
    for (let at = lowest + 1; at < others + cells[group + GROUP.others]; at++)
      if (priorityOf(key, cells[at]) < priorityOf(key, cells[lowest])) lowest = at;
    return lowest < others ? NO_RULE : cells[lowest];
  }

  /** The slots are this membrane's own, unless it is being copied from another's. */
  placeFrom(first: number, end: number, source: Entries = this): void {
    for (let slot = first; (slot = this.#placePlain(source, slot, end)) < end; slot++)
      this.place(source.objectAt(slot), source.countAt(slot));
  }

  // The next two do what `place` would, for the narrow entries that most of a run's time goes to. They keep all in
  // registers, and give the slot of the first entry that is not so plain.

  #placePlain(source: Entries, first: number, end: number): number {
    if (this.#isWide || source.#isWide) return first;
    const from = source.words;
    const words = this.words;
    const cells = this.cells;
    const read = source.start + HEADER_WORDS;
    const at = this.start + HEADER_WORDS;
    const row = this.#row;
    const bits = this.#countBits;
    const mask = this.#countMask;
    const most = this.#mostLive;
    let { inert, placed } = this;
    let slot = first;
    for (; slot < end; slot++) {
      const word = from[read + slot];
      const cell = cells[row + (word >> bits)];
      if (cell === 0) {
        words[at + placed++] = words[at + inert];
        words[at + inert++] = word;
      } else if (cell & 1 && (word & mask) <= most) words[at + placed++] = word;
      else break;
    }
    this.inert = inert;
    this.placed = placed;
    return slot;
  }

  /** Evolves entries by the rules of `row`, in a membrane that will have this charge. */
  evolvePlain(row: number, charge: number, first: number, end: number, taken: number): number {
    if (this.#isWide) return first;
    const { words, cells } = this;
    const at = this.start + HEADER_WORDS;
    const shift = CELL.productClass + 2 * charge;
    const bits = this.#countBits;
    const mask = this.#countMask;
    let { inert, placed } = this;
    let slot = first;
    for (; slot < end; slot++) {
      const word = words[at + slot];
      const cell = cells[row + (word >> bits)];
      const productClass = (cell >> shift) & 3;
      if ((cell & 1) === 0 || productClass === GROUPED || word >> bits === taken) break;
      const product = ((cell >> PRODUCT_BIT) << bits) | (word & mask);
      if (productClass === INERT) {
        words[at + placed++] = words[at + inert];
        words[at + inert++] = product;
      } else words[at + placed++] = product;
    }
    this.inert = inert;
    this.placed = placed;
    return slot;
  }

  placeProducts(rule: number, daughter = 0): void {
    const { cells } = this;
    const at = rule * RULE.words + daughter;
    for (let pair = cells[at + RULE.products]; pair < cells[at + RULE.end]; pair += 2)
      this.place(cells[pair], cells[pair + 1] >>> 0);
  }

  refuse(object: number): void {
    this.flags |= FLAG.isPastLimit;
    this.pastLimit = object;
  }

  /** Leaves one entry for each object, among those from `first` on. They are still to be placed. Gives their end. */
  merge(first: number, end: number): number {
    const sums = new Map<number, number>();
    const most = this.#isWide ? MAX_ENTRY_COUNT : this.#countMask;
    let next = first;
    for (let slot = first; slot < end; slot++) {
      const [object, count] = [this.objectAt(slot), this.countAt(slot)];
      const sum = sums.get(object) ?? 0;
      sums.set(object, sum + count > most ? count : sum + count);
      if (sum + count <= most) continue;
      if (this.#isWide) this.refuse(object);
      else this.flags |= FLAG.wantsWide;
      this.store(next++, object, sum);
    }
    for (const [object, sum] of sums) this.store(next++, object, sum);
    return next;
  }

  #total(): number {
    let total = 0;
    for (let slot = 0; slot < this.placed; slot++) total += this.countAt(slot);
    return total;
  }

  /** The limit is on an object's count, so entries that might pass it together are merged at once. */
  keepToLimits(kind: number): void {
    if (!this.#isWide && this.placed > MOST_NARROW_ENTRIES) this.flags |= FLAG.wantsWide;
    if (this.placed <= this.header(HEADER.limit) && !(this.#isWide && this.#total() > MAX_ENTRY_COUNT))
      return;
    const end = this.merge(0, this.placed);
    this.begin(kind, 0);
    this.placeFrom(0, end);
    this.setHeader(HEADER.limit, limitAfter(end));
  }

  /** Writes the header, once all entries are placed. */
  finish(kind: number): void {
    this.keepToLimits(kind);
    const { words, start, placed, inert } = this;
    const need = placed + this.#growth + this.table.spare;
    words[start + HEADER.kind] = kind;
    words[start + HEADER.size] = placed;
    words[start + HEADER.inert] = inert;
    words[start + HEADER.best] = this.#best;
    words[start + HEADER.need] = Math.min(need, MOST_NEED);
    if (inert < placed) this.flags |= FLAG.isLive;
    if (need > this.shape.capacity) this.flags |= FLAG.isUnfit;
  }
}
