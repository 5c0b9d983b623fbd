// Sorts the settings of a trial by the plan that serves them, and reads the system once for each such group.
import { addTo } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import type { Subject, Variant } from './subject.js';

export type Group = { readonly settings: Uint32Array } & (
  { readonly variant: Variant } | { readonly refusal: InputError }
);

/** A search meets the same few again in each generation. */
const MOST_KEPT = 16;

export class Grouper {
  readonly #kept: { variant: Variant; outcome: string }[] = [];

  /** `first` was read for these settings. */
  constructor(
    private readonly subject: Subject,
    private readonly first: Variant,
    settings: ArrayLike<number>,
  ) {
    this.#keep(first, settings);
  }

  /** The one that serves every setting, if there is one. */
  get universal(): Variant | undefined {
    return this.first.decisions?.name === '' ? this.first : undefined;
  }

  #keep(variant: Variant, settings: ArrayLike<number>): Variant {
    if (variant.decisions) this.#kept.unshift({ variant, outcome: variant.decisions.outcomeFor(settings) });
    this.#kept.splice(MOST_KEPT);
    return variant;
  }

  async #variantFor(settings: ArrayLike<number>): Promise<Variant | InputError> {
    const known = this.#kept.find(
      ({ variant, outcome }) => variant.decisions?.outcomeFor(settings) === outcome,
    );
    try {
      return known?.variant ?? this.#keep(await this.subject.variantFor(settings), settings);
    } catch (error) {
      if (error instanceof InputError) return error;
      throw error;
    }
  }

  /** `values` are those of all settings, and `open` the ranks of those to sort. */
  async *groupsOf(open: Uint32Array, values: Float64Array): AsyncGenerator<Group> {
    const { valueCount } = this.subject;
    const valuesOf = (setting: number): Float64Array =>
      values.subarray(setting * valueCount, (setting + 1) * valueCount);
    const [taken, sorted] = [new Set<number>(), new Map<string, Map<string, number[]>>()];
    const alike = ({ decisions }: Variant, setting: number): number[] => {
      if (!decisions) return [setting];
      const byOutcome = sorted.get(decisions.name) ?? new Map<string, number[]>();
      if (byOutcome.size === 0)
        for (const each of open) addTo(byOutcome, decisions.outcomeFor(valuesOf(each)), each);
      sorted.set(decisions.name, byOutcome);
      return byOutcome.get(decisions.outcomeFor(valuesOf(setting)))?.filter((each) => !taken.has(each)) ?? [];
    };
    for (const setting of open) {
      if (taken.has(setting)) continue;
      const variant = await this.#variantFor(valuesOf(setting));
      const settings = Uint32Array.from(variant instanceof InputError ? [setting] : alike(variant, setting));
      for (const each of settings) taken.add(each);
      yield variant instanceof InputError ? { settings, refusal: variant } : { settings, variant };
    }
  }
}
