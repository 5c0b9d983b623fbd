// The entries of one membrane at a time, rewritten in place. shaders/entries.wgsl does the same on the GPU.
import {
  FLAG,
  HEADER,
  limitAfter,
  MAX_ENTRY_COUNT,
  MOST_NARROW_ENTRIES,
  MOST_NEED,
  slotOf,
  strideOf,
  type Shape,
} from '../flat/machine.js';
import { CELL, GROUP, OUTLOOK, RULE, type RuleTable } from '../flat/rule-table.js';
import { lotOf, type Key } from '../lots.js';

/** As a signed word has it. */
export const NO_RULE = -1;

const [HEADER_WORDS, PRODUCT_BIT, INERT, GROUPED] = [
  HEADER.words,
  CELL.product,
  OUTLOOK.inert,
  OUTLOOK.group,
];

export class Entries {
  flags = 0;
  pastLimit = 0;
  /** Of the membrane's header. */
  start = 0;
  live = 0;
  inert = 0;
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
  readonly #capacity: number;

  constructor(
    readonly table: RuleTable,
    readonly words: Int32Array,
    private readonly origin: number,
    shape: Shape,
  ) {
    this.cells = new Int32Array(table.words.buffer);
    this.#countBits = table.countBits;
    this.#countMask = (1 << table.countBits) - 1;
    this.#isWide = shape.isWide;
    this.#mostLive = table.narrowCount;
    this.#stride = strideOf(shape);
    this.#capacity = shape.capacity;
  }

