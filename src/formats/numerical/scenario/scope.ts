// What a name means, and whether it may be read, where an expression stands.
import { InputError } from '../../../base/errors.js';
import { MissingError, unknownName, type Problems } from '../../../base/problems.js';
import { listOf, suggest } from '../../../base/suggest.js';
import { quote, type Text } from '../../../base/text.js';
import { number, variable, type DrawName, type Expression } from '../../../numerical/model/expression.js';
import { FORCE_PARTS, type Force } from '../../../numerical/model/forces.js';
import type { SwarmNames } from '../../../numerical/model/names.js';
import type { Definitions } from './definitions.js';
import type { Neighbours } from './neighbours.js';

export interface Scope {
  readonly names: SwarmNames;
  readonly definitions: Definitions;
  readonly problems: Problems;
  /** Left out in the skin, whose inputs read the same as `stop` and `record`. */
  readonly population?: number;
  /** A key, such as `count`, reads only parameters. `life` reads what an input does, but for neighbours. A view reads one replica. */
  readonly part: 'variables' | 'inputs' | 'life' | 'programs' | 'keys' | 'view';
  /** Where no draw and no aggregate may stand, in words. */
  readonly within?: string;
  /** Names the draws of the expression. */
  readonly drawName?: DrawName;
  /** In `variables`: those that have an initial value so far. */
  readonly initialized?: ReadonlySet<number>;
  /** Inside an aggregate: the population, once a variable has named it. */
  readonly aggregate?: { population?: number };
  /** Of the population. */
  readonly neighbours?: Neighbours;
  readonly forces?: { readonly all: readonly Force[]; readonly axisCount: number };
  /** Of all populations, for a message where the skin or a view names one. */
  readonly neighbourhoodNames?: readonly string[];
  readonly forceNames?: readonly string[];
  /** Inside an aggregate over neighbours: their neighbourhood, once a value has named it. */
  readonly sensing?: { neighbourhood?: number };
  /** In a population's inputs: whether one above has set the variable. */
  readonly isAssigned?: (index: number) => boolean;
  readonly isOfChild?: boolean;
}

function refuse(name: Text, why: string, fix?: string): never {
  throw new InputError(`${quote(name.text)} cannot be read here: ${why}`, name.at(), fix);
}

const readsAsInput = (part: Scope['part']): boolean => part === 'inputs' || part === 'life';

function builtIn(name: Text, { population, part }: Scope): Expression | undefined {
  switch (name.text) {
    case 'pi':
      return number(Math.PI);
    case 'step':
      return readsAsInput(part) || part === 'view'
        ? { kind: 'step' }
        : refuse(name, 'only inputs, stop, record and view know the step');
    case 'id':
      if (population !== undefined && part !== 'programs') return { kind: 'id' };
      return refuse(
        name,
        'it belongs in the variables and inputs of a population',
        'In an aggregate, write population.id.',
      );
    default:
      return undefined;
  }
}

function inAggregate(name: Text, scope: Scope, aggregate: { population?: number }): Expression {
  const { names } = scope;
  const join = (population: number, expression: Expression): Expression => {
    if ((aggregate.population ??= population) === population) return expression;
    return refuse(
      name,
      `an aggregate covers one population, and this one covers ${names.of(aggregate.population).owner}`,
    );
  };
  const isPlainBuiltIn = ['pi', 'step', 'id'].includes(name.text);
  const found = isPlainBuiltIn ? undefined : names.find(name);
  if (!found) {
    const idOwner = names.populations.findIndex(({ owner }) => name.text === `${owner}.id`);
    if (idOwner >= 0) return join(idOwner, { kind: 'id' });
  }
  const special = builtIn(name, scope);
  if (special) return special;
  const { population, index } = found ?? names.require(name);
  if (population === undefined) refuse(name, 'an aggregate reads replicas, not the skin');
  return join(population, variable(index));
}

/** `near` is the part of the name that may be a neighbourhood's. */
export function refuseNeighbourhood(
  name: Text,
  near: string,
  { population, part, neighbourhoodNames }: Scope,
): void {
  if ((population === undefined || part === 'view') && neighbourhoodNames?.includes(near))
    refuse(
      name,
      `${near} is a neighbourhood, and a replica senses its neighbours only in its inputs`,
      `Set a variable under the population's "inputs", and ${population === undefined ? 'take an aggregate of' : 'read'} that.`,
    );
}

