// A model's <rule> elements. Their names are looked up last, since a rule may feed a later membrane.
import { InputError, type Place } from '../../../base/errors.js';
import type { Problems } from '../../../base/problems.js';
import type { Expression } from '../../../numerical/model/expression.js';
import { firstTargetOf, ProgramTable, type ProgramForm } from '../../../numerical/model/program-table.js';
import { checkCoefficientSum } from '../../../numerical/model/programs.js';
import { childrenOf, contentOf, partsOf, type Element } from './elements.js';
import { readProduction } from './mathml.js';
import { matchAgain, type Piece } from './pieces.js';
import type { Scopes } from './scopes.js';
import {
  PlaceInPiece,
  realIn,
  templateReader,
  wordIn,
  type Field,
  type Fields,
  type Spot,
} from './templates.js';

/** `names` and `numbers` are in the order that `form` expects. */
interface RuleTemplate {
  readonly form: ProgramForm;
  readonly names: readonly Field[];
  readonly numbers: readonly (Field | number)[];
  readonly protocol: Spot;
}

/** A rule's words are read again when they are needed, which is cheaper than keeping millions of them. */
export interface Rule extends Omit<Piece, 'words'> {
  readonly template: RuleTemplate;
}

export function required<Part>(
  part: Part | undefined,
  name: string,
  parent: { name: string; place: Place },
): Part {
  if (!part) throw new InputError(`<${parent.name}> needs a <${name}>`, parent.place);
  return part;
}

export class Rules {
  readonly table = new ProgramTable('simp');
  readonly #templateOf = templateReader((element, fields) => this.#read(element, fields));

  #read(rule: Element, fields: Fields): RuleTemplate {
    const parts = partsOf(rule, ['repartitionProtocol', 'productionFunction', 'enzyme']);
    const protocol = required(parts.repartitionProtocol, 'repartitionProtocol', rule);
    const terms = childrenOf(protocol, ['repartitionVariable']);
    required(terms[0], 'repartitionVariable', protocol);
    const enzymes = parts.enzyme && contentOf(parts.enzyme) ? [parts.enzyme] : [];

    const origins = new Map<Expression, Element>();
    const production = readProduction(
      required(parts.productionFunction, 'productionFunction', rule),
      origins,
    );
    const { form, variables, numbers } = this.table.open(production, enzymes.length > 0, terms.length);
    return {
      form,
      names: [...variables.flatMap((leaf) => origins.get(leaf) ?? []), ...enzymes, ...terms].map((element) =>
        fields.name(element),
      ),
      numbers: [
        ...numbers.map((leaf) => {
          const origin = origins.get(leaf);
          return origin?.children.length === 0 ? fields.content(origin) : leaf.value;
        }),
        ...terms.map((term) => fields.attribute(term, 'contribution')),
      ],
      protocol: fields.spot(protocol),
    };
  }

  keep(piece: Piece): Rule {
    const { name, source, offset, end, isOpen, pattern } = piece;
    return { name, source, offset, end, isOpen, pattern, template: this.#templateOf(piece) };
  }

  add(rule: Rule, home: number, scopes: Scopes, problems: Problems): void {
    const { form, names, numbers, protocol } = rule.template;
    const piece = matchAgain(rule);
    const values = numbers.map((field, rank) =>
      typeof field === 'number'
        ? field
        : (problems.attempt(() => realIn(piece, field, rank < form.literals ? '<cn>' : 'contribution')) ?? 1),
    );
    let sum = 0;
    for (let rank = form.literals; rank < values.length; rank++) sum += values[rank];
    problems.attempt(() => checkCoefficientSum(sum, new PlaceInPiece(piece, protocol)));
    const variables = names.map((field, rank) => {
      const [name, place] = [wordIn(piece, field), new PlaceInPiece(piece, field)];
      return problems.attempt(() =>
        scopes[rank < firstTargetOf(form) ? 'read' : 'target'](home, name, place),
      );
    });
    if (variables.every((index) => index !== undefined)) this.table.add(home, form, variables, values, piece);
  }
}
