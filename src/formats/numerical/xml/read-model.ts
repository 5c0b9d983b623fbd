// The XML of SimP and ENPSGPU.
import { InputError, type Source } from '../../../base/errors.js';
import { MAX_COUNT } from '../../../base/limits.js';
import type { Problems } from '../../../base/problems.js';
import { suggest } from '../../../base/suggest.js';
import { parseBoolean, parseWhole, textAt } from '../../../base/text.js';
import type { Membrane, Model, ModelVariable } from '../../../numerical/model/swarm.js';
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

const isMarked = (attribute = ''): boolean => /^\s*(true|1)\s*$/i.test(attribute);

/** A membrane's parts, which may stand after its children in the file. */
interface Contents extends Membrane {
  readonly variables: ModelVariable[];
  readonly rules: Rule[];
}

class ModelReader {
  readonly #rules = new Rules();
  readonly #membranes: Contents[] = [];
  readonly #open: { readonly name: string; readonly home: number; readonly seen: string[] }[] = [];
  #root: Piece | undefined;
  #cycles: number | undefined;
  #isWellNested = false;

  readonly #check = templateReader(() => true);
  readonly #membraneName = templateReader((element, fields) => fields.attribute(element, 'name'));
  readonly #variableTemplate = templateReader((element, fields) => {
    const { attributes, place } = element;
    return {
      initial: fields.attribute(element, 'initialValue'),
      stops: attributes.stop !== undefined && parseBoolean(textAt(attributes.stop.trim(), place), 'stop'),
      isInput: isMarked(attributes.input),
      isOutput: isMarked(attributes.output),
      name: fields.name(element),
      ignored: Object.keys(attributes).filter((name) => !VARIABLE_ATTRIBUTES.includes(name)),
    };
  });

  constructor(
    private readonly pages: readonly Source[],
    private readonly problems: Problems,
  ) {}

  /** Runs before any other error is reported, since a missing end tag makes later elements look misplaced. */
  checkNesting(): void {
    if (this.#isWellNested) return;
    this.#isWellNested = true;
    checkNesting(this.pages);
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

  /** After an error in a piece that holds no others, the rest of the file can still be read. */
  take(piece: Piece): void {
    try {
      this.#take(piece);
    } catch (error) {
      if (piece.isOpen || this.#open.length === 0) throw error;
      this.checkNesting();
      this.problems.add(error, { leavesGap: piece.name !== 'rule' && piece.name !== 'cycles' });
    }
  }

  #take(piece: Piece): void {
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
        home = this.#membranes.push({ name, parent: home, variables: [], rules: [] }) - 1;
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
    const { initial, stops, isInput, isOutput, name, ignored } = this.#variableTemplate(piece);
    const place = { source: piece.source, offset: piece.offset };
    for (const attribute of ignored) {
      const message = `the attribute "${attribute}" of <variable> is ignored. ${suggest(attribute, VARIABLE_ATTRIBUTES)}`;
      this.problems.warn({ message, place });
    }
    const membrane = this.#membranes[home];
    membrane.variables.push({
      membrane: membrane.name,
      name: wordIn(piece, name),
      home,
      initial: this.problems.attempt(() => realIn(piece, initial, 'initialValue')) ?? 0,
      stops,
      isInput,
      isOutput,
      place,
    });
  }

  close(): void {
    this.#open.pop();
  }

  finish(): Model {
    const [[source], problems] = [this.pages, this.problems];
    required(this.#membranes[0], 'membrane', {
      name: 'membraneSystem',
      place: this.#root ?? { source, offset: 0 },
    });
    const membranes = this.#membranes.map(({ name, parent }) => ({ name, parent }));
    const scopes = new Scopes(membranes, problems.warn);
    for (const { variables } of this.#membranes)
      for (const variable of variables) problems.attempt(() => scopes.declare(variable));
    this.#membranes.forEach(({ rules }, home) =>
      rules.forEach((rule) => this.#rules.add(rule, home, scopes, problems)),
    );
    return { membranes, variables: scopes.variables, programs: this.#rules.table, cycles: this.#cycles };
  }
}

export function readXmlModel(pages: readonly Source[], problems: Problems): Model {
  const reader = new ModelReader(pages, problems);
  try {
    cutIntoPieces(pages, {
      isContainer: (name) => CONTAINERS.has(name),
      piece: (piece) => reader.take(piece),
      close: () => reader.close(),
    });
  } catch (error) {
    if (error instanceof InputError) reader.checkNesting();
    throw error;
  }
  return reader.finish();
}
