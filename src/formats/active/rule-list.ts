// The rules that a program's statements make, each once.
import {
  ACTIVE_LIMITS,
  kindOf,
  RULE_TYPES,
  type Outcome,
  type Products,
  type Rule,
} from '../../active/model/system.js';
import { InputError, type Place } from '../../base/errors.js';
import { quote } from '../../base/text.js';
import type { Alphabet } from './alphabet.js';
import { BYTES, pastLimit, type Budget } from './budget.js';
import { severalOnTheLeft } from './parse-rules.js';
import type { WrittenOutcome, WrittenRule } from './syntax.js';

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) + value;
  return Math.imul(product ^ (product >>> 13), 0xc2b2ae35);
}

/** The hash ignores the order of products. It has 30 bits, so that V8 need not allocate it. */
function hashOf(rule: Rule): number {
  let hash = mix(mix(kindOf(rule), RULE_TYPES.indexOf(rule.type)), rule.object);
  for (const { charge, products } of rule.outcomes) {
    let sum = 0;
    for (const [object, count] of products) sum = (sum + mix(mix(object, count), 0)) | 0;
    hash = mix(mix(hash, charge), sum);
  }
  return hash >>> 2;
}

function sameProducts(a: Products, b: Products): boolean {
  const counts = new Map(a);
  return a.length === b.length && b.every(([object, count]) => counts.get(object) === count);
}

const sameRule = (a: Rule, b: Rule): boolean =>
  a.type === b.type &&
  a.object === b.object &&
  kindOf(a) === kindOf(b) &&
  a.outcomes.every(
    ({ charge, products }, rank) =>
      charge === b.outcomes[rank].charge && sameProducts(products, b.outcomes[rank].products),
  );

/** The budget's charge for making a rule, even one that turns out to be a duplicate. */
const OPERATIONS_PER_RULE = 60;

export class RuleList {
  readonly rules: Rule[] = [];
  readonly places: Place[] = [];
  /** A hash table of [hash, rule index + 1] pairs, at most half full. A Map is much slower at this size. */
  #table = new Int32Array(1024);
  readonly #placeByOffset = new Map<number, Place>();
  #products = 0;

  constructor(
    private readonly alphabet: Alphabet,
    private readonly budget: Budget,
  ) {}

  #outcome({ type }: WrittenRule, label: number, written: WrittenOutcome): Outcome {
    const { alphabet } = this;
    if (written.label) {
      const [left, right] = [alphabet.names.labels[label], alphabet.evaluator.label(written.label)];
      if (left !== right)
        throw new InputError(
          `a rule cannot change the label ${quote(left)} to ${quote(right)}`,
          written.label,
        );
    }
    const products = [...alphabet.multiset(written.terms, ACTIVE_LIMITS.multiplicity)].slice();
    if (type === 'sendOut' && (products.length > 1 || products.some(([, count]) => count > 1))) {
      const fix = 'Send out one object, and let it evolve outside.';
      throw new InputError('a send-out has one product, not several', written.terms[0].object, fix);
    }
    return { charge: written.charge, products };
  }

  /** The slot of an equal rule, or else a free slot. */
  #slotOf(hash: number, rule?: Rule): number {
    const table = this.#table;
    for (let slot = 2 * hash; ; slot += 2) {
      slot &= table.length - 1;
      const entry = table[slot + 1];
      if (entry === 0 || (rule && table[slot] === hash && sameRule(rule, this.rules[entry - 1]))) return slot;
    }
  }

  #enter(hash: number, entry: number): void {
    const old = this.#table;
    if (4 * entry > old.length) {
      this.#table = new Int32Array(2 * old.length);
      for (let slot = 0; slot < old.length; slot += 2)
        if (old[slot + 1] !== 0) this.#enter(old[slot], old[slot + 1]);
    }
    const slot = this.#slotOf(hash);
    this.#table[slot] = hash;
    this.#table[slot + 1] = entry;
  }

  add(written: WrittenRule): void {
    const { alphabet, budget } = this;
    const { type, charge, left, source, offset } = written;
    budget.operations += OPERATIONS_PER_RULE;
    if (alphabet.evaluator.multiplicity(left) !== 1) throw severalOnTheLeft(left.object);
    const label = alphabet.label(written.label);
    const object = alphabet.object(left.object);
    const outcomes = written.outcomes.map((outcome) => this.#outcome(written, label, outcome));
    const rule: Rule = { type, label, charge, object, outcomes };

    const hash = hashOf(rule);
    if (this.#table[this.#slotOf(hash, rule) + 1] !== 0) return;
    if (this.rules.length >= ACTIVE_LIMITS.rules) throw pastLimit(ACTIVE_LIMITS.rules, 'rules', written);
    const products = outcomes.reduce((sum, outcome) => sum + outcome.products.length, 0);
    if ((this.#products += products) > ACTIVE_LIMITS.products)
      throw pastLimit(ACTIVE_LIMITS.products, 'objects on the right of all rules', written);
    budget.hold(BYTES.rule + BYTES.outcome * outcomes.length + BYTES.product * products, written);

    // Keep only the place, since the statement itself would keep the syntax tree alive.
    const place = this.#placeByOffset.get(offset) ?? { source, offset };
    this.#placeByOffset.set(offset, place);
    this.#enter(hash, this.rules.push(rule));
    this.places.push(place);
  }
}
