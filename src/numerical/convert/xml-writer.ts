// XML as SimP and ENPSGPU read it: every part in its place, two operands to an operator, and their sizes stated.
import { InputError } from '../../base/errors.js';
import type { Problems } from '../../base/problems.js';
import { formatExact } from '../../base/words.js';
import type { Operator } from '../../kernel/operators.js';
import type { Expression } from '../model/expression.js';
import { MATHML_OPERATORS } from '../model/mathml-operators.js';
import { leafOf, type FlatProgram, type FlatSystem, type Part, type Replica } from './flat-system.js';
import { groupedBy, walk } from './tree.js';
import {
  allPrograms,
  operatorsOf,
  refuseOthers,
  spelled,
  warnOf,
  type Sizes,
  type Writer,
} from './writer.js';

const SIMP_OPERATORS: readonly Operator[] = ['add', 'sub', 'mul', 'div', 'pow', 'neg'];

const ELEMENTS: Partial<Record<Operator, string>> = {
  ...Object.fromEntries(
    Object.entries(MATHML_OPERATORS)
      .map(([element, operator]) => [operator, element] as const)
      .reverse(),
  ),
  // Negation is written as a product, since ENPSGPU's minus takes two operands.
  neg: 'times',
  log2: 'log',
};

/** A longer sum is left flat, since in pairs it would be nested too deeply. */
const MOST_PAIRED = 200;

const escaped = (text: string): string =>
  text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** An expression as MathML, and the number of its operators and leaves. */
function mathOf(expression: Expression, part: Part, replica: Replica): [text: string, size: number] {
  if (expression.kind !== 'apply') {
    const leaf = leafOf(expression, part, replica);
    return [typeof leaf === 'string' ? `<ci>${escaped(leaf)}</ci>` : `<cn>${formatExact(leaf)}</cn>`, 1];
  }
  const { operator } = expression;
  const operands: [string, number][] = operator === 'neg' ? [['<cn>-1</cn>', 1]] : [];
  for (const operand of expression.operands) operands.push(mathOf(operand, part, replica));
  const head = `<${ELEMENTS[operator]}/>${operator === 'log2' ? '<logbase><cn>2</cn></logbase>' : ''}`;
  const applied = (texts: readonly string[]): string => `<apply>${head}${texts.join('')}</apply>`;
  const texts = operands.map(([text]) => text);
  const size = operands.reduce((sum, [, each]) => sum + each, 0);
  if (!SIMP_OPERATORS.includes(operator) || texts.length > MOST_PAIRED)
    return [applied(texts), size + Math.max(1, texts.length - 1)];
  return [texts.reduce((left, right) => applied([left, right])), size + texts.length - 1];
}

/** The contents of each membrane. Siblings are sorted by their programs' order, which in PeP is that of H. */
function contentsOf({
  membranes,
  homes,
  programs,
}: Part): Record<'variables' | 'children', number[][]> & { rules: FlatProgram[][] } {
  const firsts = membranes.map(() => Infinity);
  programs.forEach(({ home }, rank) => (firsts[home] = Math.min(firsts[home], rank)));
  for (let home = membranes.length - 1; home > 0; home--)
    firsts[membranes[home].parent] = Math.min(firsts[membranes[home].parent], firsts[home]);
  const children = groupedBy([...membranes.keys()], membranes.length, (home) => membranes[home].parent).map(
    (siblings) => {
      const busy = siblings.filter((home) => firsts[home] < Infinity).sort((a, b) => firsts[b] - firsts[a]);
      return siblings.map((home) => (firsts[home] < Infinity ? (busy.pop() ?? home) : home));
    },
  );
  return {
    variables: groupedBy([...homes.keys()], membranes.length, (index) => homes[index]),
    rules: groupedBy(programs, membranes.length, ({ home }) => home),
    children,
  };
}

class XmlText {
  #mostTerms = 0;
  #largestProduction = 0;

  constructor(
    private readonly system: FlatSystem,
    private readonly sizes: Sizes,
  ) {}

