// One plan serves many runs, whose settings are data. But some values decide what is compiled, as a count or a whole
// exponent does. Each such decision is noted, and a plan serves only the runs for which all fall alike.
import { constantValue, number, partsOf, replaceParts, type Expression } from './expression.js';
import { MOST_MULTIPLIED_EXPONENT } from './limits.js';
import { parameterValue } from './parameter-value.js';

/** For each place where a number can stand: whether this value is compiled in. */
const IS_COMPILED_IN = {
  key: () => true,
  exponent: (value) => Number.isInteger(value) && Math.abs(value) <= MOST_MULTIPLIED_EXPONENT,
  /** Arithmetic on `id`, `step` and `count` is exact with a whole constant. */
  besideWhole: (value) => Number.isInteger(value),
  /** A comparison with those is exact anyway, unless f32 rounds the constant. */
  comparedWithWhole: (value) => Number.isInteger(value) && Math.abs(value) >= 2 ** 24,
} satisfies Record<string, (value: number) => boolean>;

export type Use = keyof typeof IS_COMPILED_IN;

export const isVaried = (expression: Expression): boolean =>
  partsOf(expression).some(({ kind }) => kind === 'varied');

/** With the numbers of the run that has these settings. By default, of the one that was read. */
export const withValues = (expression: Expression, settings?: ArrayLike<number>): Expression =>
  replaceParts(expression, (part) => {
    if (part.kind !== 'varied') return undefined;
    if (!settings) return number(part.value);
    const { source } = part;
    return number(
      typeof source === 'number' ? settings[source] : (parameterValue(withValues(source, settings)) ?? NaN),
    );
  });

export const presentValue = (expression: Expression): number | undefined =>
  constantValue(withValues(expression));

export class Decisions {
  readonly #noted = new Map<string, { readonly constant: Expression; readonly use: Use }>();

  /** Gives the constant with its present values, if those are to be compiled in. */
  settle(constant: Expression, use: Use): Expression | undefined {
    const value = isVaried(constant) ? presentValue(constant) : undefined;
    if (value === undefined) return undefined;
    const name = JSON.stringify([use, constant], (key, part: { kind?: string }) =>
      part?.kind === 'varied' ? { ...part, value: undefined } : part,
    );
    this.#noted.set(name, { constant, use });
    return IS_COMPILED_IN[use](value) ? withValues(constant) : undefined;
  }

  /** Compiles in all that is varied in it. */
  fix(expression: Expression): Expression {
    return replaceParts(expression, (part) =>
      part.kind === 'varied' ? this.settle(part, 'key') : undefined,
    );
  }

  /** It is the same for all plans that took the same decisions, however those fell. Without any, it is empty. */
  get name(): string {
    return [...this.#noted.keys()].join();
  }

  /** How they fall for a run. */
  outcomeFor(settings: ArrayLike<number>): string {
    return Array.from(this.#noted.values(), ({ constant, use }) => {
      const value = constantValue(withValues(constant, settings)) ?? NaN;
      return IS_COMPILED_IN[use](value) ? value : '';
    }).join();
  }
}
