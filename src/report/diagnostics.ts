// Errors and warnings as `file:line:column: what is wrong`, with the line and the fix.
import type { Place } from '../model/errors.js';
import { printable } from './format.js';

/** How much of a long line is shown on each side of the place. */
const CONTEXT = 60;

export function describePlace({ source, offset }: Place): string {
  if (source.isFlag) return `${source.name} ${source.text}`;
  let [line, lineStart] = [1, 0];
  for (
    let end = source.text.indexOf('\n');
    end >= 0 && end < offset;
    end = source.text.indexOf('\n', end + 1)
  ) {
    [line, lineStart] = [line + 1, end + 1];
  }
  return `${source.name}:${line}:${offset - lineStart + 1}`;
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
