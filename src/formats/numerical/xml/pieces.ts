// Cuts an XML text into small pieces, and finds those that differ only in their names and numbers.
// A large file has millions of elements and a few dozen patterns, and each pattern is then parsed once.
import { InputError, type Place, type Source } from '../../../base/errors.js';
import { CDATA, Nesting, nextTag, type Tag } from './tags.js';

// Words and remarks hold no character that is special to XML, so swapping one cannot change a piece's structure.
const WORD = /[^\s<>&"']+/y;
const REMARK = /[^<>]+(?=-->)/y;

/** A hole is where pieces may differ: an element's text, one of these attributes, or a comment's text. */
const HOLE = new RegExp(
  String.raw`((?=[^\s<>&"'])(?:(?<=>\s*)${WORD.source}(?=\s*</)|` +
    String.raw`(?<=\s(?:id|name|initialValue|contribution)\s*=\s*["'])${WORD.source}(?=["']))|(?<=<!--)${REMARK.source})`,
);

export interface Pattern {
  /** The text around the holes. */
  readonly literals: readonly string[];
  /** The pattern that last followed this one. It is tried first. */
  next?: Pattern;
}

/** A whole element, or only the start tag of one whose content follows. */
export interface Piece extends Place {
  readonly name: string;
  readonly end: number;
  readonly isOpen: boolean;
  readonly pattern: Pattern;
  /** What stands in the pattern's holes. */
  readonly words: readonly string[];
}

const NOT_SPACE = /\S/g;

type Match = Pick<Piece, 'pattern' | 'words' | 'end'>;

function match(pattern: Pattern, text: string, offset: number): Match | undefined {
  const { literals } = pattern;
  const words: string[] = [];
  for (let rank = 0, at = offset; ; rank++) {
    const end = at + literals[rank].length;
    if (text.slice(at, end) !== literals[rank]) return undefined;
    if (rank === literals.length - 1) return { pattern, words, end };
    const hole = text[end - 1] === '-' ? REMARK : WORD;
    hole.lastIndex = end;
    if (!hole.test(text)) return undefined;
    at = hole.lastIndex;
    words.push(text.slice(end, at));
  }
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

class Cutter {
  readonly nesting = new Nesting();
  readonly #patterns = new Map<string, Pattern>();
  #last: Pattern = { literals: [] };

  /** Refuses text between pieces, which would otherwise be lost silently. */
  checkBlank(source: Source, start: number, end: number): void {
    NOT_SPACE.lastIndex = start;
    if (start === end || !NOT_SPACE.test(source.text) || NOT_SPACE.lastIndex > end) return;
    const around = this.nesting.open.at(-1);
    const message = around
      ? `<${localName(around.name)}> holds text, where only elements belong`
      : 'malformed XML: text stands outside the root element';
    throw new InputError(message, { source, offset: NOT_SPACE.lastIndex - 1 });
  }

  cut(tag: Tag, isOpen: boolean): Piece {
    const { source, offset, name } = tag;
    const { text } = source;
    const hasContent = tag.kind === 'open' && !isOpen;
    this.nesting.take(tag);
    // A pattern that is known was well formed, so there is no need to go through the tags again.
    let found = this.#last.next && match(this.#last.next, text, offset);
    if (!found && hasContent) {
      const likelyEnd = text.indexOf('>', text.indexOf(`</${name}`, tag.end)) + 1;
      found = this.#split(text, offset, likelyEnd, false);
    }
    if (found && hasContent) this.nesting.open.pop();
    found ??= this.#split(text, offset, hasContent ? this.#endOfElement(tag) : tag.end, true);
    const { pattern, words, end } = found;
    this.#last = this.#last.next = pattern;
    return { name: localName(name), source, offset, end, isOpen, pattern, words };
  }

  #split(text: string, offset: number, end: number, mayBeNew: true): Match;
  #split(text: string, offset: number, end: number, mayBeNew: false): Match | undefined;
  #split(text: string, offset: number, end: number, mayBeNew: boolean): Match | undefined {
    const parts = text.slice(offset, end).split(HOLE);
    const literals = parts.filter((_, rank) => rank % 2 === 0);
    const key = literals.join('\0');
    if (mayBeNew && !this.#patterns.has(key)) this.#patterns.set(key, { literals });
    const pattern = this.#patterns.get(key);
    return pattern && { pattern, words: parts.filter((_, rank) => rank % 2 === 1), end };
  }

  #endOfElement(start: Tag): number {
    const { nesting } = this;
    let { end } = start;
    for (const depth = nesting.open.length; nesting.open.length >= depth;) {
      const tag = nextTag(start.source, end);
      if (!tag) throw new InputError(`malformed XML: <${start.name}> is never closed`, start);
      nesting.take(tag);
      end = tag.end;
    }
    return end;
  }
}

export interface PieceVisitor {
  /** Whether the element's content is to be cut up too. */
  readonly isContainer: (name: string) => boolean;
  readonly piece: (piece: Piece) => void;
  /** Called at the end tag of the innermost open piece. */
  readonly close: () => void;
}

export function cutIntoPieces(pages: readonly Source[], visitor: PieceVisitor): void {
  const cutter = new Cutter();
  for (const source of pages) {
    for (let at = 0; ;) {
      const tag = nextTag(source, at);
      cutter.checkBlank(source, at, tag?.offset ?? source.text.length);
      if (!tag) break;
      at = tag.end;
      if (tag.kind === 'other') {
        if (tag.name === CDATA[0])
          cutter.checkBlank(source, tag.offset + CDATA[0].length, at - CDATA[1].length);
      } else if (tag.kind === 'close') {
        cutter.nesting.take(tag);
        visitor.close();
      } else {
        const piece = cutter.cut(tag, tag.kind === 'open' && visitor.isContainer(localName(tag.name)));
        visitor.piece(piece);
        at = piece.end;
      }
    }
  }
  cutter.nesting.finish(pages[0]);
}

/** Finds the words of a piece again, since they are not kept. */
export function matchAgain({ name, source, offset, end, isOpen, pattern }: Omit<Piece, 'words'>): Piece {
  return {
    name,
    source,
    offset,
    end,
    isOpen,
    pattern,
    words: match(pattern, source.text, offset)?.words ?? [],
  };
}
