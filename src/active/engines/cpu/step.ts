// One step of one membrane, in one pass over its live entries. shaders/active/step.wgsl does the same on the GPU.
import { deal, type Key } from '../../model/random-choice.js';
import { RULE_TYPES } from '../../model/system.js';
import { FATE, FLAG, HEADER, MAX_ENTRY_COUNT } from '../flat/machine.js';
import { CELL, GROUP, RULE, tallyStarts } from '../flat/rule-table.js';
import { NO_RULE, type Entries } from './entries.js';
import type { Tally } from './tally.js';

const [SEND_IN, DISSOLUTION, DIVISION] = (['sendIn', 'dissolution', 'division'] as const).map((type) =>
  RULE_TYPES.indexOf(type),
);

export class MembraneStep {
  readonly #starts: ReturnType<typeof tallyStarts>;
  #kind = 0;
  /** The last declared of the applied rules that change the charge. */
  #charging = NO_RULE;

  constructor(
    private readonly entries: Entries,
    private readonly tally: Tally,
  ) {
    this.#starts = tallyStarts(entries.table);
  }

  /** Products take the slots that were read, up to `slot`, and the others wait behind the entries. */
  #evolve(rule: number, times: number, slot: number): void {
    const { entries } = this;
    const { cells } = entries;
    const at = rule * RULE.words;
    if (cells[at + RULE.kind] !== this.#kind && rule > this.#charging) this.#charging = rule;
    for (let pair = cells[at + RULE.products]; pair < cells[at + RULE.end]; pair += 2) {
      const count = times * (cells[pair + 1] >>> 0);
      if (count > MAX_ENTRY_COUNT) entries.refuse(cells[pair]);
      if (entries.placed <= slot) entries.place(cells[pair], count);
      else entries.store(entries.end++, cells[pair], count);
    }
  }

  #evolveGroup(group: number, object: number, count: number, slot: number, key?: Key): void {
    const { cells } = this.entries;
    const rules = cells[group + GROUP.evolutions];
    if (rules === 0) return this.entries.place(object, count);
    if (rules === 1 || !key) return this.#evolve(cells[group + GROUP.words], count, slot);
    const shares = deal(key, cells[group + GROUP.words], count, rules);
    for (let rank = 0; rank < rules; rank++)
      if (shares[rank] > 0) this.#evolve(cells[group + GROUP.words + rank], shares[rank], slot);
  }

  /** One copy of `taken` goes to another rule. */
  #rewrite(charge: number, first: number, size: number, taken: number, key?: Key): void {
    const { entries } = this;
    const { cells } = entries;
    const row = cells[entries.table.rows + this.#kind];
    for (let slot = first; (slot = entries.evolvePlain(row, charge, slot, size, taken)) < size; slot++) {
      const object = entries.objectAt(slot);
      let count = entries.countAt(slot);
      if (object === taken) {
        taken = -1;
        if (--count === 0) continue;
      }
      const cell = cells[row + object];
      if (cell & 1) entries.place(cell >> CELL.product, count);
      else this.#evolveGroup(cell >> 1, object, count, slot, key);
    }
    entries.placeFrom(size, entries.end);
  }

  /** Steps the membrane that is open. `rule` is its one rule other than evolution. */
  run(rule: number, key?: Key): void {
    const { entries, tally } = this;
    const { cells } = entries;
    const kind = (this.#kind = entries.header(HEADER.kind));
    const at = rule * RULE.words;
    const type = rule === NO_RULE ? -1 : cells[at + RULE.type];
    let next = rule === NO_RULE || type === DIVISION ? kind : cells[at + RULE.kind];
    this.#charging = next === kind ? NO_RULE : rule;

    const inert = entries.header(HEADER.inert);
    entries.begin(next, next === kind ? inert : 0);
    // Under another charge, what was inert may have a rule.
    if (next !== kind) {
      entries.placeFrom(0, inert);
    }
    entries.end = entries.header(HEADER.size);
    const taken = rule === NO_RULE || type === SEND_IN ? -1 : cells[at + RULE.object];
    this.#rewrite(next % 3, inert, entries.end, taken, key);
    if (type === SEND_IN) entries.placeProducts(rule);
    if (rule !== NO_RULE) tally.add(this.#starts.rules + rule, 1);

    if (type === DISSOLUTION || type === DIVISION) return this.#leave(rule, type);
    if (this.#charging !== NO_RULE && this.#charging !== rule) {
      const size = entries.placed;
      entries.begin((next = cells[this.#charging * RULE.words + RULE.kind]), 0);
      entries.placeFrom(0, size);
    }
    if (next !== kind) tally.add(this.#starts.charges + 3 * kind + (next % 3), 1);
    entries.finish(next);
  }

  #leave(rule: number, type: number): void {
    const { entries } = this;
    entries.flags |= FLAG.isUnfit;
    if (type === DIVISION) {
      entries.finish(this.#kind);
      entries.setHeader(HEADER.best, rule);
      return entries.setHeader(HEADER.kind, FATE.dividing);
    }
    entries.keepToLimits(this.#kind);
    for (let slot = 0; slot < entries.placed; slot++)
      this.tally.add(entries.objectAt(slot), entries.countAt(slot));
    entries.setHeader(HEADER.kind, FATE.dissolved);
  }
}
