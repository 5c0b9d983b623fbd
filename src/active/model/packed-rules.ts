// The rules as an agent gets them: numbers, and no user's names.
import type { Sizes } from './pieces.js';
import { chargeOfKind, kindOf, labelOfKind, RULE_TYPES, type Outcome, type Rule } from './system.js';

/** For each rule its type, kind and object, then for each outcome its charge, and its number of products before them. */
export function packRules(rules: readonly Rule[]): Uint32Array {
  const words: number[] = [];
  for (const rule of rules) {
    words.push(RULE_TYPES.indexOf(rule.type), kindOf(rule), rule.object);
    for (const { charge, products } of rule.outcomes) {
      words.push(charge, products.length);
      for (const [object, count] of products) words.push(object, count);
    }
  }
  return new Uint32Array(words);
}

/** An engine trusts its rules, so any that would reach outside its tables stop here. */
export function unpackRules(words: Uint32Array, { labelCount, objectCount }: Sizes): Rule[] {
  let at = 0;
  function next(end: number, least = 0): number {
    if (!(words[at] >= least && words[at] < end)) throw new Error('the rules are malformed');
    return words[at++];
  }
  const outcome = (): Outcome => ({
    charge: chargeOfKind(next(3)),
    products: Array.from({ length: next(objectCount + 1) }, () => [next(objectCount), next(Infinity, 1)]),
  });
  const rules: Rule[] = [];
  while (at < words.length) {
    const [type, kind, object] = [
      RULE_TYPES[next(RULE_TYPES.length)],
      next(3 * labelCount),
      next(objectCount),
    ];
    const outcomes = type === 'division' ? [outcome(), outcome()] : [outcome()];
    rules.push({ type, label: labelOfKind(kind), charge: chargeOfKind(kind), object, outcomes });
  }
  return rules;
}
