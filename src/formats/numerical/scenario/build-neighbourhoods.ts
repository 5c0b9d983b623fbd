// Resolves a population's neighbourhoods.
import { InputError, type Place } from '../../../base/errors.js';
import { MAX_COUNT } from '../../../base/limits.js';
import { LEAVES_GAP, MissingError } from '../../../base/problems.js';
import { quote, type Text } from '../../../base/text.js';
import { counted, formatCount } from '../../../base/words.js';
import { constantValue, number, replaceParts, type Expression } from '../../../numerical/model/expression.js';
import { extentsOf, type Standing } from '../../../numerical/model/geometry.js';
import { MAX_SENSED } from '../../../numerical/model/limits.js';
import { isWord } from '../../../numerical/model/name-syntax.js';
import { RESERVED } from '../../../numerical/model/names.js';
import { readsOf } from '../../../numerical/model/reads.js';
import { namedOffsets } from '../../../numerical/neighbours/offsets/named.js';
import { linkNameOf } from '../csv/read-links.js';
import { linksIn } from './build-links.js';
import { Neighbours, type Resolved } from './neighbours.js';
import { resolveExpression } from './resolve.js';
import type { NeighbourhoodSection } from './scenario.js';
import type { Scope } from './scope.js';
import { parseExpression } from './syntax.js';

export type Context = Pick<Scope, 'names' | 'definitions' | 'problems' | 'forceNames'> & {
  readonly population: number;
  readonly standings: readonly Standing[];
};

type SectionOf<Kind> = Extract<NeighbourhoodSection, { kind: Kind }>;

/** `what` is a neighbourhood or a force. */
export function checkName({ text, at }: Text, what: string, { names, population }: Context): void {
  if (!isWord(text) || RESERVED.includes(text))
    throw new InputError(
      `${quote(text)} cannot name ${what}`,
      at(),
      'Use letters, digits and "_", with no digit first.',
    );
  const owner = [names.skin, ...names.populations].find((each) => each.owner === text);
  const isMembrane = names.of(population).variables.some(({ membrane }) => membrane === text);
  if (owner || isMembrane)
    throw new InputError(
      `${quote(text)} cannot name ${what}: it is ${owner === names.skin ? 'the skin' : owner ? 'a population' : 'a membrane'}`,
      at(),
    );
}

function offsetsOf(
  section: SectionOf<'offsets'>,
  of: number,
  { standings, population, names }: Context,
): readonly (readonly number[])[] {
  const [own, other] = [population, of].map((each) => standings[each].grid?.axes.map(({ sites }) => sites));
  if (!own) throw new InputError(`"offsets" is for a population that has a "grid"`, section.name.at());
  if (own.join() !== other?.join())
    throw new InputError(
      `"offsets" needs a grid of ${own.join(' x ')}, and ${names.of(of).owner} ${other ? `has one of ${other.join(' x ')}` : 'has none'}`,
      section.of?.at(),
    );
  if (typeof section.offsets === 'string') return namedOffsets(section.offsets, own.length, section.withSelf);
  const odd = section.offsets.find(({ values }) => values.length !== own.length);
  if (!odd) return section.offsets.map(({ values }) => values);
  const example = own.map((_, axis) => Number(axis === 0)).join(', ');
  throw new InputError(
    `this offset has ${counted(odd.values.length, 'number')}, and the grid needs ${own.length}`,
    odd.place,
    `Write a list of lists, as in [[${example}]].`,
  );
}

function linksOf(
  { name, file, isDirected, of: named }: SectionOf<'links'>,
  of: number,
  { names, population, definitions, problems }: Context,
): ReturnType<typeof linksIn> {
  const mortal = [population, of].find((each) => names.mortal.has(each));
  if (mortal !== undefined)
    throw new InputError(
      `links need replicas that stay, and those of ${names.of(mortal).owner} can die or divide`,
      name.at(),
      'Keep a partner\'s id in a variable, and sense it by "id".',
    );
  if (of !== population && !isDirected)
    throw new InputError(
      'links to another population go one way',
      named?.at(),
      `Add "directed: true". The sources are then of ${names.of(of).owner}, and the targets sense them.`,
    );
  const [sources, targets] = [of, population].map((each) => ({
    name: names.of(each).owner,
    count: names.counts[each],
  }));
  const linked = linksIn(file, isDirected, sources, targets, name, problems.warn);
  const taken = linked.columns
    .flatMap((column) => [column, linkNameOf(column)])
    .find(
      (column) =>
        names.of(of).matches(column).length > 0 || definitions.all.some((each) => each.name.text === column),
    );
  if (taken === undefined) return linked;
  throw new InputError(
    `${quote(`${name.text}.${taken}`)} is ambiguous: ${file.path} has a column of that name, and ${sources.name} a variable or a definition`,
    name.at(),
    'Rename one of them.',
  );
}

function checkPoint(
  { name, of: named, point, within, place }: SectionOf<'at'>,
  of: number,
  context: Context,
): void {
  const { standings, population, names } = context;
  const { grid } = standings[of];
  if (!grid)
    throw new InputError(
      `"at" picks a site, and ${names.of(of).owner} has no "grid"`,
      (named ?? name).at(),
      'Name a grid under "of".',
    );
  if (point.length !== grid.axes.length)
    throw new InputError(
      `this point has ${counted(point.length, 'coordinate')}, and the grid needs ${grid.axes.length}`,
      place,
      'Quote an expression that has commas.',
    );
  if (within !== undefined) checkRadius(within, name.at(), [population], context);
}

