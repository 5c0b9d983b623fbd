// Divides a model into units that meet only through the skin, which is its outermost membrane.
// A unit is one child of the skin with all that it holds, or several children that name each other's variables.
import { DisjointSets } from '../../../base/collections.js';
import { variablesOf } from '../../model/expression.js';
import { firstTargetOf } from '../../model/program-table.js';
import { fullName, type Assignment, type Model } from '../../model/swarm.js';

/** A share that a program of the skin gives to a unit. */
interface Feed {
  readonly program: number;
  readonly variable: number;
  readonly ratio: number;
  /** True if the program feeds no other unit. It then counts as the unit's own, and can fold with its like in others. */
  readonly isPrivate: boolean;
}

/** All numbers are the model's own indices, in file order. */
export interface Unit {
  readonly children: number[];
  readonly variables: number[];
  readonly programs: number[];
  readonly feeds: Feed[];
}

export interface Division {
  /** The outermost membrane, and the children that cannot be separated from it. */
  readonly skin: Unit;
  /** `skin` without the programs that feed only one unit and consume nothing beyond what an earlier one does. */
  readonly leanSkin: Unit;
  readonly units: readonly Unit[];
  /** The reason why the first of those children had to join the skin. */
  readonly tie?: string;
  /** The unit that holds the variables which --set computes. */
  readonly set?: Unit;
}

const SKIN = 0;

const emptyUnit = (): Unit => ({ children: [], variables: [], programs: [], feeds: [] });

const ascending = (lists: readonly number[][]): number[] => Array.from(Uint32Array.from(lists.flat()).sort());

export const merged = (units: readonly Unit[]): Unit => ({
  children: ascending(units.map(({ children }) => children)),
  variables: ascending(units.map(({ variables }) => variables)),
  programs: ascending(units.map(({ programs }) => programs)),
  feeds: units.flatMap(({ feeds }) => feeds).sort((a, b) => a.program - b.program),
});

export function ratiosOf(numbers: readonly number[], literals: number): number[] {
  const coefficients = numbers.slice(literals);
  const sum = coefficients.reduce((total, coefficient) => total + coefficient, 0);
  return coefficients.map((coefficient) => coefficient / sum);
}

/** Ties membranes whose programs name each other's variables. Only shares and the skin's enzymes may cross the skin. */
function tieByPrograms({ membranes, variables, programs }: Model, ties: DisjointSets): string | undefined {
  let why: string | undefined;
  for (let program = 0; program < programs.length; program++) {
    const [home, form] = [programs.homeOf(program), programs.formOf(program)];
    programs.variablesOf(program).forEach((index, rank) => {
      const other = variables[index].home;
      if (other === home) return;
      if (other === SKIN ? rank >= form.reads : home === SKIN && rank >= firstTargetOf(form)) return;
      if (other === SKIN || home === SKIN)
        why ??= `a program of ${membranes[home].name} reads ${fullName(variables[index])}`;
      ties.merge(home, other);
    });
  }
  return why;
}

/** `settings` compute initial values, so all the variables that they name are put in one unit. */
export function divide(model: Model, settings: readonly Assignment[]): Division {
  const { membranes, variables, programs } = model;
  // Membranes that must stay together. At first there is a set for each child of the skin.
  const ties = new DisjointSets(
    Uint32Array.from(membranes, ({ parent }, index) => (parent > SKIN ? parent : index)),
  );
  const tie = tieByPrograms(model, ties);
  const setHomes = settings.flatMap(({ index, value }) =>
    [index, ...variablesOf(value)].map((each) => variables[each].home),
  );
  for (const home of setHomes) ties.merge(setHomes[0], home);

  const units: Unit[] = [];
  const unitOf: Unit[] = [];
  membranes.forEach(({ parent }, membrane) => {
    const leader = ties.leaderOf(membrane);
    if (leader === membrane) units.push(emptyUnit());
    unitOf.push(leader === membrane ? units[units.length - 1] : unitOf[leader]);
    if (parent === SKIN) unitOf[membrane].children.push(membrane);
  });
  const [skin] = units;
  variables.forEach(({ home }, index) => unitOf[home].variables.push(index));
  for (let program = 0; program < programs.length; program++)
    unitOf[programs.homeOf(program)].programs.push(program);

  const consumers = new Set<string>();
  const needed = skin.programs.filter((program) => {
    const [form, named] = [programs.formOf(program), programs.variablesOf(program)];
    const targets = named.slice(firstTargetOf(form));
    const fed = targets.map((target) => unitOf[variables[target].home]);
    const isPrivate = new Set(fed.filter((unit) => unit !== skin)).size === 1;
    ratiosOf(programs.numbersOf(program), form.literals).forEach((ratio, term) => {
      if (fed[term] !== skin) fed[term].feeds.push({ program, variable: targets[term], ratio, isPrivate });
    });
    if (!isPrivate || fed.includes(skin)) return true;
    const consumer = `${form.reads} ${named.slice(0, firstTargetOf(form)).join()}`;
    return !consumers.has(consumer) && Boolean(consumers.add(consumer));
  });
  const set = setHomes.length > 0 ? unitOf[setHomes[0]] : undefined;
  return { skin, leanSkin: { ...skin, programs: needed }, units: units.slice(1), tie, set };
}
