// The shape of a unit is all of it but its names and its numbers.
import type { Expression } from '../../model/expression.js';
import type { ProgramForm } from '../../model/program-table.js';
import type { Model } from '../../model/swarm.js';
import { ratiosOf, type Division, type Unit } from './units.js';

export interface Shape {
  readonly members: readonly Unit[];
  /** The skin gives them shares, or holds one of their enzymes. */
  readonly isFed: boolean;
  readonly feedsSkin: boolean;
}

interface Exponent {
  readonly rank: number;
  /** It is the whole exponent, and not a part of one. */
  readonly isBare: boolean;
}

function exponentsIn(expression: Expression, isInside = false, found: Exponent[] = []): Exponent[] {
  if (expression.kind === 'number' && isInside) found.push({ rank: expression.value, isBare: false });
  if (expression.kind !== 'apply') return found;
  for (const [position, operand] of expression.operands.entries()) {
    const isExponent = expression.operator === 'pow' && position === 1;
    if (isExponent && !isInside && operand.kind === 'number')
      found.push({ rank: operand.value, isBare: true });
    else exponentsIn(operand, isInside || isExponent, found);
  }
  return found;
}

const isEverWhole = (value: number): boolean =>
  Number.isInteger(value) || Number.isInteger(Math.fround(value));

/** In order of first appearance. */
export function shapesOf({ variables, programs }: Model, { skin, units, set }: Division): Shape[] {
  // A variable's index within its unit. The skin's count down from -1.
  const local = new Int32Array(variables.length);
  skin.variables.forEach((index, rank) => (local[index] = -1 - rank));
  for (const unit of units) unit.variables.forEach((index, rank) => (local[index] = rank));
  const exponents = new Map<ProgramForm, Exponent[]>();

  const shapes = new Map<string, Shape & { members: Unit[] }>();
  for (const unit of units) {
    const key: (number | string)[] = [unit === set ? 'set' : '', unit.variables.length, unit.feeds.length];
    let [isFed, feedsSkin] = [unit.feeds.length > 0, false];
    for (const { program, variable } of unit.feeds) key.push(program, local[variable]);
    for (const program of unit.programs) {
      const form = programs.formOf(program);
      key.push(form.id);
      programs.variablesOf(program).forEach((index, rank) => {
        key.push(local[index]);
        if (local[index] >= 0) return;
        if (form.hasEnzyme && rank === form.reads) isFed = true;
        else feedsSkin = true;
      });
      // A constant whole exponent is computed by multiplying, so it belongs to the code.
      if (!exponents.has(form)) exponents.set(form, exponentsIn(form.production));
      for (const { rank, isBare } of exponents.get(form) ?? []) {
        const value = programs.numbersOf(program)[rank];
        key.push(isBare && !isEverWhole(value) ? 'real' : Object.is(value, -0) ? '-0' : value);
      }
    }
    for (const index of unit.variables) if (variables[index].stops) key.push(`stop ${local[index]}`);

    const text = key.join();
    const shape = shapes.get(text) ?? { members: [], isFed, feedsSkin };
    shape.members.push(unit);
    shapes.set(text, shape);
  }
  return [...shapes.values()];
}

/** The ratios of its feeds and then, program by program, the numbers of the production and the ratios. */
export function numbersOf({ programs }: Model, unit: Unit): number[] {
  const all = unit.feeds.map(({ ratio }) => ratio);
  for (const program of unit.programs) {
    const [numbers, { literals }] = [programs.numbersOf(program), programs.formOf(program)];
    for (let rank = 0; rank < literals; rank++) all.push(numbers[rank]);
    for (const ratio of ratiosOf(numbers, literals)) all.push(ratio);
  }
  return all;
}
