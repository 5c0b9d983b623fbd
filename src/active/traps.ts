// Warns of what is legal in a system with active membranes, but seldom intended.
import { addTo, DisjointSets } from '../base/collections.js';
import { lineAndColumn } from '../base/diagnostics.js';
import type { Notice } from '../base/errors.js';
import { listOf } from '../base/suggest.js';
import { quote } from '../base/text.js';
import { formatRule } from './model/spelling.js';
import { kindOf, preorder, type ActiveSystem, type Choice, type Rule } from './model/system.js';

const CHARGE_WORDS = ['neutral', 'positive', 'negative'];

const NEVER_IN_SKIN: Partial<Record<Rule['type'], string>> = {
  division: 'never divides',
  dissolution: 'never dissolves',
  sendIn: 'takes nothing in from the environment',
};

/**
 * What may ever hold, if nothing were used up. It errs only towards "may". To stay linear in the rules, a label
 * with a dissolution rule is one region with its parent, and so are all the parents of one label.
 */
class Reach {
  /** The labels of membranes other than the skin. */
  readonly inner = new Set<number>();
  readonly kinds = new Set<number>();
  /** Of labels. */
  readonly #regions: DisjointSets;
  /** By label: that of one of its parents. */
  readonly #parents = new Map<number, number>();
  readonly #present = new Set<number>();
  readonly #awaitingObject = new Map<number, number[]>();
  readonly #awaitingKind = new Map<number, number[]>();
  /** By rule: how many of its object and its charge are yet to be seen. */
  readonly missing: Uint8Array;
  readonly #ready: number[] = [];

  constructor(private readonly system: ActiveSystem) {
    const { labels, rules, skin } = system;
    this.#regions = new DisjointSets(Uint32Array.from(labels.keys()));
    for (const { label, children } of preorder([skin])) {
      for (const child of children) {
        this.inner.add(child.label);
        this.#regions.merge(label, this.#parents.get(child.label) ?? label);
        this.#parents.set(child.label, label);
      }
    }
    for (const { type, label } of rules)
      if (type === 'dissolution') this.#regions.merge(label, this.#parents.get(label) ?? label);

    this.missing = new Uint8Array(rules.length).fill(2);
    rules.forEach((rule, index) => {
      if (NEVER_IN_SKIN[rule.type] && !this.inner.has(rule.label)) return;
      addTo(this.#awaitingObject, this.#neededBy(rule), index);
      addTo(this.#awaitingKind, kindOf(rule), index);
    });
    for (const membrane of preorder([skin])) {
      this.#see(this.kinds, this.#awaitingKind, kindOf(membrane));
      for (const object of membrane.objects.keys()) this.#put(membrane.label, object);
    }
    for (let index; (index = this.#ready.pop()) !== undefined;) this.#apply(rules[index]);
  }

  #keyOf(label: number, object: number): number {
    return this.#regions.leaderOf(label) * this.system.objects.length + object;
  }

  #neededBy({ type, label, object }: Rule): number {
    return this.#keyOf(type === 'sendIn' ? (this.#parents.get(label) ?? label) : label, object);
  }

  #see(seen: Set<number>, awaiting: Map<number, number[]>, key: number): void {
    if (seen.has(key) || !awaiting.has(key)) return;
    seen.add(key);
    for (const index of awaiting.get(key) ?? []) if (--this.missing[index] === 0) this.#ready.push(index);
  }

  #put(label: number, object: number): void {
    this.#see(this.#present, this.#awaitingObject, this.#keyOf(label, object));
  }

  #apply({ type, label, outcomes }: Rule): void {
    const target = type === 'sendOut' || type === 'dissolution' ? this.#parents.get(label) : label;
    for (const { charge, products } of outcomes) {
      this.#see(this.kinds, this.#awaitingKind, kindOf({ label, charge }));
      if (target !== undefined) for (const [object] of products) this.#put(target, object);
    }
  }
}

