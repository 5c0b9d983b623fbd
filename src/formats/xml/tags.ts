// Finds where the tags of an XML text stand, without building anything.
import { InputError, type Source } from '../../model/errors.js';

export interface Tag {
  readonly kind: 'open' | 'close' | 'empty';
  readonly name: string;
  readonly offset: number;
}

const SKIPPED = [
  ['<!--', '-->', 'comment'],
  ['<![CDATA[', ']]>', 'CDATA section'],
  ['<?', '?>', 'processing instruction'],
];

const TAG_START = /<(\/?)([^\s<>/="']+)/y;
const TAG_PIECE = /[^<>"']*(?:(>)|"[^"]*"|'[^']*')/y;

export function* tagsOf(source: Source): Generator<Tag> {
  const { text } = source;
  for (let offset = text.indexOf('<'), end; offset >= 0; offset = text.indexOf('<', end)) {
    const place = { source, offset };
    const skipped = SKIPPED.find(([opening]) => text.startsWith(opening, offset));
    if (skipped) {
      const [opening, closing, what] = skipped;
      end = text.indexOf(closing, offset + opening.length);
      if (end < 0) throw new InputError(`malformed XML: this ${what} is never closed`, place);
      continue;
    }
    if (text.startsWith('<!', offset)) {
      throw new InputError('a DOCTYPE is not accepted', place, 'Remove it: a model needs none.');
    }

    TAG_START.lastIndex = offset;
    const start = TAG_START.exec(text);
    if (!start) throw new InputError('malformed XML: "<" starts no tag', place, 'In text, write it as &lt;');
    TAG_PIECE.lastIndex = TAG_START.lastIndex;
    for (let piece; !piece?.[1];) {
      piece = TAG_PIECE.exec(text);
      if (!piece) throw new InputError(`malformed XML: the tag <${start[2]} lacks a quote or its ">"`, place);
    }
    end = TAG_PIECE.lastIndex;
    yield { kind: start[1] ? 'close' : text[end - 2] === '/' ? 'empty' : 'open', name: start[2], offset };
  }
}
