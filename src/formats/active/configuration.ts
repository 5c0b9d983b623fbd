// The membranes at step 0, from @mu and @ms. They are filled last, so @ms may come before its membranes.
import { ACTIVE_LIMITS, type Membrane, type Multiset } from '../../active/model/system.js';
import { addTo } from '../../base/collections.js';
import { InputError, type Place } from '../../base/errors.js';
import { MissingError, type Problems } from '../../base/problems.js';
import { listOf } from '../../base/suggest.js';
import { quote } from '../../base/text.js';
import type { Alphabet } from './alphabet.js';
import { BYTES, FinalError, pastLimit, type Budget } from './budget.js';
import type { Filling, Label, Structure, WrittenMembrane } from './syntax.js';

interface Placed {
  readonly membrane: Membrane;
  /** The skin is at depth 1. */
  readonly depth: number;
}

/** The combined effect of the @ms statements for one label. */
interface Contents {
  /** The last statement with `=`, or else the first one. */
  readonly statement: Filling;
  readonly objects: Multiset;
  /** How many membranes existed before that `=`. They lose the objects that @mu gave them. */
  readonly replaced: number;
}

export class Configuration {
  #skin?: Membrane;
  readonly #byLabel = new Map<number, Placed[]>();
  readonly #contents = new Map<number, Contents>();
  readonly #warned = new Set<Filling>();
  #size = 0;

  constructor(
    private readonly alphabet: Alphabet,
    private readonly budget: Budget,
    private readonly problems: Problems,
  ) {}

  #grow(membranes: number, objects: number, place: Place): void {
    if ((this.#size += membranes + objects) > ACTIVE_LIMITS.initialSize)
      throw pastLimit(ACTIVE_LIMITS.initialSize, 'membranes and objects in them at step 0', place);
    this.budget.hold(BYTES.membrane * membranes + BYTES.heldObject * objects, place);
  }

  #make(written: WrittenMembrane, depth: number): Membrane {
    if (depth > ACTIVE_LIMITS.nesting) throw pastLimit(ACTIVE_LIMITS.nesting, 'levels of membranes', written);
    this.budget.descend(written);
    const label = this.alphabet.label(written.label);
    const objects = this.alphabet.multiset(written.terms);
    this.#grow(1, objects.size, written);
    const children = written.children.map((child) => this.#make(child, depth + 1));
    const membrane = { label, charge: written.charge, objects, children };
    addTo(this.#byLabel, label, { membrane, depth });
    this.budget.depth--;
    return membrane;
  }

  #noMembrane(label: number, place: Label): InputError {
    const { labels } = this.alphabet.names;
    const known = [...this.#byLabel.keys()].sort((a, b) => a - b).map((each) => labels[each]);
    return new MissingError(
      `no membrane has the label ${quote(labels[label])}`,
      place,
      `The labels are ${listOf(known)}.`,
    );
  }

  build(statement: Structure): void {
    const { parent, membrane } = statement;
    if (!parent) {
      if (this.#skin)
        throw new InputError(
          '@mu is set a second time',
          statement,
          "To add a membrane, write @mu(h) += []'k.",
        );
      this.#skin = this.#make(membrane, 1);
      return;
    }
    if (!this.#skin)
      throw new MissingError('there is no membrane to add to yet', statement, 'Set @mu first.');
    const label = this.alphabet.label(parent);
    const parents = this.#byLabel.get(label);
    if (!parents) throw this.#noMembrane(label, parent);
    // A copy, since the new membranes may have the same label.
    for (const placed of parents.slice()) {
      this.budget.turn(statement);
      placed.membrane.children.push(this.#make(membrane, placed.depth + 1));
    }
  }

  fill(statement: Filling): void {
    const { alphabet } = this;
    const label = alphabet.label(statement.label);
    const added = alphabet.multiset(statement.terms);
    let contents = this.#contents.get(label);
    if (!contents || !statement.adds) {
      if (contents?.statement === statement && !this.#warned.has(statement)) {
        this.#warned.add(statement);
        const message = `this replaces what it put in ${quote(alphabet.names.labels[label])} before: to add to it, write "+="`;
        this.problems.warn({ message, place: statement });
      }
      this.#grow(0, -(contents?.objects.size ?? 0), statement);
      const replaced = statement.adds ? 0 : (this.#byLabel.get(label)?.length ?? 0);
      this.#contents.set(label, (contents = { statement, objects: new Map(), replaced }));
    }
    const { objects } = contents;
    const { size } = objects;
    for (const [object, count] of added) alphabet.add(objects, object, count, statement);
    this.#grow(0, objects.size - size, statement);
  }

  #addContents(label: number, { statement, objects, replaced }: Contents): void {
    const placed = this.#byLabel.get(label);
    if (!placed) throw this.#noMembrane(label, statement.label);
    this.#size -= objects.size;
    placed.forEach(({ membrane: { objects: held } }, rank) => {
      const { size } = held;
      if (rank < replaced) held.clear();
      for (const [object, count] of objects) this.alphabet.add(held, object, count, statement);
      this.#grow(0, held.size - size, statement);
    });
  }

  /** Fills the membranes, and returns the skin. */
  finish(main: Place): Membrane {
    if (!this.#skin)
      throw new MissingError(
        'the system has no membranes: @mu is never set',
        main,
        "Add a line like @mu = [[]'2]'1;",
      );
    const failed = new Set<Filling>();
    for (const [label, contents] of this.#contents) {
      try {
        if (!failed.has(contents.statement)) this.#addContents(label, contents);
      } catch (error) {
        if (error instanceof FinalError) throw error;
        failed.add(contents.statement);
        this.problems.add(error);
      }
    }
    return this.#skin;
  }
}
