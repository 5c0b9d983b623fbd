// Writes a PeP file, in the forms that PeP itself reads correctly.
import { InputError } from '../../base/errors.js';
import type { Problems } from '../../base/problems.js';
import { listOf } from '../../base/suggest.js';
import { counted } from '../../base/words.js';
import { constantValue } from '../model/expression.js';
import { FUNCTIONS } from '../model/pep-operators.js';
import { fullName } from '../model/swarm.js';
import { leafOf, type FlatProgram, type FlatSystem, type Part, type Replica } from './flat-system.js';
import { canWrite, decimalOf, productionOf, wholeCoefficients } from './pep-expressions.js';
import { isDead, layoutOf, type Holder, type Layout } from './pep-layout.js';
import { groupedBy, walk } from './tree.js';
import { allPrograms, operatorsOf, refuseOthers, warnOf, type Sizes, type Writer } from './writer.js';

/** PeP takes a name that begins like a function for that function. */
const MISREAD = new RegExp(
  `^(\\d|(H|structure|exp)$|${[...FUNCTIONS.keys()].filter((name) => name !== 'exp').join('|')})`,
);

/** The suffix of membranes that the writer adds. Other names that end like it are changed. */
const ADDED = '_part';

function legalName(name: string): string {
  const word = name.replace(/[^\p{L}\p{N}_]/gu, '_').replace(new RegExp(`${ADDED}\\d+$`), '$&_');
  return MISREAD.test(word) ? `v_${word}` : word;
}

const nameOf = (
  { membraneName }: Part,
  { home, added }: Pick<Holder, 'home' | 'added'>,
  id: number,
): string => membraneName(home, id) + (added ? ADDED + added : '');

class PepText {
  readonly #layouts: ReadonlyMap<Part, Layout>;

  constructor(
    private readonly system: FlatSystem,
    private readonly sizes: Sizes,
  ) {
    this.#layouts = new Map(system.parts.map((part) => [part, layoutOf(part)]));
  }

  *#labels(): Generator<string> {
    for (const [part, { holders }] of this.#layouts) {
      for (let id = 0; id < part.count; id++)
        for (const holder of holders)
          yield `${this.sizes.membranes++ > 0 ? ', ' : ''}${nameOf(part, holder, id)}`;
    }
  }

  *#structure(part: Part, inner: readonly Part[] = []): Generator<string> {
    const { membranes, count } = part;
    const children = groupedBy([...membranes.keys()], membranes.length, (home) => membranes[home].parent);
    const added = groupedBy(
      this.#layouts.get(part)?.holders.filter((each) => each.added) ?? [],
      membranes.length,
      ({ home }) => home,
    );
    for (let id = 0; id < count; id++) {
      for (const [home, isEnd] of walk(children)) {
        for (const each of isEnd && home === 0 ? inner : []) yield* this.#structure(each);
        yield ` ${isEnd ? ']' : '['}${nameOf(part, { home }, id)}`;
        for (const holder of isEnd ? [] : added[home])
          yield ` [${nameOf(part, holder, id)} ]${nameOf(part, holder, id)}`;
      }
    }
  }

  #program(program: FlatProgram, part: Part, replica: Replica): string {
    const terms = [...this.system.termsOf(program, part, replica)];
    const coefficients = wholeCoefficients(terms.map(([coefficient]) => coefficient));
    if (!Number.isFinite(coefficients.reduce((a, b) => a + b)))
      throw new InputError(
        `the coefficients of ${program.label} are too far apart to be whole numbers`,
        program.place,
      );
    const production = productionOf(program.production, (leaf) => leafOf(leaf, part, replica));
    const arrow =
      program.enzyme === undefined ? '->' : `[${part.variableName(program.enzyme, replica.id)} -> ]`;
    this.sizes.programs++;
    return `        pr = {${production} ${arrow} ${terms.map(([, name], rank) => `${decimalOf(Math.abs(coefficients[rank]))}|${name}`).join(' + ')}};\n`;
  }

  *#definitions(part: Part, { holders, enzymes }: Layout): Generator<string> {
    const { homes, membranes, variableName } = part;
    const variables = groupedBy([...homes.keys()], membranes.length, (index) => homes[index]);
    // An added membrane repeats an enzyme's declaration. It is written last, so that the real declaration wins.
    const ordered = holders.toSorted((a, b) => Number(Boolean(a.added)) - Number(Boolean(b.added)));
    for (const replica of this.system.replicasOf(part)) {
      const { id, columns } = replica;
      for (const holder of ordered) {
        const { home, added, programs } = holder;
        const own = added ? programs.slice(0, 1).flatMap(({ enzyme }) => enzyme ?? []) : variables[home];
        const lists = Object.entries({
          var: own.filter((index) => !enzymes.has(index)),
          E: own.filter((index) => enzymes.has(index)),
        }).filter(([, { length }]) => length > 0);
        yield `\n    ${nameOf(part, holder, id)} = {\n`;
        for (const [key, indices] of lists)
          yield `        ${key} = {${indices.map((index) => variableName(index, id)).join(', ')}};\n`;
        for (const program of programs) yield this.#program(program, part, replica);
        for (const [key, indices] of lists)
          yield `        ${key}0 = (${indices.map((index) => decimalOf(columns[index])).join(', ')});\n`;
        yield '    };\n';
      }
      this.sizes.variables += homes.length;
    }
  }

  *all(): Generator<string> {
    const [outermost, ...inner] = this.system.parts;
    yield 'num_ps = {\n    H = {';
    yield* this.#labels();
    yield '};\n    structure =';
    yield* this.#structure(outermost, inner);
    yield ';\n';
    for (const [part, layout] of this.#layouts) yield* this.#definitions(part, layout);
    yield '}\n';
  }
}

