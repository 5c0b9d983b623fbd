// A model's programs, stored as shared forms and the variables and numbers that fill them.
// A flat file of a million programs has a few dozen forms, and folding compares forms, not trees.
import type { Place, Source } from '../../base/errors.js';
import { mapOperands, number, operandsOf, variable, type Expression } from './expression.js';
import type { Choice, Dialect, WrittenProgram } from './written-program.js';

/**
 * A program with its variables and numbers left open. Its variables are those of the production, then the
 * enzyme, then the targets. Its numbers are those of the production, then the coefficients.
 */
export interface ProgramForm {
  readonly id: number;
  /** Each leaf holds its rank among the variables, or among the numbers. */
  readonly production: Expression;
  readonly reads: number;
  readonly literals: number;
  readonly hasEnzyme: boolean;
  readonly terms: number;
}

export const firstTargetOf = ({ reads, hasEnzyme }: ProgramForm): number => reads + Number(hasEnzyme);

type Leaf<Kind> = Extract<Expression, { kind: Kind }>;

/** Visits the leaves from left to right. */
export function replaceLeaves(
  expression: Expression,
  ofVariable: (leaf: Leaf<'variable'>) => Expression,
  ofNumber: (leaf: Leaf<'number'>) => Expression = (leaf) => leaf,
): Expression {
  if (expression.kind === 'variable') return ofVariable(expression);
  if (expression.kind === 'number') return ofNumber(expression);
  return mapOperands(expression, (operand) => replaceLeaves(operand, ofVariable, ofNumber));
}

function keyOf(expression: Expression): string {
  if (expression.kind === 'fixed') return String(expression.value);
  let key = `${expression.kind === 'apply' ? expression.operator : expression.kind}(`;
  for (const operand of operandsOf(expression)) key += `${keyOf(operand)} `;
  return `${key})`;
}

export class ProgramTable implements Iterable<WrittenProgram> {
  readonly #formsByKey = new Map<string, ProgramForm>();
  readonly #forms: ProgramForm[] = [];
  readonly #homes: number[] = [];
  readonly #variables: number[] = [];
  readonly #numbers: number[] = [];
  readonly #variableStarts = [0];
  readonly #numberStarts = [0];
  readonly #sources: Source[] = [];
  readonly #offsets: number[] = [];
  readonly #choices = new Map<number, Choice>();

  constructor(readonly dialect: Dialect) {}

  get hasChoices(): boolean {
    return this.#choices.size > 0;
  }

  get length(): number {
    return this.#forms.length;
  }

  /** The form of a program, and the leaves of its production in the form's order. */
  open(
    written: Expression,
    hasEnzyme: boolean,
    terms: number,
  ): { form: ProgramForm; variables: Leaf<'variable'>[]; numbers: Leaf<'number'>[] } {
    const variables: Leaf<'variable'>[] = [];
    const numbers: Leaf<'number'>[] = [];
    const production = replaceLeaves(
      written,
      (leaf) => variable(variables.push(leaf) - 1),
      (leaf) => number(numbers.push(leaf) - 1),
    );
    const key = `${keyOf(production)} ${hasEnzyme} ${terms}`;
    const id = this.#formsByKey.size;
    const form = this.#formsByKey.get(key) ?? {
      id,
      production,
      reads: variables.length,
      literals: numbers.length,
      hasEnzyme,
      terms,
    };
    this.#formsByKey.set(key, form);
    return { form, variables, numbers };
  }

  add(
    home: number,
    form: ProgramForm,
    variables: readonly number[],
    numbers: readonly number[],
    place: Place,
    choice?: Choice,
  ): void {
    if (choice) this.#choices.set(this.length, choice);
    this.#sources.push(place.source);
    this.#offsets.push(place.offset);
    this.#homes.push(home);
    this.#forms.push(form);
    for (const index of variables) this.#variables.push(index);
    for (const value of numbers) this.#numbers.push(value);
    this.#variableStarts.push(this.#variables.length);
    this.#numberStarts.push(this.#numbers.length);
  }

  /** The index of the membrane that holds it. */
  homeOf(program: number): number {
    return this.#homes[program];
  }

  formOf(program: number): ProgramForm {
    return this.#forms[program];
  }

  variablesOf(program: number): number[] {
    return this.#variables.slice(this.#variableStarts[program], this.#variableStarts[program + 1]);
  }

  numbersOf(program: number): number[] {
    return this.#numbers.slice(this.#numberStarts[program], this.#numberStarts[program + 1]);
  }

  at(program: number): WrittenProgram {
    const [form, variables, numbers] = [
      this.formOf(program),
      this.variablesOf(program),
      this.numbersOf(program),
    ];
    return {
      production: replaceLeaves(
        form.production,
        ({ index }) => variable(variables[index]),
        ({ value }) => number(numbers[value]),
      ),
      enzyme: form.hasEnzyme ? variables[form.reads] : undefined,
      terms: variables.slice(firstTargetOf(form)).map((index, term) => ({
        coefficient: numbers[form.literals + term],
        target: { kind: 'own', index },
      })),
      dialect: this.dialect,
      choice: this.#choices.get(program),
      home: this.#homes[program],
      place: { source: this.#sources[program], offset: this.#offsets[program] },
    };
  }

  *[Symbol.iterator](): Generator<WrittenProgram> {
    for (let program = 0; program < this.length; program++) yield this.at(program);
  }
}
