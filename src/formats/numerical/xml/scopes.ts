// Which variable a name in a membrane's programs means.
import { addTo } from '../../../base/collections.js';
import { InputError, type Place, type Warn } from '../../../base/errors.js';
import { unknownName } from '../../../base/problems.js';
import { listOf } from '../../../base/suggest.js';
import { quote, textAt } from '../../../base/text.js';
import { fullName, type Membrane, type ModelVariable } from '../../../numerical/model/swarm.js';

export class Scopes {
  readonly variables: ModelVariable[] = [];
  /** For each membrane, the indices of its variables by name. */
  readonly #own: readonly Map<string, number>[];
  /** Kept only where two membranes could give one full name. */
  readonly #fullNames: Set<string> | undefined;
  // These two indexes are built on first use, and most files never need them.
  #byName: Map<string, number[]> | undefined;
  #ofChildren: Map<string, number[]> | undefined;

  constructor(
    private readonly membranes: readonly Membrane[],
    private readonly warn: Warn,
  ) {
    this.#own = membranes.map(() => new Map<string, number>());
    const distinct = new Set(membranes.map(({ name }) => name.split('.')[0]));
    this.#fullNames = distinct.size < membranes.length ? new Set() : undefined;
  }

  declare(variable: ModelVariable): void {
    const own = this.#own[variable.home];
    if (own.has(variable.name) || this.#fullNames?.has(fullName(variable))) {
      const fix = own.has(variable.name) ? undefined : 'Give each membrane a name of its own.';
      throw new InputError(`${quote(fullName(variable))} is declared twice`, variable.place, fix);
    }
    this.#fullNames?.add(fullName(variable));
    own.set(variable.name, this.variables.push(variable) - 1);
  }

  #indexBy(keyOf: (variable: ModelVariable) => string): Map<string, number[]> {
    const map = new Map<string, number[]>();
    this.variables.forEach((variable, index) => addTo(map, keyOf(variable), index));
    return map;
  }

  /** Resolves a variable of a production, or an enzyme. */
  read(home: number, name: string, place: Place): number {
    return this.#own[home].get(name) ?? this.#anywhere(home, name, place, 'in');
  }

  target(home: number, name: string, place: Place): number {
    const { parent } = this.membranes[home];
    const near = this.#own[home].get(name) ?? (parent < 0 ? undefined : this.#own[parent].get(name));
    if (near !== undefined) return near;
    this.#ofChildren ??= this.#indexBy((each) => `${this.membranes[each.home].parent} ${each.name}`);
    const inChildren = this.#ofChildren.get(`${home} ${name}`);
    if (!inChildren) return this.#anywhere(home, name, place, 'in or next to');
    const last = inChildren[inChildren.length - 1];
    if (inChildren.length > 1) {
      const taken = fullName(this.variables[last]);
      this.warn({
        message: `several children have a ${quote(name)}; as in SimP, the last one gains: ${taken}`,
        place,
      });
    }
    return last;
  }

  /** Searches the whole file, since files for ENPSGPU's C++ simulator rely on names being global. */
  #anywhere(home: number, name: string, place: Place, where: string): number {
    this.#byName ??= this.#indexBy((each) => each.name);
    const indices = this.#byName.get(name) ?? [];
    const candidates = indices.map((index) => fullName(this.variables[index]));
    const missing = `there is no ${quote(name)} ${where} membrane ${quote(this.membranes[home].name)}`;
    if (candidates.length === 0) {
      const known = [...this.#own[home].keys(), ...this.#byName.keys()];
      throw unknownName(textAt(name, place), known);
    }
    if (candidates.length > 1) {
      throw new InputError(`${missing}, and elsewhere it is ambiguous: ${listOf(candidates)}`, place);
    }
    this.warn({ message: `${missing}; taking ${candidates[0]}`, place });
    return indices[0];
  }
}
