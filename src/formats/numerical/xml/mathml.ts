// Production functions: SimP's dialect of MathML, and standard Content MathML.
import { InputError } from '../../../base/errors.js';
import { suggest } from '../../../base/suggest.js';
import { parseReal, textAt } from '../../../base/text.js';
import { OPERATORS, type Operator } from '../../../kernel/operators.js';
import { apply, number, variable, type Expression } from '../../../numerical/model/expression.js';
import { MATHML_OPERATORS } from '../../../numerical/model/mathml-operators.js';
import { childrenOf, contentOf, type Element } from './elements.js';

const OPERATOR_OF = new Map<string, Operator>(Object.entries(MATHML_OPERATORS));

/** The least and the most operands, where an element differs from its operator. */
const ARITIES: Partial<Record<Operator, readonly [number, number]>> = {
  add: [1, Infinity],
  mul: [1, Infinity],
  min: [1, Infinity],
  max: [1, Infinity],
  sub: [1, 2],
  and: [2, Infinity],
  or: [2, Infinity],
};

/** The element that may qualify an operator, as <degree> does <root/>. */
const QUALIFIERS: Partial<Record<Operator, string>> = { log10: 'logbase', sqrt: 'degree' };

function applied(operator: Operator, operands: Expression[], qualifier?: Expression): Expression {
  if (!qualifier)
    return {
      kind: 'apply',
      operator: operator === 'sub' && operands.length === 1 ? 'neg' : operator,
      operands,
    };
  return operator === 'sqrt'
    ? apply('pow', operands[0], apply('div', number(1), qualifier))
    : apply('div', apply('log2', operands[0]), apply('log2', qualifier));
}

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
  const operator = OPERATOR_OF.get(head.name);
  if (!operator) {
    throw new InputError(
      `<${head.name}> is not an operator`,
      head.place,
      suggest(head.name, OPERATOR_OF.keys()),
    );
  }
  if (childrenOf(head).length > 0) {
    throw new InputError(`operands follow <${head.name}/>; they do not stand inside it`, head.place);
  }
  const qualifier = rest.find(({ name }) => name === QUALIFIERS[operator]);
  const operands: Expression[] = [];
  for (const operand of rest) if (operand !== qualifier) operands.push(readExpression(operand, origins));

  const { length: arity } = OPERATORS[operator].operands;
  const [least, most] = ARITIES[operator] ?? [arity, arity];
  if (operands.length < least || operands.length > most) {
    const wanted = most === least ? least : most === Infinity ? `at least ${least}` : `${least} or ${most}`;
    const noun = String(wanted).endsWith('1') ? 'operand' : 'operands';
    throw new InputError(`<${head.name}/> takes ${wanted} ${noun}, not ${operands.length}`, head.place);
  }
  return applied(operator, operands, qualifier && readExpression(soleChild(qualifier), origins));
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
