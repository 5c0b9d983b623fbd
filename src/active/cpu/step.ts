// One step of one membrane, in one pass over its live entries. shaders/step.wgsl does the same on the GPU.
import { RULE_TYPES } from '../../model/active.js';
import { FATE, FLAG, HEADER, MAX_ENTRY_COUNT } from '../flat/machine.js';
import { CELL, GROUP, RULE, tallyStarts } from '../flat/rule-table.js';
import { deal, type Key } from '../lots.js';
import { NO_RULE, type Entries } from './entries.js';
import type { Tally } from './tally.js';

const [SEND_IN, DISSOLUTION, DIVISION] = (['sendIn', 'dissolution', 'division'] as const).map((type) =>
  RULE_TYPES.indexOf(type),
);

export class MembraneStep {
  /** That were read. */
  entryCount = 0;
  readonly #starts: ReturnType<typeof tallyStarts>;
  #kind = 0;
  /** Of the rules that change the charge, the last that was declared. */
  #charging = NO_RULE;

  constructor(
    private readonly entries: Entries,
    private readonly tally: Tally,
  ) {
    this.#starts = tallyStarts(entries.table);
  }

  #evolve(rule: number, times: number): void {
    const { entries } = this;
    const { cells } = entries;
    const at = rule * RULE.words;
    if (cells[at + RULE.kind] !== this.#kind && rule > this.#charging) this.#charging = rule;
    for (let pair = cells[at + RULE.products]; pair < cells[at + RULE.end]; pair += 2) {
      const count = times * (cells[pair + 1] >>> 0);
      if (count > MAX_ENTRY_COUNT) entries.refuse(cells[pair]);
      entries.add(cells[pair], count);
    }
  }

  #evolveGroup(group: number, object: number, count: number, key?: Key): void {
    const { cells } = this.entries;
    const rules = cells[group + GROUP.evolutions];
    if (rules === 0) return this.entries.add(object, count);
    if (rules === 1 || !key) return this.#evolve(cells[group + GROUP.words], count);
    const shares = deal(key, object, count, rules);
    for (let rank = 0; rank < rules; rank++)
      if (shares[rank] > 0) this.#evolve(cells[group + GROUP.words + rank], shares[rank]);
  }

  /** One copy of `taken` goes to another rule. */
  #rewrite(charge: number, taken: number, key?: Key): void {
    const { entries } = this;
    const { cells } = entries;
    const row = cells[entries.table.rows + this.#kind];
    this.entryCount += entries.live;
    for (let slot = entries.live - 1; (slot = entries.evolvePlain(row, charge, slot, taken)) >= 0; slot--) {
      const object = entries.objectAt(slot);
      let count = entries.countAt(slot);
      entries.remove(slot);
      if (object === taken) {
        taken = -1;
        if (--count === 0) continue;
      }
      const cell = cells[row + object];
      if (cell & 1) entries.add(cell >> CELL.product, count);
      else this.#evolveGroup(cell >> 1, object, count, key);
    }
  }

  /** Of the membrane that is open. `rule` is its one rule other than evolution. */
  run(rule: number, key?: Key): void {
    const { entries, tally } = this;
    const { cells, inert } = entries;
    const kind = (this.#kind = entries.header(HEADER.kind));
    const at = rule * RULE.words;
    const type = rule === NO_RULE ? -1 : cells[at + RULE.type];
    let next = rule === NO_RULE || type === DIVISION ? kind : cells[at + RULE.kind];
    this.#charging = next === kind ? NO_RULE : rule;

    entries.begin(next);
    this.#rewrite(next % 3, rule === NO_RULE || type === SEND_IN ? -1 : cells[at + RULE.object], key);
    if (next !== kind) {
      entries.wake(inert);
      this.entryCount += inert;
    }
    if (type === SEND_IN) entries.addProducts(rule);
    if (rule !== NO_RULE) tally.add(this.#starts.rules + rule, 1);

    if (type === DISSOLUTION || type === DIVISION) return this.#leave(rule, type);
    if (this.#charging !== NO_RULE && this.#charging !== rule) {
      entries.begin((next = cells[this.#charging * RULE.words + RULE.kind]));
      entries.review();
      entries.wake(entries.inert);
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
    for (let rank = 0; rank < entries.size; rank++) {
      const slot = entries.slotOf(rank);
      this.tally.add(entries.objectAt(slot), entries.countAt(slot));
    }
    this.entryCount += entries.size >> 1;
    entries.setHeader(HEADER.kind, FATE.dissolved);
  }
}
