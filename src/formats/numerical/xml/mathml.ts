// Production functions: SimP's dialect of MathML, and standard Content MathML.
import { InputError } from '../../../base/errors.js';
import { suggest } from '../../../base/suggest.js';
import { parseReal, textAt } from '../../../base/text.js';
import type { Operator } from '../../../kernel/operators.js';
import { apply, number, variable, type Expression } from '../../../numerical/model/expression.js';
import { childrenOf, contentOf, type Element } from './elements.js';

interface Form {
  readonly least: number;
  readonly most: number;
  /** The element that may qualify the operator, as <degree> does <root/>. */
  readonly qualifier?: string;
  readonly build: (operands: Expression[], qualifier?: Expression) => Expression;
}

const form = (operator: Operator, least: number, most = least): Form => ({
  least,
  most,
  build: (operands) => ({ kind: 'apply', operator, operands }),
});

const FORMS = new Map<string, Form>(
  Object.entries({
    add: form('add', 1, Infinity),
    plus: form('add', 1, Infinity),
    times: form('mul', 1, Infinity),
    minus: {
      least: 1,
      most: 2,
      build: (operands) => apply(operands.length === 1 ? 'neg' : 'sub', ...operands),
    },
    div: form('div', 2),
    divide: form('div', 2),
    pow: form('pow', 2),
    power: form('pow', 2),
    min: form('min', 1, Infinity),
    max: form('max', 1, Infinity),
    abs: form('abs', 1),
    floor: form('floor', 1),
    ceiling: form('ceil', 1),
    exp: form('exp', 1),
    ln: form('log', 1),
    log: {
      least: 1,
      most: 1,
      qualifier: 'logbase',
      build: ([x], base) => (base ? apply('div', apply('log2', x), apply('log2', base)) : apply('log10', x)),
    },
    root: {
      least: 1,
      most: 1,
      qualifier: 'degree',
      build: ([x], degree) => (degree ? apply('pow', x, apply('div', number(1), degree)) : apply('sqrt', x)),
    },
    sin: form('sin', 1),
    cos: form('cos', 1),
    tan: form('tan', 1),
    arcsin: form('asin', 1),
    arccos: form('acos', 1),
    arctan: form('atan', 1),
    lt: form('lt', 2),
    leq: form('le', 2),
    gt: form('gt', 2),
    geq: form('ge', 2),
    eq: form('eq', 2),
    neq: form('ne', 2),
    and: form('and', 2, Infinity),
    or: form('or', 2, Infinity),
    not: form('not', 1),
  } satisfies Record<string, Form>),
);

/** Maps each leaf to its <ci> or <cn>. Names are resolved later, so every variable is variable 0 for now. */
type Origins = Map<Expression, Element>;

function soleChild(element: Element): Element {
  const children = childrenOf(element);
  if (children.length !== 1) {
    throw new InputError(`<${element.name}> holds one expression, not ${children.length}`, element.place);
  }
  return children[0];
}

function readNumber(element: Element): number {
  const real = (text: string): number => parseReal(textAt(text, element.place), '<cn>');
  const { type, base = '10' } = element.attributes;
  if (base.trim() !== '10') throw new InputError('<cn> is read in base 10 only', element.place);
  if (element.children.length === 1 && element.children[0].name === 'sep') {
    const [before, after] = element.texts;
    if (type === 'e-notation') return real(`${before}e${after}`);
    if (type === 'rational') return real(before) / real(after);
  }
  return real(contentOf(element));
}

function readApply(element: Element, origins: Origins): Expression {
  const [head, ...rest] = childrenOf(element);
  if (!head) throw new InputError('<apply> is empty: it needs an operator and operands', element.place);
  const found = FORMS.get(head.name);
  if (!found) {
    throw new InputError(`<${head.name}> is not an operator`, head.place, suggest(head.name, FORMS.keys()));
  }
  if (childrenOf(head).length > 0) {
    throw new InputError(`operands follow <${head.name}/>; they do not stand inside it`, head.place);
  }
  const qualifier = rest.find(({ name }) => name === found.qualifier);
  const operands: Expression[] = [];
  for (const operand of rest) if (operand !== qualifier) operands.push(readExpression(operand, origins));

  const { least, most } = found;
  if (operands.length < least || operands.length > most) {
    const wanted = most === least ? least : most === Infinity ? `at least ${least}` : `${least} or ${most}`;
    const noun = String(wanted).endsWith('1') ? 'operand' : 'operands';
    throw new InputError(`<${head.name}/> takes ${wanted} ${noun}, not ${operands.length}`, head.place);
  }
  return found.build(operands, qualifier && readExpression(soleChild(qualifier), origins));
}

function readExpression(element: Element, origins: Origins): Expression {
  const leaf = (expression: Expression): Expression => {
    origins.set(expression, element);
    return expression;
  };
  switch (element.name) {
    case 'apply':
      return readApply(element, origins);
    case 'ci':
      return leaf(variable(0));
    case 'cn':
      return leaf(number(readNumber(element)));
    case 'pi':
      return number(Math.PI);
    case 'exponentiale':
      return number(Math.E);
    default:
      throw new InputError(`expected <apply>, <ci> or <cn>, not <${element.name}>`, element.place);
  }
}

export function readProduction(productionFunction: Element, origins: Origins): Expression {
  const inner = soleChild(productionFunction);
  return readExpression(inner.name === 'math' ? soleChild(inner) : inner, origins);
}
