// A file too long for one string, as pages that each begin at a membrane, a variable or a rule.
import type { Source } from '../../../base/errors.js';
import { OTHER_MARKUP } from './tags.js';

const PAGE_START = /<(?:[^\s<>/:!?]+:)?(?:membrane|variable|rule)[\s>]/y;
const MARKUP_START = /<[!?]/g;

/** The stretches of a text that are outside comments and the like. */
function plainStretches(text: string): [start: number, end: number][] {
  const stretches: [number, number][] = [];
  for (let start = 0; ;) {
    MARKUP_START.lastIndex = start;
    const end = MARKUP_START.exec(text)?.index ?? text.length;
    stretches.push([start, end]);
    const markup = OTHER_MARKUP.find(([opening]) => text.startsWith(opening, end));
    const closed = markup ? text.indexOf(markup[1], end + markup[0].length) : -1;
    if (closed < 0) return stretches;
    start = closed + 1;
  }
}

function lastPageStart(text: string): number {
  for (const [start, end] of plainStretches(text).reverse()) {
    for (let at = end - 1; at > start; at--) {
      PAGE_START.lastIndex = at;
      if (text[at] === '<' && PAGE_START.test(text)) return at;
    }
  }
  return 0;
}

/** Regroups chunks of text, which may be cut anywhere, into pages. */
export function pagesOf(name: string, texts: Iterable<string>): Source[] {
  const pages: Source[] = [];
  let rest = '';
  for (const text of texts) {
    const cut = lastPageStart(rest);
    if (cut > 0) pages.push({ name, text: rest.slice(0, cut), previous: pages.at(-1) });
    rest = rest.slice(cut) + text;
  }
  return [...pages, { name, text: rest, previous: pages.at(-1) }];
}
