// Well-formed XML as a tree of located elements.
import { createRequire } from 'node:module';
import type * as FastXmlParser from 'fast-xml-parser';
import { InputError, messageOf, type Place, type Source } from '../../model/errors.js';
import { MAX_NESTING } from '../../model/limits.js';
import { suggest } from '../suggest.js';
import { tagsOf } from './tags.js';

// The package's CommonJS bundle loads in a sixth of the time of its modules.
const fastXml = createRequire(import.meta.url)('fast-xml-parser') as typeof FastXmlParser;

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
  // This is what turns on numeric character references.
  htmlEntities: true,
  maxNestedTags: MAX_NESTING + 1,
  jPath: false,
});

/** Checks that tags pair up, since only here is it known where the odd one stands. */
function checkNesting(source: Source): void {
  const open: { name: string; offset: number }[] = [];
  let roots = 0;
  for (const { kind, name, offset } of tagsOf(source)) {
    const place = { source, offset };
    if (kind === 'close') {
      const opened = open.pop();
      if (opened?.name === name) continue;
      const expected = opened ? `<${opened.name}> is still open` : 'no element is open';
      throw new InputError(`malformed XML: found </${name}>, but ${expected}`, place);
    }
    if (open.length === 0 && roots++ > 0) {
      throw new InputError(`malformed XML: <${name}> stands after the end of the root element`, place);
    }
    if (open.length >= MAX_NESTING) {
      throw new InputError(`elements are nested deeper than the limit of ${MAX_NESTING}`, place);
    }
    if (kind === 'open') open.push({ name, offset });
  }
  const unclosed = open.pop();
  if (unclosed) {
    throw new InputError(`malformed XML: <${unclosed.name}> is never closed`, {
      source,
      offset: unclosed.offset,
    });
  }
  if (roots === 0) throw new InputError('the file holds no XML element', { source, offset: 0 });
}

function checkSyntax(source: Source): void {
  // The declaration is of no use here, and often has a blank line or a comment before it.
  const verdict = fastXml.XMLValidator.validate(source.text.replace('<?xml ', '<?any '));
  if (verdict === true) return;
  const { msg, line, col } = verdict.err;
  let offset = 0;
  for (let passed = 1; passed < line; passed++) offset = source.text.indexOf('\n', offset) + 1;
  throw new InputError(`malformed XML: ${msg}`, { source, offset: offset + (col || 1) - 1 });
}

const nameOf = (node: ParsedNode): string => Object.keys(node).find((key) => key !== ':@') ?? '';

function toElement(node: ParsedNode, source: Source): Element {
  const name = nameOf(node);
  const children: Element[] = [];
  const texts = [''];
  for (const child of node[name] as ParsedNode[]) {
    if ('#text' in child) {
      texts[texts.length - 1] += String(child['#text']);
    } else {
      children.push(toElement(child, source));
      texts.push('');
    }
  }
  return {
    name,
    attributes: (node[':@'] ?? {}) as Element['attributes'],
    children,
    texts: texts.map((text) => text.trim()),
    place: { source, offset: (node[METADATA] as { startIndex: number }).startIndex },
  };
}

export function parseElements(source: Source): Element {
  checkNesting(source);
  checkSyntax(source);
  let nodes: ParsedNode[];
  try {
    nodes = parser.parse(source.text) as ParsedNode[];
  } catch (error) {
    throw new InputError(`malformed XML: ${messageOf(error)}`, { source, offset: 0 });
  }
  const root = nodes.find((node) => !('#text' in node));
  if (!root) throw new InputError('the file holds no XML element', { source, offset: 0 });
  return toElement(root, source);
}

/** The children of an element that holds no text. A stray one may be a misspelt part of the model. */
export function childrenOf(element: Element | undefined, allowed?: readonly string[]): readonly Element[] {
  if (!element) return [];
  if (element.texts.some(Boolean)) {
    throw new InputError(`<${element.name}> holds text, where only elements belong`, element.place);
  }
  const stray = allowed && element.children.find(({ name }) => !allowed.includes(name));
  if (stray) {
    const message = `<${stray.name}> does not belong in <${element.name}>`;
    throw new InputError(message, stray.place, suggest(stray.name, allowed));
  }
  return element.children;
}

/** The children of an element that has at most one of each. */
export function partsOf<Name extends string>(
  element: Element | undefined,
  names: readonly Name[],
): Partial<Record<Name, Element>> {
  const parts: Partial<Record<string, Element>> = {};
  for (const child of childrenOf(element, names)) {
    if (parts[child.name])
      throw new InputError(`<${element?.name}> has a second <${child.name}>`, child.place);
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
