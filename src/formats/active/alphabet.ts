// The objects and labels of a system, numbered as they are first met.
import { ACTIVE_LIMITS, type Multiset } from '../../active/model/system.js';
import type { Place } from '../../base/errors.js';
import { quote } from '../../base/text.js';
import { tooLarge } from './arithmetic.js';
import { BYTES, pastLimit, type Budget } from './budget.js';
import type { Evaluator } from './evaluator.js';
import type { Label, Reference, Term } from './syntax.js';

export class Alphabet {
  readonly names = { objects: [] as string[], labels: [] as string[] };
  readonly #numbers = { objects: new Map<string, number>(), labels: new Map<string, number>() };

  constructor(
    readonly evaluator: Evaluator,
    private readonly budget: Budget,
  ) {}

  #numberOf(list: 'objects' | 'labels', name: string, place: Place): number {
    const numbers = this.#numbers[list];
    const known = numbers.get(name);
    if (known !== undefined) return known;
    if (numbers.size >= ACTIVE_LIMITS[list]) throw pastLimit(ACTIVE_LIMITS[list], `different ${list}`, place);
    this.budget.hold(BYTES.name + BYTES.character * name.length, place);
    numbers.set(name, numbers.size);
    return this.names[list].push(name) - 1;
  }

  object(reference: Reference): number {
    return this.#numberOf('objects', this.evaluator.key(reference), reference);
  }

  label(label: Label): number {
    return this.#numberOf('labels', this.evaluator.label(label), label);
  }

  add(multiset: Multiset, object: number, count: number, place: Place, most = Number.MAX_SAFE_INTEGER): void {
    const sum = (multiset.get(object) ?? 0) + count;
    if (sum > most) throw tooLarge(`the multiplicity of ${quote(this.names.objects[object])}`, place, most);
    multiset.set(object, sum);
  }

  multiset(terms: readonly Term[], most?: number): Multiset {
    const multiset: Multiset = new Map();
    for (const term of terms) {
      const count = this.evaluator.multiplicity(term);
      if (count > 0) this.add(multiset, this.object(term.object), count, term.object, most);
    }
    return multiset;
  }
}
