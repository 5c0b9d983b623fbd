// `--trace` for active membranes. The configurations are the engine's, and the reference says which rules led there.
import type { ActiveState } from '../../../coordinator/active/state.js';
import { sortedEntries } from '../../active/model/object-names.js';
import { membranesOf, sizeOfPiece } from '../../active/model/pieces.js';
import { skinKey } from '../../active/model/random-choice.js';
import { formatMultiset, formatRule } from '../../active/model/spelling.js';
import { Stepper, type Application } from '../../active/model/step.js';
import { CHARGE_SIGNS, preorder, type ActiveSystem, type Membrane } from '../../active/model/system.js';
import { wrapped } from '../../base/tables.js';
import { counted, formatCount, printable } from '../../base/words.js';
import type { TracedSteps } from '../trace-choice.js';

const MOST_TRACED = { membranes: 1000, values: 200_000 };

export class ActiveTracer {
  #step = -1;
  /** After that step, unless it was too large. */
  #skin: Membrane | undefined;

  constructor(
    private readonly system: ActiveSystem,
    readonly steps: TracedSteps,
  ) {}

  async #wholeSkin({ skin, bulk, membranes }: ActiveState): Promise<Membrane | undefined> {
    if (membranes > MOST_TRACED.membranes) return undefined;
    const children: Membrane[] = [];
    let values = 0;
    for await (const piece of bulk.pieces()) {
      if ((values += sizeOfPiece(piece)) > MOST_TRACED.values) return undefined;
      children.push(...membranesOf(piece));
    }
    return { ...skin.membrane, objects: new Map(skin.membrane.objects), children };
  }

  #listed(title: string, objects: Membrane['objects'], indent: string): string[] {
    const text = `${title} ${formatMultiset(sortedEntries(objects, this.system), this.system)}`;
    return wrapped(text, `${indent}    `).map((line, rank) =>
      rank === 0 ? indent + line.trimStart() : line,
    );
  }

  #configurationLines(membrane: Membrane, numbers: Iterator<number, undefined>, indent: string): string[] {
    const { label, charge, objects, children } = membrane;
    const title = `${numbers.next().value}: ${CHARGE_SIGNS[charge]}[]'${this.system.labels[label]}`;
    return [
      ...this.#listed(title, objects, indent),
      ...children.flatMap((child) => this.#configurationLines(child, numbers, `${indent}  `)),
    ];
  }

  /** Uses the configuration up. */
  #ruleLines(before: Membrane, { run, done }: ActiveState): string[] {
    const applied = new Map<Membrane, readonly Application[]>(
      [...preorder([before])].map((each) => [each, []]),
    );
    const stepper = new Stepper(run.book, { onSelection: (membrane, own) => applied.set(membrane, own) });
    stepper.step(before, { gains: new Map() }, run.choice === 'random' ? skinKey(run.seed, done) : undefined);
    return [...applied.values()].flatMap((own, number) =>
      own.map(
        ([rule, times]) =>
          `  in ${number}: ${formatRule(this.system.rules[rule], this.system)}${times > 1 ? `   (${formatCount(times)} times)` : ''}`,
      ),
    );
  }

  /** A step that a recovery runs again is not shown again. */
  readonly watch = async (state: ActiveState): Promise<void> => {
    if (state.done <= this.#step || !this.steps.needs(state.done)) return;
    const rules = this.#skin && this.#step === state.done - 1 ? this.#ruleLines(this.#skin, state) : [];
    const skin = (this.#skin = await this.#wholeSkin(state));
    this.#step = state.done;
    if (!this.steps.has(state.done)) return;
    const lines = [
      `step ${state.done}`,
      ...rules,
      ...this.#listed('environment:', state.skin.environment, '  '),
      ...this.#configurationLines(
        skin ?? state.skin.membrane,
        new Array<number>(skin ? state.membranes : 1).keys(),
        '  ',
      ),
      ...(skin
        ? []
        : [`    and ${counted(state.membranes - 1, 'membrane')} inside, too much to show with their rules`]),
    ];
    await this.steps.show(lines.map(printable));
  };
}
