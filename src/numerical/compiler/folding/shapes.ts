// Groups units by shape. Two units have the same shape if they differ only in their names and numbers.
import { formatExact } from '../../../base/words.js';
import { isPower, operandsOf, type Expression } from '../../model/expression.js';
import { firstTargetOf, type ProgramForm } from '../../model/program-table.js';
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
  /** True if the number is the entire exponent, and not a part of one. */
  readonly isBare: boolean;
}

function exponentsIn(expression: Expression, isInside = false, found: Exponent[] = []): Exponent[] {
  if (expression.kind === 'number' && isInside) found.push({ rank: expression.value, isBare: false });
  for (const [position, operand] of operandsOf(expression).entries()) {
    const isExponent = isPower(expression) && position === 1;
    if (isExponent && !isInside && operand.kind === 'number')
      found.push({ rank: operand.value, isBare: true });
    else exponentsIn(operand, isInside || isExponent, found);
  }
  return found;
}

/** The shapes, in order of first appearance. */
export function shapesOf({ variables, programs }: Model, { skin, units, set }: Division): Shape[] {
  // A variable's index within its unit. The skin's count down from -1.
  const local = new Int32Array(variables.length);
  skin.variables.forEach((index, rank) => (local[index] = -1 - rank));
  for (const unit of units) unit.variables.forEach((index, rank) => (local[index] = rank));
  const exponents = new Map<ProgramForm, Exponent[]>();
  /** Adds a program's form and its first `variableCount` variables to a shape's key, and returns those variables. */
  const describe = (program: number, key: (number | string)[], variableCount?: number): number[] => {
    const [form, named] = [programs.formOf(program), programs.variablesOf(program).slice(0, variableCount)];
    key.push(form.id);
    for (const index of named) key.push(local[index]);
    // A constant whole exponent is compiled into multiplications, so it is part of the shape.
    if (!exponents.has(form)) exponents.set(form, exponentsIn(form.production));
    let numbers: number[] | undefined;
    for (const { rank, isBare } of exponents.get(form) ?? []) {
      const value = (numbers ??= programs.numbersOf(program))[rank];
      key.push(isBare && !Number.isInteger(value) ? 'real' : formatExact(value));
    }
    return named;
  };

  const shapes = new Map<string, Shape & { members: Unit[] }>();
  for (const unit of units) {
    const key: (number | string)[] = [unit === set ? 'set' : '', unit.variables.length, unit.feeds.length];
    let [isFed, feedsSkin] = [unit.feeds.length > 0, false];
    for (const { program, variable, isPrivate } of unit.feeds) {
      key.push(local[variable], isPrivate ? 'private' : program);
      if (isPrivate) describe(program, key, firstTargetOf(programs.formOf(program)));
    }
    for (const program of unit.programs) {
      const { hasEnzyme, reads } = programs.formOf(program);
      describe(program, key).forEach((index, rank) => {
        if (local[index] >= 0) return;
        if (hasEnzyme && rank === reads) isFed = true;
        else feedsSkin = true;
      });
    }
    for (const index of unit.variables) if (variables[index].stops) key.push(`stop ${local[index]}`);

    const text = key.join();
    const shape = shapes.get(text) ?? { members: [], isFed, feedsSkin };
    shape.members.push(unit);
    shapes.set(text, shape);
  }
  return [...shapes.values()];
}

/** For each feed and then each program: the numbers of the production, if it is the unit's own, and the ratios. */
export function numbersOf({ programs }: Model, unit: Unit): number[] {
  const all = unit.feeds.flatMap(({ program, ratio, isPrivate }) =>
    isPrivate ? [...programs.numbersOf(program).slice(0, programs.formOf(program).literals), ratio] : ratio,
  );
  for (const program of unit.programs) {
    const [numbers, { literals }] = [programs.numbersOf(program), programs.formOf(program)];
    for (let rank = 0; rank < literals; rank++) all.push(numbers[rank]);
    for (const ratio of ratiosOf(numbers, literals)) all.push(ratio);
  }
  return all;
}
