// Resolves a population's forces.
import { InputError } from '../../../base/errors.js';
import { LEAVES_GAP, MissingError } from '../../../base/problems.js';
import { quote } from '../../../base/text.js';
import { formatCount } from '../../../base/words.js';
import { number } from '../../../numerical/model/expression.js';
import { cubesIn, FORCE_PARTS, type Force } from '../../../numerical/model/forces.js';
import { extentsOf } from '../../../numerical/model/geometry.js';
import { MAX_AXES, MAX_BOX_CUBES, MAX_FORCES } from '../../../numerical/model/limits.js';
import { checkName, type Context } from './build-neighbourhoods.js';
import { resolveExpression } from './resolve.js';
import type { ForceSection, PopulationSection } from './scenario.js';
import type { Scope } from './scope.js';
import { parseExpression } from './syntax.js';

/** Past this, the waves cost several times what a tree does. */
const MANY_CUBES = 32;

function checkSpace(
  { name, of: named }: ForceSection,
  of: number,
  { standings, population, names, problems }: Context,
): void {
  const unplaced = [population, of].find((each) => !extentsOf(standings[each]));
  if (unplaced !== undefined)
    throw new MissingError(
      `a force needs distances, and the replicas of ${names.of(unplaced).owner} stand nowhere`,
      (unplaced === population ? name : (named ?? name)).at(),
      'Give them a "position".',
    );
  const extents = extentsOf(standings[population]) ?? [];
  const sizes = extents.flatMap(({ wraps, size }) => (wraps ? size : []));
  if (sizes.length > 0 && sizes.length < MAX_AXES)
    throw new InputError(
      `a force needs a space that wraps along three axes or along none, and this one wraps along ${sizes.length === 1 ? 'one' : 'two'}`,
      name.at(),
    );
  const [cubes, shape] = [cubesIn(sizes), sizes.join(' x ')];
  if (cubes > MAX_BOX_CUBES)
    throw new InputError(
      `a force needs a box that holds up to ${formatCount(MAX_BOX_CUBES)} cubes of its shortest side, and this one is ${shape}`,
      name.at(),
    );
  if (cubes > MANY_CUBES)
    problems.warn({
      message: `in a box of ${shape}, Ewald's sum takes ${formatCount(Math.round(cubes))} times the waves that it does in a cube, which is slow`,
      place: name.at(),
    });
}

/** Their columns begin at `firstColumn`. */
export function forcesOf(
  { forces = [], neighbours = [], cycle = 1 }: Partial<PopulationSection>,
  firstColumn: number,
  context: Context,
): NonNullable<Scope['forces']> {
  const { problems, population, names, definitions, standings, forceNames } = context;
  const resolve = (section: ForceSection): Omit<Force, 'firstColumn'> => {
    const { name, mass, softening, error, errorPlace } = section;
    checkName(name, 'a force', context);
    if (neighbours.some((near) => near.name.text === name.text))
      throw new InputError(`${quote(name.text)} cannot name a force: it is a neighbourhood`, name.at());
    if (forces.indexOf(section) === MAX_FORCES)
      throw new InputError(`a population may have up to ${MAX_FORCES} forces`, name.at());
    const of = section.of ? names.population(section.of) : population;
    checkSpace(section, of, context);
    const scope = {
      names,
      definitions,
      problems,
      forceNames,
      population: of,
      part: 'inputs',
      within: 'the mass of a force',
    } as const;
    return {
      ...{ name: name.text, place: name.at(), of, softening, error, errorPlace, cycle },
      mass: mass ? (resolveExpression(parseExpression(mass), scope) ?? number(NaN)) : number(1),
    };
  };
  return {
    all: problems
      .attemptEach(forces.slice(0, MAX_FORCES + 1), resolve, LEAVES_GAP)
      .map((force, rank) => ({ ...force, firstColumn: firstColumn + FORCE_PARTS.length * rank })),
    axisCount: extentsOf(standings[population])?.length ?? 0,
  };
}
