// Finds where the tags of an XML text stand, and checks that they pair up, without building anything.
import { InputError, type Place, type Source } from '../../../base/errors.js';
import { MAX_NESTING } from '../../../numerical/model/limits.js';

export interface Tag extends Place {
  /** A comment, a CDATA section or a processing instruction is `other`, and has its opening as its name. */
  readonly kind: 'open' | 'close' | 'empty' | 'other';
  readonly name: string;
  readonly end: number;
}

export const CDATA = ['<![CDATA[', ']]>', 'CDATA section'];

export const OTHER_MARKUP = [['<!--', '-->', 'comment'], CDATA, ['<?', '?>', 'processing instruction']];

const TAG_START = /<(\/?)([^\s<>/="']+)/y;
const TAG_PIECE = /[^<>"']*(?:(>)|"[^"]*"|'[^']*')/y;

function otherMarkup(source: Source, offset: number): Tag {
  const { text } = source;
  const place = { source, offset };
  const markup = OTHER_MARKUP.find(([opening]) => text.startsWith(opening, offset));
  if (!markup) throw new InputError('a DOCTYPE is not accepted', place, 'Remove it: a model needs none.');
  const [opening, closing, what] = markup;
  const end = text.indexOf(closing, offset + opening.length);
  if (end < 0) throw new InputError(`malformed XML: this ${what} is never closed`, place);
  return { kind: 'other', name: opening, source, offset, end: end + closing.length };
}

export function nextTag(source: Source, from: number): Tag | undefined {
  const { text } = source;
  const offset = text.indexOf('<', from);
  if (offset < 0) return undefined;
  if (text[offset + 1] === '!' || text[offset + 1] === '?') return otherMarkup(source, offset);

  TAG_START.lastIndex = offset;
  const start = TAG_START.exec(text);
  if (!start)
    throw new InputError('malformed XML: "<" starts no tag', { source, offset }, 'In text, write it as &lt;');
  TAG_PIECE.lastIndex = TAG_START.lastIndex;
  for (let piece; !piece?.[1];) {
    piece = TAG_PIECE.exec(text);
    if (!piece)
      throw new InputError(`malformed XML: the tag <${start[2]} lacks a quote or its ">"`, {
        source,
        offset,
      });
  }
  const end = TAG_PIECE.lastIndex;
  return {
    kind: start[1] ? 'close' : text[end - 2] === '/' ? 'empty' : 'open',
    name: start[2],
    source,
    offset,
    end,
  };
}

/** Tracks the open elements, so that an error can point at the tag that does not match. */
export class Nesting {
  readonly open: Tag[] = [];
  #hasRoot = false;

  take(tag: Tag): void {
    const { kind, name } = tag;
    if (kind === 'other') return;
    if (kind === 'close') {
      const opened = this.open.pop();
      if (opened?.name === name) return;
      const expected = opened ? `<${opened.name}> is still open` : 'no element is open';
      throw new InputError(`malformed XML: found </${name}>, but ${expected}`, tag);
    }
    if (this.open.length === 0 && this.#hasRoot)
      throw new InputError(`malformed XML: <${name}> stands after the end of the root element`, tag);
    if (this.open.length >= MAX_NESTING)
      throw new InputError(`elements are nested deeper than the limit of ${MAX_NESTING}`, tag);
    this.#hasRoot = true;
    if (kind === 'open') this.open.push(tag);
  }

  finish(source: Source): void {
    const unclosed = this.open.at(-1);
    if (unclosed) throw new InputError(`malformed XML: <${unclosed.name}> is never closed`, unclosed);
    if (!this.#hasRoot) throw new InputError('the file holds no XML element', { source, offset: 0 });
  }
}

export function checkNesting(pages: readonly Source[]): void {
  const nesting = new Nesting();
  for (const source of pages) {
    for (let tag = nextTag(source, 0); tag; tag = nextTag(source, tag.end)) nesting.take(tag);
  }
  nesting.finish(pages[0]);
}
