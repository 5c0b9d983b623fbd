// A template is what a pattern means. It is parsed from the pattern's first piece, and reused for the others.
import { InputError, type Place, type Source } from '../../../base/errors.js';
import { parseReal, textAt } from '../../../base/text.js';
import { notUtf8, UNDECODED } from '../../undecoded.js';
import { contentOf, parseElement, type Element } from './elements.js';
import type { Pattern, Piece } from './pieces.js';
import { nextTag } from './tags.js';

/** Where an element starts in any piece of a pattern: after `wordsBefore` words and `offset` other characters. */
export interface Spot {
  readonly wordsBefore: number;
  readonly offset: number;
}

/** A name or a number that the pattern has a hole for, or that is the same in all its pieces. */
export interface Field extends Spot {
  readonly hole?: number;
  readonly text: string;
}

/** A Place whose offset is computed on demand, since every name has one and few are ever shown. */
export class PlaceInPiece implements Place {
  readonly source: Source;

  constructor(
    private readonly piece: Piece,
    private readonly spot: Spot,
  ) {
    this.source = piece.source;
  }

  get offset(): number {
    const { offset, words } = this.piece;
    return offset + this.spot.offset + words.slice(0, this.spot.wordsBefore).join('').length;
  }
}

export function wordIn(piece: Piece, field: Field): string {
  const word = field.hole === undefined ? field.text : piece.words[field.hole];
  if (word.includes(UNDECODED)) throw notUtf8(new PlaceInPiece(piece, field));
  return word;
}

export const realIn = (piece: Piece, field: Field, what: string): number =>
  parseReal(textAt(wordIn(piece, field), new PlaceInPiece(piece, field)), what);

/** Matches the elements of a pattern's first piece with its holes. */
export class Fields {
  /** For each hole, where it starts in the text, and how long the words before it are. */
  readonly #holes: { readonly start: number; readonly wordsLength: number }[] = [];
  /** The holes, keyed by the offset of their element and the name of their attribute. */
  readonly #byOwner = new Map<string, number>();
  readonly #claimed = new Set<number>();

  constructor(private readonly piece: Piece) {
    const { source, pattern, words } = piece;
    let [start, wordsLength] = [piece.offset, 0];
    words.forEach((word, hole) => {
      const before = pattern.literals[hole];
      start += before.length;
      const attribute = /(\w+)\s*=\s*["']$/.exec(before.slice(-64))?.[1] ?? '';
      this.#byOwner.set(`${source.text.lastIndexOf('<', start)} ${attribute}`, hole);
      this.#holes.push({ start, wordsLength });
      start += word.length;
      wordsLength += word.length;
    });
    this.#holes.push({ start: Infinity, wordsLength });
  }

  /** The holes that are not a field, a label or a comment. A piece that differs in one must be parsed anew. */
  unexplained(root: Element): number[] {
    for (const elements = [root]; elements.length > 0;) {
      const element = elements.pop() ?? root;
      for (const label of ['id', 'name']) this.#field(element, label, element.attributes[label] ?? '');
      for (const child of element.children) elements.push(child);
    }
    const { source, offset, end, pattern, words } = this.piece;
    const afterOpening = new Map(
      [...words.keys()]
        .filter((hole) => pattern.literals[hole].endsWith('<!--'))
        .map((hole) => [this.#holes[hole].start, hole]),
    );
    // Go through the tags, since "<!--" inside CDATA opens no comment.
    for (
      let tag = nextTag(source, offset);
      tag && tag.offset < end && afterOpening.size > 0;
      tag = nextTag(source, tag.end)
    ) {
      const hole = tag.name === '<!--' ? afterOpening.get(tag.offset + tag.name.length) : undefined;
      if (hole !== undefined) this.#claimed.add(hole);
    }
    return [...words.keys()].filter((hole) => !this.#claimed.has(hole));
  }

  spot({ place }: Element): Spot {
    let [low, high] = [0, this.#holes.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#holes[middle].start < place.offset) low = middle + 1;
      else high = middle;
    }
    return { wordsBefore: low, offset: place.offset - this.piece.offset - this.#holes[low].wordsLength };
  }

  #field(element: Element, attribute: string, text: string): Field {
    const found = this.#byOwner.get(`${element.place.offset} ${attribute}`);
    const hole = found !== undefined && this.piece.words[found] === text ? found : undefined;
    if (hole !== undefined) this.#claimed.add(hole);
    return { ...this.spot(element), hole, text };
  }

  content(element: Element): Field {
    return this.#field(element, '', contentOf(element));
  }

  name(element: Element): Field {
    const field = this.content(element);
    if (!field.text)
      throw new InputError(`<${element.name}> needs a variable's name as its text`, element.place);
    return field;
  }

  attribute(element: Element, name: string): Field {
    const value = element.attributes[name]?.trim();
    if (!value) throw new InputError(`<${element.name}> needs ${name}="..."`, element.place);
    return this.#field(element, name, value);
  }
}

/** Gives a function from a piece to its template, which calls `read` only for a new pattern. */
export function templateReader<Template>(
  read: (element: Element, fields: Fields) => Template,
): (piece: Piece) => Template {
  const known = new Map<Pattern, { template: Template; first: Piece; unexplained: number[] }>();
  return (piece) => {
    const last = known.get(piece.pattern);
    if (last?.unexplained.every((hole) => piece.words[hole] === last.first.words[hole])) return last.template;
    const [element, fields] = [parseElement(piece), new Fields(piece)];
    const template = read(element, fields);
    known.set(piece.pattern, { template, first: piece, unexplained: fields.unexplained(element) });
    return template;
  };
}
