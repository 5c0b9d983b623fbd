// The XML of SimP and ENPSGPU.
import { InputError, type Place, type Source, type Warn } from '../../model/errors.js';
import { MAX_COUNT } from '../../model/limits.js';
import type { Membrane, Model, ModelVariable } from '../../model/swarm.js';
import { suggest } from '../suggest.js';
import { parseBoolean, parseWhole, textAt } from '../text.js';
import { contentOf, parseElement, secondPart, strayPart } from './elements.js';
import { cutIntoPieces, type Piece } from './pieces.js';
import { required, Rules, type Rule } from './rules.js';
import { Scopes } from './scopes.js';
import { checkNesting } from './tags.js';
import { realIn, templateReader, wordIn } from './templates.js';

/** What each container holds: any number of one thing, or at most one of each of several. */
const CONTAINERS = new Map([
  ['membraneSystem', ['membrane', 'cycles', 'parameters']],
  ['membrane', ['region', 'children']],
  ['region', ['memory', 'rulesList']],
  ['memory', ['variable']],
  ['rulesList', ['rule']],
  ['children', ['membrane']],
]);

const VARIABLE_ATTRIBUTES = ['initialValue', 'input', 'output', 'stop'];

/** A membrane's parts, which may stand after its children in the file. */
interface Contents extends Membrane {
  readonly variables: ModelVariable[];
  readonly places: Place[];
  readonly rules: Rule[];
}

class ModelReader {
  readonly #warn: Warn;
  readonly #rules = new Rules();
  readonly #membranes: Contents[] = [];
  readonly #open: { readonly name: string; readonly home: number; readonly seen: string[] }[] = [];
  #root: Piece | undefined;
  #cycles: number | undefined;

  readonly #check = templateReader(() => true);
  readonly #membraneName = templateReader((element, fields) => fields.attribute(element, 'name'));
  readonly #variableTemplate = templateReader((element, fields) => {
    const { attributes, place } = element;
    return {
      initial: fields.attribute(element, 'initialValue'),
      stops: attributes.stop !== undefined && parseBoolean(textAt(attributes.stop.trim(), place), 'stop'),
      name: fields.name(element),
      ignored: Object.keys(attributes).filter((name) => !VARIABLE_ATTRIBUTES.includes(name)),
    };
  });

  constructor(warn: Warn) {
    this.#warn = warn;
  }

  #checkPlace(piece: Piece): void {
    const around = this.#open.at(-1);
    if (!around) {
      this.#root = piece;
      if (piece.name === 'membraneSystem') return;
      throw new InputError(`the root element must be <membraneSystem>, not <${piece.name}>`, piece);
    }
    const allowed = CONTAINERS.get(around.name) ?? [];
    if (!allowed.includes(piece.name)) throw strayPart(around.name, piece.name, piece, allowed);
    if (allowed.length === 1) return;
    if (around.seen.includes(piece.name)) throw secondPart(around.name, piece.name, piece);
    around.seen.push(piece.name);
  }

  take(piece: Piece): void {
    this.#checkPlace(piece);
    let home = this.#open.at(-1)?.home ?? -1;
    switch (piece.name) {
      case 'rule':
        this.#membranes[home].rules.push(this.#rules.keep(piece));
        break;
      case 'variable':
        this.#takeVariable(piece, home);
        break;
      case 'membrane': {
        const name = wordIn(piece, this.#membraneName(piece));
        home = this.#membranes.push({ name, parent: home, variables: [], places: [], rules: [] }) - 1;
        break;
      }
      case 'cycles':
        this.#cycles = parseWhole(textAt(contentOf(parseElement(piece)), piece), '<cycles>', 0, MAX_COUNT);
        break;
      default:
        this.#check(piece);
    }
    if (piece.isOpen) this.#open.push({ name: piece.name, home, seen: [] });
  }

  #takeVariable(piece: Piece, home: number): void {
    const { initial, stops, name, ignored } = this.#variableTemplate(piece);
    const place = { source: piece.source, offset: piece.offset };
    for (const attribute of ignored) {
      const message = `the attribute "${attribute}" of <variable> is ignored. ${suggest(attribute, VARIABLE_ATTRIBUTES)}`;
      this.#warn({ message, place });
    }
    const membrane = this.#membranes[home];
    membrane.places.push(place);
    membrane.variables.push({
      membrane: membrane.name,
      name: wordIn(piece, name),
      home,
      initial: realIn(piece, initial, 'initialValue'),
      stops,
    });
  }

  close(): void {
    this.#open.pop();
  }

  finish(source: Source): Model {
    required(this.#membranes[0], 'membrane', {
      name: 'membraneSystem',
      place: this.#root ?? { source, offset: 0 },
    });
    const membranes = this.#membranes.map(({ name, parent }) => ({ name, parent }));
    const scopes = new Scopes(membranes, this.#warn);
    for (const { variables, places } of this.#membranes)
      variables.forEach((variable, rank) => scopes.declare(variable, places[rank]));
    this.#membranes.forEach(({ rules }, home) =>
      rules.forEach((rule) => this.#rules.add(rule, home, scopes)),
    );
    return { membranes, variables: scopes.variables, programs: this.#rules.table, cycles: this.#cycles };
  }
}

export function readXmlModel(pages: readonly Source[], warn: Warn): Model {
  const reader = new ModelReader(warn);
  try {
    cutIntoPieces(pages, {
      isContainer: (name) => CONTAINERS.has(name),
      piece: (piece) => reader.take(piece),
      close: () => reader.close(),
    });
  } catch (error) {
    // What looks like a stray element is more likely a missing end tag, if one is missing.
    if (error instanceof InputError) checkNesting(pages);
    throw error;
  }
  return reader.finish(pages[0]);
}
