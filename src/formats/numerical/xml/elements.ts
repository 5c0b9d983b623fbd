// A piece of XML as a tree of located elements.
import { createRequire } from 'node:module';
import type * as FastXmlParser from 'fast-xml-parser';
import { InputError, messageOf, type Place } from '../../../base/errors.js';
import { suggest } from '../../../base/suggest.js';
import { MAX_NESTING } from '../../../numerical/model/limits.js';
import type { Piece } from './pieces.js';

const fastXml = createRequire(import.meta.url)('#programs/fast-xml-parser') as typeof FastXmlParser;

export interface Element {
  readonly name: string;
  readonly attributes: Readonly<Partial<Record<string, string>>>;
  readonly children: readonly Element[];
  /** The runs of text between the children, each trimmed. */
  readonly texts: readonly string[];
  readonly place: Place;
}

type ParsedNode = Record<string | symbol, unknown>;

const METADATA = fastXml.XMLParser.getMetaDataSymbol() as unknown as symbol;

const parser = new fastXml.XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  trimValues: false,
  removeNSPrefix: true,
  captureMetaData: true,
  ignoreDeclaration: true,
  ignorePiTags: true,
  // Despite its name, this option turns on numeric character references.
  htmlEntities: true,
  maxNestedTags: MAX_NESTING + 1,
  jPath: false,
});

function checkSyntax(text: string, { source, offset: start }: Place): void {
  const verdict = fastXml.XMLValidator.validate(text);
  if (verdict === true) return;
  const { msg, line, col } = verdict.err;
  let offset = 0;
  for (let passed = 1; passed < line; passed++) offset = text.indexOf('\n', offset) + 1;
  throw new InputError(`malformed XML: ${msg}`, { source, offset: start + offset + (col || 1) - 1 });
}

const nameOf = (node: ParsedNode): string => Object.keys(node).find((key) => key !== ':@') ?? '';

function toElement(node: ParsedNode, start: Place): Element {
  const name = nameOf(node);
  const children: Element[] = [];
  const texts = [''];
  for (const child of node[name] as ParsedNode[]) {
    if ('#text' in child) {
      texts[texts.length - 1] += String(child['#text']);
    } else {
      children.push(toElement(child, start));
      texts.push('');
    }
  }
  return {
    name,
    attributes: (node[':@'] ?? {}) as Element['attributes'],
    children,
    texts: texts.map((text) => text.trim()),
    place: {
      source: start.source,
      offset: start.offset + (node[METADATA] as { startIndex: number }).startIndex,
    },
  };
}

/** A piece that is only a start tag gives an empty element. */
export function parseElement(piece: Piece): Element {
  const { source, offset, end, isOpen } = piece;
  const text = isOpen ? `${source.text.slice(offset, end - 1)}/>` : source.text.slice(offset, end);
  checkSyntax(text, piece);
  try {
    return toElement((parser.parse(text) as ParsedNode[])[0], piece);
  } catch (error) {
    throw new InputError(`malformed XML: ${messageOf(error)}`, piece);
  }
}

export const strayPart = (
  parent: string,
  name: string,
  place: Place,
  allowed: readonly string[],
): InputError => new InputError(`<${name}> does not belong in <${parent}>`, place, suggest(name, allowed));

export const secondPart = (parent: string, name: string, place: Place): InputError =>
  new InputError(`<${parent}> has a second <${name}>`, place);

/** The children of an element that holds no text. A stray one may be a misspelt part of the model. */
export function childrenOf(element: Element, allowed?: readonly string[]): readonly Element[] {
  if (element.texts.some(Boolean)) {
    throw new InputError(`<${element.name}> holds text, where only elements belong`, element.place);
  }
  const stray = allowed && element.children.find(({ name }) => !allowed.includes(name));
  if (stray) throw strayPart(element.name, stray.name, stray.place, allowed);
  return element.children;
}

/** The children of an element that has at most one of each. */
export function partsOf<Name extends string>(
  element: Element,
  names: readonly Name[],
): Partial<Record<Name, Element>> {
  const parts: Partial<Record<string, Element>> = {};
  for (const child of childrenOf(element, names)) {
    if (parts[child.name]) throw secondPart(element.name, child.name, child.place);
    parts[child.name] = child;
  }
  return parts;
}

/** The text of an element that holds nothing else. */
export function contentOf(element: Element): string {
  if (element.children.length > 0) {
    throw new InputError(`<${element.name}> holds only text`, element.children[0].place);
  }
  return element.texts[0];
}
