// What a name means, and whether it may be read, where an expression stands.
import { InputError } from '../../../base/errors.js';
import { unknownName, type Problems } from '../../../base/problems.js';
import { quote, type Text } from '../../../base/text.js';
import type { DrawName } from '../../../numerical/model/draws.js';
import { number, variable, type Expression } from '../../../numerical/model/expression.js';
import type { SwarmNames } from '../../../numerical/model/names.js';
import type { Definitions } from './definitions.js';

export interface Scope {
  readonly names: SwarmNames;
  readonly definitions: Definitions;
  readonly problems: Problems;
  /** Left out in the skin, whose inputs read the same as `stop` and `record`. */
  readonly population?: number;
  readonly part: 'variables' | 'inputs' | 'programs';
  /** Names the draws of the expression. */
  readonly drawName?: DrawName;
  /** In `variables`: those that have an initial value so far. */
  readonly initialized?: ReadonlySet<number>;
  /** Inside an aggregate: the population, once a variable has named it. */
  readonly aggregate?: { population?: number };
}

function refuse(name: Text, why: string, fix?: string): never {
  throw new InputError(`${quote(name.text)} cannot be read here: ${why}`, name.at(), fix);
}

function builtIn(name: Text, { population, part }: Scope): Expression | undefined {
  switch (name.text) {
    case 'pi':
      return number(Math.PI);
    case 'step':
      return part === 'inputs'
        ? { kind: 'step' }
        : refuse(name, 'only inputs, stop and record know the step');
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

export function resolveName(name: Text, scope: Scope): Expression {
  const { names, population, part } = scope;
  if (scope.aggregate) return inAggregate(name, scope, scope.aggregate);

  const inSkin = population !== undefined && names.skin.claims(name.text) ? names.skin.find(name) : undefined;
  if (inSkin !== undefined) {
    if (part === 'inputs') return { kind: 'skin', index: inSkin };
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
    const ofSkin = population !== undefined && part === 'inputs' ? names.skin.qualified() : [];
    const defined = scope.definitions.all;
    if (defined.some((each) => each.name.text === name.text))
      refuse(name, 'it is defined with parameters, and needs arguments');
    throw unknownName(name, [...own.shortest(), ...ofSkin, ...defined.map((each) => each.name.text)]);
  }
  if (elsewhere.population === undefined) {
    refuse(name, 'it is a variable of the skin', `Under "inputs", write skin.${name.text}.`);
  }
  const fix = `Take an aggregate, such as mean(${name.text}), in the skin's inputs, in stop or in record.`;
  return refuse(name, `each replica of ${names.of(elsewhere.population).owner} has its own`, fix);
}
