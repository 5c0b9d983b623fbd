// The skin of a system with active membranes, and the environment. It knows its children only by their kinds.
import type { StepReport } from '../../src/active/engines/engine.js';
import { addAll } from '../../src/active/model/multisets.js';
import { goesFirst, type Key } from '../../src/active/model/random-choice.js';
import type { RuleBook } from '../../src/active/model/rule-book.js';
import { Stepper } from '../../src/active/model/step.js';
import { kindOf, type Membrane, type Multiset } from '../../src/active/model/system.js';

export interface Offers {
  /** The skin's objects that some child has a send-in for. */
  readonly supply: Multiset;
  /** Some are fewer than the children that might take them. */
  readonly isContested: boolean;
}

export class Skin {
  readonly #stepper: Stepper;

  constructor(
    private readonly book: RuleBook,
    /** Without its children. */
    public membrane: Membrane,
    readonly environment: Multiset,
    /** How many children it has of each kind. */
    readonly census: Multiset,
  ) {
    this.#stepper = new Stepper(book);
  }

  /** Whether a rule of its own applies, or a child's send-in. */
  get isLive(): boolean {
    return this.#stepper.isLive(this.membrane) || this.offers().supply.size > 0;
  }

  offers(key?: Key): Offers {
    const { book, census } = this;
    const left = goesFirst(key) ? this.#stepper.copy(this.membrane) : this.membrane;
    // Its step picks the same rules again, since the children take nothing of theirs.
    if (goesFirst(key)) this.#stepper.select(left, undefined, key);
    const supply: Multiset = new Map();
    let isContested = false;
    for (const [object, count] of left.objects) {
      const rules = book.sendInsOf(object);
      if (rules.length === 0) continue;
      let takers = 0;
      for (const kind of new Set(rules.map((rule) => kindOf(book.rules[rule]))))
        takers += census.get(kind) ?? 0;
      if (takers > 0) supply.set(object, count);
      isContested ||= count < takers;
    }
    return { supply, isContested };
  }

  /** After its children's. */
  step(reports: readonly StepReport[], key?: Key): void {
    const gains: Multiset = new Map();
    for (const { taken, given, census } of reports) {
      addAll(this.membrane.objects, taken, -1);
      addAll(gains, given);
      addAll(this.census, census);
    }
    [this.membrane] = this.#stepper.step(this.membrane, { gains: this.environment }, key, gains);
  }
}