/** By rule: an earlier evolution that leaves it no copy of its object. */
function shadowsOf({ rules, objects }: ActiveSystem): Map<number, number> {
  const [firsts, shadows] = [new Map<number, number>(), new Map<number, number>()];
  rules.forEach((rule, index) => {
    if (rule.type === 'sendIn') return;
    const key = kindOf(rule) * objects.length + rule.object;
    const first = firsts.get(key);
    if (first !== undefined) shadows.set(index, first);
    else if (rule.type === 'evolution') firsts.set(key, index);
  });
  return shadows;
}

function whyNever(rule: Rule, { objects, labels }: ActiveSystem, reach: Reach): string {
  const [object, label] = [quote(objects[rule.object]), quote(labels[rule.label])];
  if (!reach.kinds.has(kindOf(rule)))
    return `a membrane labelled ${label} is never ${CHARGE_WORDS[rule.charge]}`;
  return `${object} is never in ${rule.type === 'sendIn' ? 'the parent of ' : ''}a membrane labelled ${label}`;
}

/** The warnings of one statement, which has made the rules at `indices`. */
function* trapsOf(
  indices: readonly number[],
  system: ActiveSystem,
  reach: Reach,
  shadows: ReadonlyMap<number, number>,
): Generator<string> {
  const { rules, labels, places, skin } = system;
  const rest = indices.filter(
    (index) => reach.inner.has(rules[index].label) || rules[index].label === skin.label,
  );
  if (rest.length < indices.length) {
    const absent = [...new Set(indices.map((index) => rules[index].label))]
      .filter((label) => !reach.inner.has(label) && label !== skin.label)
      .map((label) => quote(labels[label]));
    yield `no membrane has the label${absent.length > 1 ? 's' : ''} ${listOf(absent)}`;
  }
  const isBarred = (index: number): boolean =>
    !!NEVER_IN_SKIN[rules[index].type] && !reach.inner.has(rules[index].label);
  const barred = rest.find(isBarred);
  if (barred !== undefined)
    yield `only the skin has the label ${quote(labels[skin.label])}, and the skin ${NEVER_IN_SKIN[rules[barred].type]}`;

  const possible = rest.filter((index) => !isBarred(index));
  const live = possible.filter((index) => reach.missing[index] === 0);
  if (possible.length > 0 && live.length === 0) {
    const why = whyNever(rules[possible[0]], system, reach);
    yield indices.length === 1
      ? `this rule can never apply: ${why}`
      : `none of these ${indices.length} rules can ever apply: for one, ${why}`;
  }
  const shadowed = live.find((index) => shadows.has(index));
  if (shadowed === undefined) return;
  const first = shadows.get(shadowed) ?? shadowed;
  const subject = indices.length === 1 ? 'this rule' : quote(formatRule(rules[shadowed], system));
  yield `${subject} never applies, since ${quote(formatRule(rules[first], system))} on line ${lineAndColumn(places[first])[0] + 1} comes first and takes every copy: to let them compete, run with --choice random`;
}

/** More would not be read, and each takes a pass over the file to locate. */
const MOST_NOTICES = 100;

export function ruleTrapsOf(system: ActiveSystem, choice: Choice): Notice[] {
  const reach = new Reach(system);
  const shadows = choice === 'first' ? shadowsOf(system) : new Map<number, number>();
  const byStatement = new Map<number, number[]>();
  system.places.forEach(({ offset }, index) => addTo(byStatement, offset, index));
  const notices: Notice[] = [];
  for (const [, indices] of [...byStatement].sort(([a], [b]) => a - b)) {
    for (const message of trapsOf(indices, system, reach, shadows)) {
      if (notices.length === MOST_NOTICES)
        return [...notices, { message: `there are more than these ${MOST_NOTICES} warnings` }];
      notices.push({ message, place: system.places[indices[0]] });
    }
  }
  return notices;
}