/** Gives nothing unless the name is that of a force, or begins with one. */
function partOfForce(name: Text, scope: Scope): Expression | undefined {
  const [{ forces, forceNames, population, part, names, within }, [head, ...rest]] = [
    scope,
    name.text.split('.'),
  ];
  const force = forces?.all.findIndex((each) => each.name === head) ?? -1;
  const mayBeAnother =
    force < 0 && (population === undefined || part === 'view' || !!within) && forceNames?.includes(head);
  if (
    (force < 0 && !mayBeAnother) ||
    names.of(population).matches(name.text).length > 0 ||
    (force < 0 && names.find(name))
  )
    return undefined;
  if (!forces || force < 0 || part !== 'inputs')
    refuse(
      name,
      `${head} is a force, ${within && part !== 'view' ? `which cannot stand in ${within}` : 'and a replica reads that only in its inputs'}`,
      `Set a variable under the population's "inputs", and ${population === undefined ? 'take an aggregate of' : 'read'} that.`,
    );
  const parts = FORCE_PARTS.filter((each, rank) => rank < forces.axisCount || each === 'potential');
  const read = parts.find((each) => each === rest.join('.'));
  if (read)
    return { kind: 'force', force, column: forces.all[force].firstColumn + FORCE_PARTS.indexOf(read) };
  return refuse(
    name,
    `${head} is a force, whose parts are ${listOf(parts.map((each) => `${head}.${each}`))}`,
  );
}

export function resolveName(name: Text, scope: Scope): Expression {
  const { names, population, part } = scope;
  if (part === 'keys') {
    if (name.text === 'pi') return number(Math.PI);
    const defined = scope.definitions.all.map((each) => each.name.text);
    const fix = suggest(name.text, defined) ?? 'A parameter is a number that has a name under "define".';
    throw new MissingError(`expected a number or a parameter, but found ${quote(name.text)}`, name.at(), fix);
  }
  if (name.text.includes('.') && !names.find(name)) refuseNeighbourhood(name, name.text.split('.')[0], scope);
  const ofForce = partOfForce(name, scope);
  if (ofForce) return ofForce;
  if (scope.aggregate) return inAggregate(name, scope, scope.aggregate);

  const inSkin = population !== undefined && names.skin.claims(name.text) ? names.skin.find(name) : undefined;
  if (inSkin !== undefined) {
    if (readsAsInput(part)) return { kind: 'skin', index: inSkin };
    refuse(name, "only a population's inputs read the skin", 'Copy it to a variable under "inputs".');
  }

  const own = names.of(population);
  const index = own.find(name);
  if (index !== undefined) {
    if (scope.initialized?.has(index) === false)
      refuse(name, 'it has no initial value yet', 'Set it further up.');
    return variable(index);
  }

  const special = builtIn(name, scope);
  if (special) return special;
  const elsewhere = names.find(name);
  if (!elsewhere) {
    const ofSkin = population !== undefined && readsAsInput(part) ? names.skin.qualified() : [];
    const defined = scope.definitions.all;
    if (defined.some((each) => each.name.text === name.text))
      refuse(name, 'it is a function, and needs arguments');
    if (scope.neighbours?.named(name.text) !== undefined)
      refuse(
        name,
        'it is a neighbourhood',
        `Write count(${name.text}), or name a variable of its members, as in ${name.text}.id.`,
      );
    const rest = name.text.slice(name.text.indexOf('.'));
    const sensed = name.text.includes('.')
      ? [...(scope.neighbours?.all ?? []), ...(scope.forces?.all ?? [])].map((each) => each.name + rest)
      : [];
    throw unknownName(name, [
      ...own.shortest(),
      ...ofSkin,
      ...sensed,
      ...defined.map((each) => each.name.text),
    ]);
  }
  if (elsewhere.population === undefined) {
    refuse(name, 'it is a variable of the skin', `Under "inputs", write skin.${name.text}.`);
  }
  const fix = `Take an aggregate, such as mean(${name.text}), in the skin's inputs, in stop or in record${population === undefined ? '' : ', or sense them as "neighbours"'}.`;
  return refuse(name, `each replica of ${names.of(elsewhere.population).owner} has its own`, fix);
}

/** `aggregate` is how to name it, if it is one. */
export function checkSensing({ part, sensing }: Scope, word: Text, aggregate?: string): void {
  if (part !== 'inputs')
    throw new InputError(
      'a replica senses its neighbours only in its inputs',
      word.at(),
      'Set a variable under "inputs", and read that.',
    );
  if (aggregate && sensing)
    throw new InputError(
      `an aggregate cannot stand inside another, and ${aggregate} is one`,
      word.at(),
      `Set a variable to ${aggregate} in an input above, and read that.`,
    );
}

/** A value of a member: of each in the aggregate that it stands in, or else of the only one. */
export function sensedIn(
  scope: Scope,
  neighbours: Neighbours,
  neighbourhood: number,
  word: Text,
  valueOf: () => Expression,
): Expression {
  const { sensing } = scope;
  checkSensing(scope, word);
  if (!sensing) return neighbours.only(neighbourhood, valueOf(), word);
  if ((sensing.neighbourhood ??= neighbourhood) === neighbourhood) return valueOf();
  return refuse(
    word,
    `an aggregate covers one neighbourhood, and this one covers ${neighbours.all[sensing.neighbourhood].name}`,
  );
}
