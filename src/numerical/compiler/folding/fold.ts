// Folding: the children of a model's skin that have one shape become one population.
import type { Expression } from '../../model/expression.js';
import type { Assignment, Model, Swarm } from '../../model/swarm.js';
import { SwarmBuilder, type InitialValues } from './folded-swarm.js';
import { shapesOf, type Shape } from './shapes.js';
import { divide, merged, type Division, type Unit } from './units.js';

/** The number of shapes is limited, since each population is compiled, launched and summed separately. */
export const MOST_SHAPES = 32;
/** The size of a hand-written model. A larger one always folds: compiling it whole costs thousands of exchanges. */
const SMALL_MODEL_PROGRAMS = 64;
/** The skin is interpreted, some 50 times slower than tables are run. */
const SKIN_COST = 50;
const FREE_SKIN_SIZE = 256;

/** What became of the skin's children, by name. */
export interface Folding {
  /** The children's names, as [population][replica][child]. A further population, if any, holds the rest. */
  readonly folded: readonly (readonly (readonly string[])[])[];
  readonly unfolded: readonly { readonly children: readonly string[]; readonly why: string }[];
}

function signedNumber(value: Expression): number | undefined {
  const isNegated = value.kind === 'apply' && value.operator === 'neg';
  const size = isNegated ? value.operands[0] : value;
  return size.kind === 'number' ? (isNegated ? -size.value : size.value) : undefined;
}

/** Plain numbers from --set replace the file's values, until a computed setting comes that may read those. */
function initialValuesOf({ variables }: Model, given: readonly Assignment[]): InitialValues {
  const numbers = new Float64Array(variables.length);
  variables.forEach(({ initial }, index) => (numbers[index] = initial));
  const settings: Assignment[] = [];
  for (const setting of given) {
    const value = settings.length === 0 ? signedNumber(setting.value) : undefined;
    if (value === undefined) settings.push(setting);
    else numbers[setting.index] = value;
  }
  return { numbers, settings };
}

const sizeOf = ({ variables, programs }: Unit): number => variables.length + programs.length;

/** The reason not to fold the shapes that exchange values with the skin, if there is one. */
function objectionTo(
  coupled: readonly Shape[],
  { variables, programs }: Model,
  skin: Unit,
): string | undefined {
  const isTwoWay = coupled.some(({ isFed }) => isFed) && coupled.some(({ feedsSkin }) => feedsSkin);
  if (isTwoWay && programs.length <= SMALL_MODEL_PROGRAMS)
    return `they would meet the skin in every step, and a model of up to ${SMALL_MODEL_PROGRAMS} programs is faster whole`;
  if (sizeOf(skin) > Math.max(FREE_SKIN_SIZE, (variables.length + programs.length) / SKIN_COST))
    return 'they meet the skin, and it holds too much of the model to be stepped apart from them';
  return undefined;
}

const isCoupled = ({ isFed, feedsSkin }: Shape): boolean => isFed || feedsSkin;

/** Gives the shapes to fold, and for each of the others the reason. */
function choose(model: Model, division: Division): { chosen: Shape[]; left: Map<Shape, string> } {
  const shapes = shapesOf(model, division);
  const left = new Map<Shape, string>();
  const remaining = (): Shape[] => shapes.filter((shape) => !left.has(shape));
  const leave = (some: readonly Shape[], why: string | undefined): void =>
    some.forEach((shape) => why && left.set(shape, why));

  leave(
    remaining().filter(({ members }) => members[0] === division.set),
    '--set computes one of its values',
  );
  leave(
    remaining().filter(({ members }) => members[0].variables.length === 0),
    'there are no variables to hold',
  );
  leave(
    remaining().filter(({ members }) => members.length === 1),
    'no other child has programs of the same form, on the same variables of its own and of the skin',
  );
  const coupled = remaining().filter(isCoupled);
  leave(coupled, objectionTo(coupled, model, division.leanSkin));
  const worth = ({ members }: Shape): number => members.length * sizeOf(members[0]);
  const byWorth = remaining().sort((a, b) => worth(b) - worth(a));
  leave(byWorth.slice(MOST_SHAPES), `only the ${MOST_SHAPES} shapes that hold the most are folded`);
  return { chosen: remaining(), left };
}

/** The reason why a model cannot be folded at all, if there is one. */
export function obstacleIn({ programs }: Model): string | undefined {
  if (programs.hasChoices) return 'a membrane picks its program at random';
  for (let program = 1; program < programs.length; program++) {
    if (programs.homeOf(program) === 0 && programs.homeOf(program - 1) !== 0)
      return 'the programs of the outermost membrane do not come first';
  }
  return undefined;
}

export function notFolded({ membranes }: Model, why: string): Folding {
  const children = membranes.flatMap(({ name, parent }) => (parent === 0 ? name : []));
  return { folded: [], unfolded: children.length > 0 ? [{ children, why }] : [] };
}

/** `settings` replace initial values. */
export function fold(model: Model, settings: readonly Assignment[]): { swarm: Swarm; folding: Folding } {
  const initial = initialValuesOf(model, settings);
  const division = divide(model, initial.settings);
  const { chosen, left } = choose(model, division);

  // If nothing folded exchanges values with the skin, the skin is compiled along with the unfolded children.
  const others = [...left.keys()].flatMap(({ members }) => members);
  const [skin, rest] = chosen.some(isCoupled)
    ? [division.leanSkin, merged(others)]
    : [merged([]), { ...merged([division.skin, ...others]), feeds: [] }];
  const populations = [...chosen.map(({ members }) => members), ...(sizeOf(rest) > 0 ? [[rest]] : [])];

  const namesOf = ({ children }: Unit): string[] => children.map((child) => model.membranes[child].name);
  const inSkin = division.skin.children.length > 0 ? [division.skin] : [];
  const tie = `they cannot be kept apart from the skin: ${division.tie ?? '--set names variables of both'}`;
  const unfolded = [...new Set(left.values())].map((why) => ({
    children: [...left].flatMap(([{ members }, its]) => (its === why ? members.flatMap(namesOf) : [])),
    why,
  }));
  return {
    swarm: new SwarmBuilder(model, initial, skin, populations).build(),
    folding: {
      folded: chosen.map(({ members }) => members.map(namesOf)),
      unfolded: [...inSkin.map((unit) => ({ children: namesOf(unit), why: tie })), ...unfolded],
    },
  };
}
