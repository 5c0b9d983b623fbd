// The loops that a kernel's folds stand for: which instructions run for each member of a list, and when.
import { addTo } from '../base/collections.js';
import type { Instruction, Op, Reduction, Value } from './kernel.js';
import type { Operator } from './operators.js';

const FOLDS: Partial<Record<Op, Reduction>> = { sumOver: 'sum', minOver: 'min', maxOver: 'max' };

interface Fold {
  readonly value: Value;
  readonly operand: Value;
  readonly reduction: Reduction;
}

/** The search for the member of some rank. `results` are the values that take its key or its id. */
interface Ranking {
  readonly rank: number;
  readonly key: Value;
  readonly id: Value;
  readonly results: readonly { readonly value: Value; readonly part: keyof Ranked<unknown> }[];
}

export interface Loop {
  readonly list: number;
  /** Whether a member is taken in. */
  readonly guard: Value;
  /** What is computed for each member, in order: first for the guard, and then where that holds. */
  readonly tests: readonly Value[];
  readonly body: readonly Value[];
  readonly folds: readonly Fold[];
  readonly ranking?: Ranking;
}

export const isRanking = (op: Op): boolean => op === 'rankedKey' || op === 'rankedId';

export const isFold = (op: Op): boolean => op in FOLDS || isRanking(op);

/** Whether it stands for each member of the list in its slot. */
export const isMember = (op: Op): boolean => op === 'member' || op === 'nearby';

/** For each value, the list for whose every member it is computed, if there is one. */
export function listsOfValues(instructions: readonly Instruction[]): (number | undefined)[] {
  const lists: (number | undefined)[] = [];
  for (const { op, operands, slot } of instructions) {
    const inherited = operands.map((operand) => lists[operand]).find((list) => list !== undefined);
    lists.push(isMember(op) ? slot : isFold(op) ? undefined : inherited);
  }
  return lists;
}

/** The list that a fold goes through. */
export const listOfFold = (
  { op, operands, slot }: Instruction,
  lists: readonly (number | undefined)[],
): number => (isRanking(op) ? (lists[operands[1]] ?? NaN) : slot);

function loopOf(
  instructions: readonly Instruction[],
  lists: readonly (number | undefined)[],
  values: readonly Value[],
): Loop {
  const neededFor = (results: readonly Value[]): Value[] => {
    const isInLoop = (value: Value): boolean => lists[value] !== undefined;
    const needed = new Set(results.filter(isInLoop));
    for (const value of needed)
      for (const operand of instructions[value].operands.filter(isInLoop)) needed.add(operand);
    return [...needed].sort((a, b) => a - b);
  };
  const [first, ranked] = [
    instructions[values[0]],
    values.filter((value) => isRanking(instructions[value].op)),
  ];
  const tests = new Set(neededFor(first.operands.slice(0, 1)));
  const {
    slot: rank,
    operands: [, key, id],
  } = instructions[ranked.at(0) ?? values[0]];
  return {
    list: listOfFold(first, lists),
    guard: first.operands[0],
    tests: [...tests],
    body: neededFor(values.flatMap((value) => instructions[value].operands)).filter(
      (value) => !tests.has(value),
    ),
    folds: values.flatMap((value) => {
      const { op, operands } = instructions[value];
      return FOLDS[op] ? { value, operand: operands[1], reduction: FOLDS[op] } : [];
    }),
    ranking:
      ranked.length === 0
        ? undefined
        : {
            rank,
            key,
            id,
            results: ranked.map((value) => ({
              value,
              part: instructions[value].op === 'rankedKey' ? 'key' : 'id',
            })),
          },
  };
}

/** The values in an order in which they can be computed. Folds over the same members share a loop, unless one needs the other. */
export function courseOf(instructions: readonly Instruction[]): (Value | Loop)[] {
  const lists = listsOfValues(instructions);
  /** A level is the number of folds that must be done, one after another, before a value. */
  const levelOf: number[] = [];
  const levels = [{ folds: new Map<string, Value[]>(), values: new Array<Value>() }];
  instructions.forEach((instruction, value) => {
    const { op, operands } = instruction;
    const level = (levelOf[value] =
      Math.max(0, ...operands.map((each) => levelOf[each])) + Number(isFold(op)));
    const { folds, values } = (levels[level] ??= { folds: new Map(), values: [] });
    if (isFold(op)) addTo(folds, `${listOfFold(instruction, lists)} ${operands[0]}`, value);
    else if (lists[value] === undefined) values.push(value);
  });
  return levels.flatMap(({ folds, values }) => [
    ...Array.from(folds.values(), (own) => loopOf(instructions, lists, own)),
    ...values,
  ]);
}

export interface Ranked<T> {
  readonly key: T;
  readonly id: T;
}

/** The least members so far, after one more. It has no branch and no index, so a backend can keep them in registers. */
export function withRanked<T>(
  least: readonly Ranked<T>[],
  isTaken: T,
  { key, id }: Ranked<T>,
  apply: (operator: Operator, ...operands: T[]) => T,
): Ranked<T>[] {
  const isBefore = least.map((each) => {
    const winsTie = apply('and', apply('eq', key, each.key), apply('wholeLess', id, each.id));
    return apply('and', isTaken, apply('or', apply('lt', key, each.key), winsTie));
  });
  const chosen = (condition: T, a: Ranked<T>, b: Ranked<T>): Ranked<T> => ({
    key: apply('select', condition, a.key, b.key),
    id: apply('wholeSelect', condition, a.id, b.id),
  });
  return least.map((each, rank) => {
    const here = chosen(isBefore[rank], { key, id }, each);
    return rank === 0 ? here : chosen(isBefore[rank - 1], least[rank - 1], here);
  });
}
