// Which variable a name in a membrane's programs means.
import { InputError, type Place, type Warn } from '../../model/errors.js';
import { fullName, type Variable } from '../../model/swarm.js';
import { listOf, suggest } from '../suggest.js';
import { quote } from '../text.js';

export interface MembraneScope {
  readonly name: string;
  readonly parent?: MembraneScope;
  readonly own: Map<string, number>;
  /** The variables of its children, by name, in file order. */
  readonly ofChildren: Map<string, number[]>;
}

function append(map: Map<string, number[]>, name: string, index: number): void {
  const list = map.get(name);
  if (list) list.push(index);
  else map.set(name, [index]);
}

export class Scopes<V extends Variable> {
  readonly variables: V[] = [];
  readonly #byName = new Map<string, number[]>();
  readonly #fullNames = new Set<string>();
  readonly #warn: Warn;

  constructor(warn: Warn) {
    this.#warn = warn;
  }

  declare(scope: MembraneScope, variable: V, place: Place): void {
    const full = fullName(variable);
    if (this.#fullNames.has(full)) {
      const fix = scope.own.has(variable.name) ? undefined : 'Give each membrane a name of its own.';
      throw new InputError(`${quote(full)} is declared twice`, place, fix);
    }
    const index = this.variables.push(variable) - 1;
    this.#fullNames.add(full);
    scope.own.set(variable.name, index);
    append(this.#byName, variable.name, index);
    if (scope.parent) append(scope.parent.ofChildren, variable.name, index);
  }

  /** A variable of a production, or an enzyme. */
  read(scope: MembraneScope, name: string, place: Place): number {
    return scope.own.get(name) ?? this.#anywhere(scope, name, place, 'in');
  }

  target(scope: MembraneScope, name: string, place: Place): number {
    const near = scope.own.get(name) ?? scope.parent?.own.get(name);
    if (near !== undefined) return near;
    const inChildren = scope.ofChildren.get(name);
    if (!inChildren) return this.#anywhere(scope, name, place, 'in or next to');
    const last = inChildren[inChildren.length - 1];
    if (inChildren.length > 1) {
      const taken = fullName(this.variables[last]);
      this.#warn({
        message: `several children have a ${quote(name)}; as in SimP, the last one gains: ${taken}`,
        place,
      });
    }
    return last;
  }

  /** The C++ simulator's files count on names being global. */
  #anywhere(scope: MembraneScope, name: string, place: Place, where: string): number {
    const indices = this.#byName.get(name) ?? [];
    const candidates = indices.map((index) => fullName(this.variables[index]));
    const missing = `there is no ${quote(name)} ${where} membrane ${quote(scope.name)}`;
    if (candidates.length === 0) {
      const known = [...scope.own.keys(), ...this.#byName.keys()];
      throw new InputError(`unknown variable ${quote(name)}`, place, suggest(name, known));
    }
    if (candidates.length > 1) {
      throw new InputError(`${missing}, and elsewhere it is ambiguous: ${listOf(candidates)}`, place);
    }
    this.#warn({ message: `${missing}; taking ${candidates[0]}`, place });
    return indices[0];
  }
}