  #variable({ own, variableName }: Part, index: number, { id, columns }: Replica): string {
    const { isInput, isOutput, stops } = own.model?.variables[index] ?? {};
    const marks = Object.entries({ input: isInput, output: isOutput, stop: stops && this.system.stops })
      .map(([mark, isSet]) => (isSet ? ` ${mark}="true"` : ''))
      .join('');
    this.sizes.variables++;
    return `  <variable initialValue="${formatExact(columns[index])}"${marks}>${escaped(variableName(index, id))}</variable>\n`;
  }

  *#rule(program: FlatProgram, part: Part, replica: Replica): Generator<string> {
    yield '  <rule>\n    <repartitionProtocol>';
    let terms = 0;
    for (const [coefficient, name] of this.system.termsOf(program, part, replica)) {
      yield `<repartitionVariable contribution="${formatExact(coefficient)}">${escaped(name)}</repartitionVariable>`;
      terms++;
    }
    const [math, size] = mathOf(program.production, part, replica);
    yield `</repartitionProtocol>\n    <productionFunction><math xmlns="http://www.w3.org/1998/Math/MathML">${math}</math></productionFunction>\n`;
    // With no variables to test, PeP's program always fires, as one without an enzyme does here.
    if (program.enzyme !== undefined && (program.dialect === 'simp' || program.reads.length > 0))
      yield `    <enzyme>${escaped(part.variableName(program.enzyme, replica.id))}</enzyme>\n`;
    yield '  </rule>\n';
    this.sizes.programs++;
    this.#mostTerms = Math.max(this.#mostTerms, terms);
    this.#largestProduction = Math.max(this.#largestProduction, size);
  }

  /** `inner` are the parts whose replicas its outermost membrane holds. */
  *#part(part: Part, inner: readonly Part[] = []): Generator<string> {
    const { variables, rules, children } = contentsOf(part);
    for (const replica of this.system.replicasOf(part)) {
      for (const [home, isEnd] of walk(children)) {
        if (isEnd) {
          for (const each of home === 0 ? inner : []) yield* this.#part(each);
          yield '</children></membrane>\n';
          continue;
        }
        this.sizes.membranes++;
        yield `<membrane name="${escaped(part.membraneName(home, replica.id))}"><region><memory>\n`;
        for (const index of variables[home]) yield this.#variable(part, index, replica);
        yield '</memory><rulesList>\n';
        for (const program of rules[home]) yield* this.#rule(program, part, replica);
        yield '</rulesList></region><children>\n';
      }
    }
  }

  *all(steps?: number): Generator<string> {
    const [outermost, ...inner] = this.system.parts;
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<membraneSystem xmlns="http://www.example.org" type="ENPS">\n';
    if (steps !== undefined) yield `<cycles>${steps}</cycles>\n`;
    yield* this.#part(outermost, inner);
    const { programs, variables } = this.sizes;
    yield `<parameters programs="${programs}" variables="${variables}" maxRPSize="${this.#mostTerms}" maxPFSize="${this.#largestProduction}"/>\n`;
    yield '</membraneSystem>\n';
  }
}

/** SimP reads a membrane's own variables, and feeds those of its parent and children too. */
function isOutOfReach(
  { home, reads, enzyme, terms }: FlatProgram,
  { homes, membranes }: Part,
  { parts }: FlatSystem,
): boolean {
  if ([...reads, ...(enzyme === undefined ? [] : [enzyme])].some((index) => homes[index] !== home))
    return true;
  return terms.some(({ target }) => {
    if (target.kind === 'skin') return home !== 0;
    if (target.kind === 'replicas') return parts[target.population + 1].homes[target.index] !== 0;
    const other = homes[target.index];
    return other !== home && membranes[home].parent !== other && membranes[other].parent !== home;
  });
}

/** The programs whose shares the XML file would add in another order than the model does. */
function reordered(part: Part): FlatProgram[] {
  const { children, rules } = contentsOf(part);
  const inFile = [...walk(children)].flatMap(([home, isEnd]) => (isEnd ? [] : rules[home]));
  const [ranks, lasts] = [new Map(inFile.map((program, rank) => [program, rank])), new Map<number, number>()];
  return part.programs.filter((program) => {
    const [rank, targets] = [
      ranks.get(program) ?? 0,
      program.terms.flatMap(({ target }) => (target.kind === 'own' ? target.index : [])),
    ];
    const isEarly = targets.some((index) => (lasts.get(index) ?? 0) > rank);
    for (const index of targets) lasts.set(index, Math.max(rank, lasts.get(index) ?? 0));
    return isEarly;
  });
}

function inspect(system: FlatSystem, problems: Problems): void {
  const programs = allPrograms(system);
  for (const program of programs) {
    refuseOthers(program, (operator) => operator in ELEMENTS, 'the XML', problems);
    if (program.choice?.rank !== 0) continue;
    const message = `${program.choice.membrane} fires one of its ${program.choice.count} programs at random, which the XML cannot express`;
    problems.add(
      new InputError(message, program.place, 'To have all of them fire, give each a membrane of its own.'),
    );
  }
  const foreign = (program: FlatProgram): Operator[] =>
    operatorsOf(program).filter((operator) => !SIMP_OPERATORS.includes(operator));
  const using = programs.filter((program) => foreign(program).length > 0);
  warnOf(
    using,
    `SimP and ENPSGPU lack ${spelled(using.flatMap(foreign))}, so only Vesicle can run`,
    problems,
  );
  const far = system.parts.flatMap((part) =>
    part.programs.filter((program) => isOutOfReach(program, part, system)),
  );
  warnOf(far, 'SimP cannot reach variables of distant membranes, as Vesicle and ENPSGPU can, in', problems);
  warnOf(
    system.parts.flatMap(reordered),
    'shares are added in another order, which may change the last digits, from',
    problems,
  );
}

export const xmlWriter: Writer = {
  dialect: 'simp',
  legalName: (name) => name,
  inspect,
  texts: (system, sizes, steps) => new XmlText(system, sizes).all(steps),
};
