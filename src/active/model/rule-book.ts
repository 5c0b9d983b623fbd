// The rules, by label, charge and object.
import { addTo } from '../../base/collections.js';
import { kindOf, type Rule } from './system.js';

const NONE: readonly number[] = [];

/** All lists are of rules' indices, in the order of declaration. */
export class RuleBook {
  /** By kind and object: the rules that take an object of the membrane itself. */
  readonly own = new Map<number, Map<number, number[]>>();
  readonly #sendInsByKind = new Map<number, number[]>();
  readonly #sendInsByObject = new Map<number, number[]>();

  constructor(readonly rules: readonly Rule[]) {
    rules.forEach((rule, index) => {
      const kind = kindOf(rule);
      if (rule.type === 'sendIn') {
        addTo(this.#sendInsByKind, kind, index);
        return addTo(this.#sendInsByObject, rule.object, index);
      }
      const byObject = this.own.get(kind) ?? new Map<number, number[]>();
      addTo(byObject, rule.object, index);
      this.own.set(kind, byObject);
    });
  }

  on(kind: number, object: number): readonly number[] {
    return this.own.get(kind)?.get(object) ?? NONE;
  }

  sendInsTo(kind: number): readonly number[] {
    return this.#sendInsByKind.get(kind) ?? NONE;
  }

  sendInsOf(object: number): readonly number[] {
    return this.#sendInsByObject.get(object) ?? NONE;
  }
}
