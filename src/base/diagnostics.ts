// Errors and warnings as `file:line:column: what is wrong`, with the line and the fix.
import type { Place } from './errors.js';
import { printable } from './words.js';

/** How much of a long line is shown on each side of the place. */
const CONTEXT = 60;

/** Both count from 0. */
export function lineAndColumn({ source, offset }: Place): [number, number] {
  const { text, previous, linesBefore = 0 } = source;
  let [line, column] = previous
    ? lineAndColumn({ source: previous, offset: previous.text.length })
    : [linesBefore, 0];
  for (let end = text.indexOf('\n'); end >= 0 && end < offset; end = text.indexOf('\n', end + 1))
    [line, column] = [line + 1, -(end + 1)];
  return [line, column + offset];
}

export function describePlace(place: Place): string {
  const { name, text, isFlag } = place.source;
  if (isFlag) return `${name} ${text}`;
  const [line, column] = lineAndColumn(place);
  return `${name}:${line + 1}:${column + 1}`;
}

function excerpt({ source, offset }: Place): string[] {
  const before =
    source.text
      .slice(Math.max(0, offset - CONTEXT - 1), offset)
      .split('\n')
      .at(-1) ?? '';
  const [after] = source.text.slice(offset, offset + CONTEXT + 1).split('\n');
  if (source.isFlag || (before + after).trim() === '') return [];
  const left = before.length > CONTEXT ? `...${before.slice(1)}` : before;
  const right = after.length > CONTEXT ? `${after.slice(0, -1)}...` : after;
  return [`  ${left}${right}`, `  ${' '.repeat(left.length)}^`];
}

export function formatDiagnostic(message: string, place?: Place, fix?: string): string {
  const lines = place ? [`${describePlace(place)}: ${message}`, ...excerpt(place)] : [`vesicle: ${message}`];
  return [...lines, ...(fix ? [fix] : [])].map((line) => `${printable(line)}\n`).join('');
}

/** Each file's stay together, and the files stay in the order in which they first came. */
export function inFileOrder<Item extends { readonly place?: Place }>(items: readonly Item[]): Item[] {
  const files = items.map(({ place }) => place?.source.name);
  const keyed = items.map((item) => {
    const [line, column] = item.place ? lineAndColumn(item.place) : [0, 0];
    return { item, file: files.indexOf(item.place?.source.name), line, column };
  });
  return keyed
    .sort((a, b) => a.file - b.file || a.line - b.line || a.column - b.column)
    .map(({ item }) => item);
}
