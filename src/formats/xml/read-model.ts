// The XML of SimP and ENPSGPU.
import { InputError, type Source, type Warn } from '../../model/errors.js';
import { MAX_COUNT } from '../../model/limits.js';
import { checkCoefficientSum, coefficientSum } from '../../model/programs.js';
import type { Model, WrittenProgram } from '../../model/swarm.js';
import { suggest } from '../suggest.js';
import { parseBoolean, parseReal, parseWhole, textAt, type Text } from '../text.js';
import { childrenOf, contentOf, parseElements, partsOf, type Element } from './elements.js';
import { readProduction } from './mathml.js';
import { Scopes, type MembraneScope } from './scopes.js';

type ModelScopes = Scopes<Model['variables'][number]>;

const VARIABLE_ATTRIBUTES = ['initialValue', 'input', 'output', 'stop'];

function attribute(element: Element, name: string): Text {
  const value = element.attributes[name]?.trim();
  if (!value) throw new InputError(`<${element.name}> needs ${name}="..."`, element.place);
  return textAt(value, element.place);
}

function nameIn(element: Element): string {
  const name = contentOf(element);
  if (!name) throw new InputError(`<${element.name}> needs a variable's name as its text`, element.place);
  return name;
}

function required(part: Element | undefined, name: string, parent: Element): Element {
  if (!part) throw new InputError(`<${parent.name}> needs a <${name}>`, parent.place);
  return part;
}

function declareVariable(element: Element, scope: MembraneScope, scopes: ModelScopes, warn: Warn): void {
  for (const name of Object.keys(element.attributes)) {
    if (VARIABLE_ATTRIBUTES.includes(name)) continue;
    const message = `the attribute "${name}" of <variable> is ignored. ${suggest(name, VARIABLE_ATTRIBUTES)}`;
    warn({ message, place: element.place });
  }
  const initial = parseReal(attribute(element, 'initialValue'), 'initialValue');
  const stops = element.attributes.stop !== undefined && parseBoolean(attribute(element, 'stop'), 'stop');
  scopes.declare(scope, { membrane: scope.name, name: nameIn(element), initial, stops }, element.place);
}

function readRule(rule: Element, scope: MembraneScope, scopes: ModelScopes): WrittenProgram {
  const parts = partsOf(rule, ['repartitionProtocol', 'productionFunction', 'enzyme']);
  const protocol = required(parts.repartitionProtocol, 'repartitionProtocol', rule);
  const terms = childrenOf(protocol, ['repartitionVariable']).map((term) => ({
    coefficient: parseReal(attribute(term, 'contribution'), 'contribution'),
    target: { kind: 'own', index: scopes.target(scope, nameIn(term), term.place) } as const,
  }));
  required(protocol.children[0], 'repartitionVariable', protocol);
  checkCoefficientSum(coefficientSum(terms), protocol.place);

  const read = (element: Element): number => scopes.read(scope, nameIn(element), element.place);
  return {
    production: readProduction(required(parts.productionFunction, 'productionFunction', rule), read),
    enzyme: parts.enzyme && contentOf(parts.enzyme) ? read(parts.enzyme) : undefined,
    terms,
  };
}

export function readXmlModel(source: Source, warn: Warn): Model {
  const root = parseElements(source);
  if (root.name !== 'membraneSystem') {
    throw new InputError(`the root element must be <membraneSystem>, not <${root.name}>`, root.place);
  }
  const { membrane, cycles } = partsOf(root, ['membrane', 'cycles', 'parameters']);
  const outermost = required(membrane, 'membrane', root);

  // Programs feed their membrane's children, so all variables are declared before any rule is read.
  const scopes: ModelScopes = new Scopes(warn);
  const rules: [Element, MembraneScope][] = [];
  const visit = (element: Element, parent?: MembraneScope): void => {
    const name = attribute(element, 'name').text;
    const scope: MembraneScope = { name, parent, own: new Map(), ofChildren: new Map() };
    const { region, children } = partsOf(element, ['region', 'children']);
    const { memory, rulesList } = partsOf(region, ['memory', 'rulesList']);
    for (const each of childrenOf(memory, ['variable'])) declareVariable(each, scope, scopes, warn);
    for (const rule of childrenOf(rulesList, ['rule'])) rules.push([rule, scope]);
    for (const child of childrenOf(children, ['membrane'])) visit(child, scope);
  };
  visit(outermost);

  return {
    outermost: attribute(outermost, 'name').text,
    variables: scopes.variables,
    programs: rules.map(([rule, scope]) => readRule(rule, scope, scopes)),
    cycles: cycles && parseWhole(textAt(contentOf(cycles), cycles.place), '<cycles>', 0, MAX_COUNT),
  };
}