/** The populations must all stand somewhere. */
function checkRadius(
  radius: number,
  place: Place,
  populations: readonly number[],
  { standings, names }: Context,
): void {
  const unplaced = populations.find((each) => !extentsOf(standings[each]));
  if (unplaced !== undefined)
    throw new MissingError(
      `"within" needs a distance, and the replicas of ${names.of(unplaced).owner} stand nowhere`,
      place,
      'Give them a "position".',
    );
  const narrow = extentsOf(standings[populations[0]])?.find(({ wraps, size }) => wraps && radius >= size / 2);
  if (narrow)
    throw new InputError(
      `"within" is ${radius}, and must be under half the size of an axis that wraps, which is ${narrow.size / 2}`,
      place,
    );
}

/** A search for the nearest that goes through more than this is far slower than it need be. */
const MOST_PASSED_OVER = 1000;

const BALL_VOLUMES = [2, Math.PI, (4 * Math.PI) / 3];

function warnOfWideSearch(
  { radius, nearest, place }: SectionOf<'within'>,
  of: number,
  { standings, names, problems }: Context,
): void {
  const extents = extentsOf(standings[of]) ?? [];
  const share = extents.reduce((all, { size }) => (all * radius) / size, BALL_VOLUMES[extents.length - 1]);
  const around = Math.round(names.counts[of] * Math.min(1, share));
  if (nearest && around > MOST_PASSED_OVER)
    problems.warn({
      message: `to find the nearest ${nearest}, each replica goes through all within this radius, which are about ${formatCount(around)} if they fill the space; a smaller one is much faster`,
      place,
    });
}

function checkInside(
  { name, of: named }: SectionOf<'inside'>,
  of: number,
  { standings, population, names }: Context,
): void {
  if (!standings[population].grid)
    throw new InputError(
      `"inside" is for the sites of a grid, and ${names.of(population).owner} has no "grid"`,
      name.at(),
      'To sense those that are near, take "within".',
    );
  if (!standings[of].motion)
    throw new MissingError(
      `"inside" finds the replicas that move through a cell, and ${names.of(of).owner} ${standings[of].grid ? 'is a grid' : 'has no "position"'}`,
      (named ?? name).at(),
      standings[of].grid
        ? 'Name a population that moves under "of". A site of another grid is found by "at".'
        : undefined,
    );
}

/** An expression that picks a member. `within` is how to name it. */
const pickIn = (written: Text, within: string, context: Context): Expression | undefined =>
  resolveExpression(parseExpression(written), { ...context, part: 'inputs', within, isAssigned: () => true });

const asStepBegins = (expression: Expression): Expression =>
  replaceParts(expression, (part) =>
    part.kind === 'variable' ? { kind: 'old', index: part.index } : undefined,
  );

function resolve(section: NeighbourhoodSection, context: Context): Resolved {
  const { name } = section;
  checkName(name, 'a neighbourhood', context);
  const common = {
    name: name.text,
    of: section.of ? context.names.population(section.of) : context.population,
    place: name.at(),
  };
  if (section.kind === 'offsets')
    return { ...common, kind: 'offsets', offsets: offsetsOf(section, common.of, context) };
  if (section.kind === 'links') return { ...common, kind: 'links', ...linksOf(section, common.of, context) };
  if (section.kind === 'inside')
    return (checkInside(section, common.of, context), { ...common, kind: 'inside' });
  if ('withSelf' in section && section.withSelf && common.of !== context.population)
    throw new InputError(
      '"self" has no meaning here, since the members are of another population',
      section.of?.at(),
    );
  if (section.kind === 'all') return { ...common, kind: 'all', withSelf: section.withSelf };
  if (section.kind === 'within') {
    const { kind, radius, withSelf, nearest, place } = section;
    checkRadius(radius, place, [context.population, common.of], context);
    warnOfWideSearch(section, common.of, context);
    return { ...common, kind, radius, withSelf, nearest };
  }
  if (section.kind === 'at') {
    checkPoint(section, common.of, context);
    const point = section.point.map(
      (each) => pickIn(each, 'the point of a neighbour', context) ?? number(NaN),
    );
    return {
      ...common,
      kind: 'at',
      point: point.map(asStepBegins),
      within: section.within,
      place: section.place,
      bareReads: point.flatMap(readsOf),
    };
  }
  const resolved = pickIn(section.id, 'the id of a neighbour', context);
  const [written, id] = [resolved ?? number(NaN), resolved && constantValue(resolved)];
  const count = context.names.mortal.has(common.of) ? MAX_COUNT : context.names.counts[common.of];
  if (id !== undefined && !(Number.isInteger(id) && id >= 0 && id < count))
    context.problems.warn({
      message: `this is ${id}, so ${name.text} has no member: the ids of ${context.names.of(common.of).owner} are the whole numbers from 0 to ${count - 1}`,
      place: section.id.at(),
    });
  return {
    ...common,
    kind: 'id',
    id: asStepBegins(written),
    place: section.id.at(),
    bareReads: readsOf(written),
  };
}

export function neighboursOf(sections: readonly NeighbourhoodSection[], context: Context): Neighbours {
  const { problems, population, names, standings } = context;
  const all = problems.attemptEach(sections, (section) => resolve(section, context), LEAVES_GAP);
  const sensed = new Set(all.map(({ of }) => of)).size + all.filter(({ kind }) => kind === 'links').length;
  if (sensed > MAX_SENSED)
    problems.add(
      new InputError(
        `the populations that are sensed here and the files of links come to more than the limit of ${MAX_SENSED}`,
        sections.at(-1)?.name.at(),
      ),
    );
  return new Neighbours(all, population, names, standings);
}