function inspect(system: FlatSystem, problems: Problems, steps?: number): void {
  const [programs, { warn }] = [allPrograms(system), problems];
  for (const program of programs.filter((each) => !isDead(each))) {
    refuseOthers(program, canWrite, 'PeP', problems);
    if (program.terms.some(({ coefficient }) => (constantValue(coefficient) ?? 1) < 0))
      problems.add(
        new InputError(
          `${program.label} has a negative coefficient, which PeP cannot express`,
          program.place,
        ),
      );
  }
  warnOf(
    programs.filter(isDead),
    'SimP never fires an enzymatic program without variables and PeP always does, so these are left out',
    problems,
  );
  warnOf(
    programs.filter((program) => operatorsOf(program).includes('exp')),
    'PeP has no exp, and a power of e may differ in the last digits, in',
    problems,
  );

  const moved = system.parts.flatMap((part) =>
    layoutOf(part).holders.flatMap((holder) => (holder.added ? holder.programs : [])),
  );
  const isMoved = new Set(moved);
  warnOf(
    moved.filter(({ place }) => place),
    'so that PeP fires them as they fire now, these get membranes of their own',
    problems,
  );
  const choosing = programs.filter(
    (program) => program.choice?.rank === 0 && (!system.isPlain || isMoved.has(program)),
  );
  warnOf(choosing, 'a seed will make other random choices, at', problems);

  if (steps !== undefined)
    warn({ message: `PeP has no length of a run, so the ${counted(steps, 'step')} must be asked for` });
  const variables = system.parts.flatMap(({ own }) => own.model?.variables ?? []);
  for (const [mark, key] of [
    ['stop', 'stops'],
    ['input', 'isInput'],
    ['output', 'isOutput'],
  ] as const) {
    const marked = variables.filter((each) => each[key]);
    if (marked.length > 0)
      warn({
        message: `PeP has no ${mark}="true", which is dropped from ${listOf(marked.map(fullName))}`,
        place: marked[0].place,
      });
  }
}

export const pepWriter: Writer = {
  dialect: 'pep',
  legalName,
  inspect,
  texts: (system, sizes) => new PepText(system, sizes).all(),
};
