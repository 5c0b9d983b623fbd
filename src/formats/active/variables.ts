// The variables of a running P-Lingua program. A name is looked up in the ranges, the module, then the globals.
import { ACTIVE_LIMITS } from '../../active/model/system.js';
import type { InputError, Place } from '../../base/errors.js';
import { MissingError } from '../../base/problems.js';
import { suggest } from '../../base/suggest.js';
import { quote } from '../../base/text.js';
import { numberOf, type Value } from './arithmetic.js';
import { BYTES, pastLimit, type Budget } from './budget.js';
import type { Reference } from './syntax.js';

/** The value of what could not be computed. Its error has been reported. */
export const UNKNOWN = NaN;

const VALUES_SHOWN = 6;

export interface Binding {
  readonly name: string;
  value: Value;
}

/** The variables of one call. Names include their indices, as in `x{1,2}`. */
class Frame {
  readonly locals = new Map<string, Value>();
  /** The variables of the open ranges, the outermost first. */
  readonly bindings: Binding[] = [];
  result?: Value;
  bytes = 0;

  constructor(readonly caller?: Frame) {}
}

const baseOf = (key: string): string => key.split('{', 1)[0];

export class Variables {
  readonly #top = new Frame();
  readonly globals = this.#top.locals;
  frame = this.#top;
  callDepth = 0;
  #count = 0;

  constructor(private readonly budget: Budget) {}

  enter(): void {
    this.frame = new Frame(this.frame);
    this.callDepth++;
  }

  leave(): void {
    const { locals, bytes, caller = this.#top } = this.frame;
    this.#count -= locals.size;
    this.budget.release(bytes);
    this.frame = caller;
    this.callDepth--;
  }

  #binding(key: string): Binding | undefined {
    const { bindings } = this.frame;
    for (let rank = bindings.length - 1; rank >= 0; rank--)
      if (bindings[rank].name === key) return bindings[rank];
    return undefined;
  }

  /** The value of a variable of a range or of the running module. */
  local(key: string): Value | undefined {
    return this.#binding(key)?.value ?? (this.frame.caller && this.frame.locals.get(key));
  }

  /** Whether assigning this name here would assign a global. */
  isGlobal(key: string): boolean {
    return this.local(key) === undefined && (!this.frame.caller || this.globals.has(key));
  }

  assign(key: string, value: Value, place: Place): void {
    const binding = this.#binding(key);
    if (binding) binding.value = value;
    else this.declare(key, value, place, this.isGlobal(key) ? this.#top : this.frame);
  }

  declare(key: string, value: Value, place: Place, frame = this.frame): void {
    const { size } = frame.locals;
    if (frame.locals.set(key, value).size === size) return;
    if (++this.#count > ACTIVE_LIMITS.objects) throw pastLimit(ACTIVE_LIMITS.objects, 'variables', place);
    const bytes = BYTES.name + BYTES.character * key.length;
    frame.bytes += bytes;
    this.budget.hold(bytes, place);
  }

  unknown(key: string, reference: Reference): InputError {
    const { bindings, locals } = this.frame;
    const keys = [...bindings.map(({ name }) => name), ...locals.keys(), ...this.globals.keys()];
    const sibling = keys.find((each) => baseOf(each) === reference.name);
    const fix = sibling
      ? `There is ${quote(sibling)}, but nothing has assigned this one.`
      : suggest(reference.name, keys.map(baseOf));
    return new MissingError(`unknown variable ${quote(key)}`, reference, fix);
  }

  /** The current variables for an error message, as in ` (i = 3, n = 8)`. */
  describe(): string {
    const { bindings, locals, caller } = this.frame;
    const shown = new Map<string, Value>();
    const show = (name: string, value: Value): void => {
      if (shown.size < VALUES_SHOWN && !shown.has(name) && !name.endsWith('}') && !Number.isNaN(value))
        shown.set(name, value);
    };
    for (const { name, value } of bindings.toReversed()) show(name, value);
    if (caller) for (const [name, value] of locals) show(name, value);
    const values = [...shown].map(([name, value]) => `${name} = ${numberOf(value)}`);
    return values.length > 0 ? ` (${values.join(', ')})` : '';
  }
}