  open(index: number): void {
    this.start = this.origin + index * this.#stride;
    this.live = this.header(HEADER.live);
    this.inert = this.header(HEADER.inert);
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

  get size(): number {
    return this.live + this.inert;
  }

  slotOf(rank: number): number {
    return slotOf(rank, this.live, this.#capacity);
  }

  /** Entries are now sorted by the rules of this kind, and none has been seen yet. */
  begin(kind: number): void {
    this.#row = this.cells[this.table.rows + kind];
    this.#best = NO_RULE;
    this.#growth = 0;
  }

  add(object: number, count: number): void {
    const cell = this.cells[this.#row + object];
    if (cell === 0) return this.store(this.#capacity - ++this.inert, object, count);
    this.store(this.live++, object, count);
    if (count > this.#mostLive && !this.#isWide) this.flags |= FLAG.wantsWide;
    if ((cell & 1) === 0) this.#foresee(cell >> 1);
  }

  /** The last live entry fills the gap. So a pass goes from the last to the first, and meets each entry once. */
  remove(slot: number): void {
    if (slot < --this.live) this.store(slot, this.objectAt(this.live), this.countAt(this.live));
  }

  #foresee(group: number): void {
    const { cells, key } = this;
    this.#growth += cells[group + GROUP.growth];
    const rule = key ? this.#drawFrom(group, key) : cells[group + GROUP.first];
    if (rule !== NO_RULE && (this.#best === NO_RULE || lotOf(key, rule) < lotOf(key, this.#best)))
      this.#best = rule;
  }

  /** The rule with the lowest lot, unless that is an evolution. */
  #drawFrom(group: number, key: Key): number {
    const { cells } = this;
    const others = group + GROUP.words + cells[group + GROUP.evolutions];
    let lowest = group + GROUP.words;
    for (let at = lowest + 1; at < others + cells[group + GROUP.others]; at++)
      if (lotOf(key, cells[at]) < lotOf(key, cells[lowest])) lowest = at;
    return lowest < others ? NO_RULE : cells[lowest];
  }

  addProducts(rule: number, daughter = 0): void {
    const { cells } = this;
    const at = rule * RULE.words + daughter;
    for (let pair = cells[at + RULE.products]; pair < cells[at + RULE.end]; pair += 2)
      this.add(cells[pair], cells[pair + 1] >>> 0);
  }

  /** Sees all live entries anew. */
  review(): void {
    for (let slot = this.live - 1; slot >= 0; slot--) {
      const object = this.objectAt(slot);
      const count = this.countAt(slot);
      this.remove(slot);
      this.add(object, count);
    }
  }

  /** Under another charge, the first so many that were inert may have a rule. */
  wake(count: number): void {
    const { cells } = this;
    const capacity = this.#capacity;
    for (let slot = capacity - count; slot < capacity; slot++) {
      const object = this.objectAt(slot);
      if (cells[this.#row + object] === 0) continue;
      const copies = this.countAt(slot);
      const top = capacity - this.inert--;
      if (top < slot) this.store(slot, this.objectAt(top), this.countAt(top));
      this.add(object, copies);
    }
  }

  /** Of a membrane in another chunk. */
  addAll(source: Entries): void {
    for (let rank = 0, { size } = source; rank < size; rank++) {
      const slot = source.slotOf(rank);
      this.add(source.objectAt(slot), source.countAt(slot));
    }
  }

  /**
   * Evolves narrow entries by the plain rules of `row`, into a membrane of this charge, from a slot down. Most of a
   * run's time goes here, so all is kept in registers. Gives the slot of the first entry that is not so plain, or -1.
   */
  evolvePlain(row: number, charge: number, first: number, taken: number): number {
    if (this.#isWide) return first;
    const { words, cells } = this;
    const at = this.start + HEADER_WORDS;
    const shift = CELL.outlook + 2 * charge;
    const bits = this.#countBits;
    const mask = this.#countMask;
    const end = at + this.#capacity;
    let { live, inert } = this;
    let slot = first;
    for (; slot >= 0; slot--) {
      const word = words[at + slot];
      const cell = cells[row + (word >> bits)];
      const outlook = (cell >> shift) & 3;
      if ((cell & 1) === 0 || outlook === GROUPED || word >> bits === taken) break;
      const product = ((cell >> PRODUCT_BIT) << bits) | (word & mask);
      if (outlook === INERT) {
        words[at + slot] = words[at + --live];
        words[end - ++inert] = product;
      } else words[at + slot] = product;
    }
    this.live = live;
    this.inert = inert;
    return slot;
  }

  refuse(object: number): void {
    this.flags |= FLAG.isPastLimit;
    this.pastLimit = object;
  }

  /** Leaves one live entry for each object. They are still to be reviewed. */
  merge(): void {
    const sums = new Map<number, number>();
    const most = this.#isWide ? MAX_ENTRY_COUNT : this.#countMask;
    let next = 0;
    for (let slot = 0; slot < this.live; slot++) {
      const [object, count] = [this.objectAt(slot), this.countAt(slot)];
      const sum = sums.get(object) ?? 0;
      sums.set(object, sum + count > most ? count : sum + count);
      if (sum + count <= most) continue;
      if (this.#isWide) this.refuse(object);
      else this.flags |= FLAG.wantsWide;
      this.store(next++, object, sum);
    }
    for (const [object, sum] of sums) this.store(next++, object, sum);
    this.live = next;
  }

  #mergeAll(kind: number): void {
    for (let slot = this.#capacity - this.inert; slot < this.#capacity; slot++)
      this.store(this.live++, this.objectAt(slot), this.countAt(slot));
    this.inert = 0;
    this.merge();
    this.begin(kind);
    this.review();
    this.setHeader(HEADER.limit, limitAfter(this.size));
  }

  #total(): number {
    let total = 0;
    for (let rank = 0; rank < this.size; rank++) total += this.countAt(this.slotOf(rank));
    return total;
  }

  /** The limit is on an object's count, so entries that might pass it together are merged at once. */
  keepToLimits(kind: number): void {
    if (!this.#isWide && this.size > MOST_NARROW_ENTRIES) this.flags |= FLAG.wantsWide;
    if (this.size > this.header(HEADER.limit) || (this.#isWide && this.#total() > MAX_ENTRY_COUNT))
      this.#mergeAll(kind);
  }

  /** Writes the header, once all entries have been seen. */
  finish(kind: number): void {
    this.keepToLimits(kind);
    const { words, start, live, inert } = this;
    const need = live + inert + this.#growth + this.table.spare;
    words[start + HEADER.kind] = kind;
    words[start + HEADER.live] = live;
    words[start + HEADER.inert] = inert;
    words[start + HEADER.best] = this.#best;
    words[start + HEADER.need] = Math.min(need, MOST_NEED);
    if (live > 0) this.flags |= FLAG.isLive;
    if (need > this.#capacity) this.flags |= FLAG.isUnfit;
  }
}
