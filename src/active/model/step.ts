// One step of a tree of membranes, written for clarity and not for speed. The other engines must equal it.
import { addAll, stockOf, type Stock } from './multisets.js';
import { childKey, deal, firstServed, goesFirst, priorityOf, type Key } from './random-choice.js';
import type { RuleBook } from './rule-book.js';
import { kindOf, type Membrane, type Multiset, type Outcome } from './system.js';

export type Application = readonly [rule: number, times: number];

/** What a membrane meets outside itself. */
export interface Parent {
  /** The objects from before the step that no rule has taken yet. The environment gives none. */
  readonly stock?: Stock;
  /** What arrives in this step, and so cannot be used before the next. */
  readonly gains: Multiset;
}

export interface StepHooks {
  /** Is told of each membrane that has been stepped or copied, and the objects that it now has. */
  readonly onMembrane?: (objects: number) => void;
  readonly onSelection?: (membrane: Membrane, applied: readonly Application[]) => void;
}

/** A membrane without a stock around it is the skin. Without a key, rules are tried in the order of declaration. */
export class Stepper {
  constructor(
    private readonly book: RuleBook,
    private readonly hooks: StepHooks = {},
  ) {}

  #candidates(membrane: Membrane, around?: Stock): number[] {
    const { book } = this;
    const kind = kindOf(membrane);
    const own: number[] = [];
    for (const object of membrane.objects.keys()) for (const rule of book.on(kind, object)) own.push(rule);
    return around
      ? own.concat(book.sendInsTo(kind).filter((rule) => around.has(book.rules[rule].object)))
      : own.filter((rule) => ['evolution', 'sendOut'].includes(book.rules[rule].type));
  }

  /** Whether any rule applies, in it or below it. */
  isLive(membrane: Membrane, around?: Stock): boolean {
    return (
      this.#candidates(membrane, around).length > 0 ||
      membrane.children.some((child) => this.isLive(child, stockOf(membrane.objects)))
    );
  }

  /** Takes the objects of the rules that it picks, and gives those in the order of declaration. */
  select(membrane: Membrane, around?: Stock, key?: Key): Application[] {
    const [{ book }, { objects }] = [this, membrane];
    const applied: Application[] = [];
    let isEngaged = false;
    for (const rule of this.#candidates(membrane, around).sort(
      (a, b) => priorityOf(key, a) - priorityOf(key, b),
    )) {
      const { type, object } = book.rules[rule];
      const stock = type === 'sendIn' && around ? around : stockOf(objects);
      if (!stock.has(object)) continue;
      if (type === 'evolution') {
        applied.push(...this.#evolutions(membrane, rule, key));
        objects.delete(object);
      } else if (!isEngaged) {
        applied.push([rule, 1]);
        stock.take(object);
        isEngaged = true;
      }
    }
    return applied.sort(([a], [b]) => a - b);
  }

  #evolutions(membrane: Membrane, rule: number, key?: Key): Application[] {
    const { book } = this;
    const { object } = book.rules[rule];
    const copies = membrane.objects.get(object) ?? 0;
    if (!key) return [[rule, copies]];
    const rivals = book.on(kindOf(membrane), object).filter((each) => book.rules[each].type === 'evolution');
    const shares = rivals.length > 1 ? deal(key, rivals[0], copies, rivals.length) : [copies];
    return rivals.map((each, rank): Application => [each, shares[rank]]).filter(([, times]) => times > 0);
  }

  /** Gives the membranes that replace it, after which it must not be used. `gains` are from children that are held elsewhere. */
  step(membrane: Membrane, parent: Parent, key?: Key, gains: Multiset = new Map()): Membrane[] {
    const { label, objects } = membrane;
    const early = goesFirst(key) ? this.select(membrane, parent.stock, key) : undefined;
    const children = this.#stepAll(membrane.children, { stock: stockOf(objects), gains }, key);
    const applied = early ?? this.select(membrane, parent.stock, key);
    this.hooks.onSelection?.(membrane, applied);

    addAll(objects, gains);
    let { charge } = membrane;
    let [isDissolved, daughters]: [boolean, readonly Outcome[]] = [false, []];
    for (const [rule, times] of applied) {
      const { type, outcomes } = this.book.rules[rule];
      if (type === 'division') daughters = outcomes;
      else
        addAll(
          type === 'evolution' || type === 'sendIn' ? objects : parent.gains,
          outcomes[0].products,
          times,
        );
      if (outcomes[0].charge !== membrane.charge) charge = outcomes[0].charge;
      isDissolved ||= type === 'dissolution';
    }

    if (isDissolved) {
      addAll(parent.gains, objects);
      return children;
    }
    const stepped = { label, charge, objects, children };
    this.hooks.onMembrane?.(objects.size);
    if (daughters.length === 0) return [stepped];
    return [stepped, this.copy(stepped)].map((daughter, rank) => {
      addAll(daughter.objects, daughters[rank].products);
      return { ...daughter, charge: daughters[rank].charge };
    });
  }

  #stepAll(siblings: readonly Membrane[], parent: Parent, key?: Key): Membrane[] {
    const first = firstServed(key, siblings.length);
    const successors = new Array<Membrane[]>(siblings.length);
    for (let rank = 0; rank < siblings.length; rank++) {
      const index = (first + rank) % siblings.length;
      successors[index] = this.step(siblings[index], parent, key && childKey(key, index));
    }
    return successors.flat();
  }

  copy({ label, charge, objects, children }: Membrane): Membrane {
    this.hooks.onMembrane?.(objects.size);
    return { label, charge, objects: new Map(objects), children: children.map((child) => this.copy(child)) };
  }
}
