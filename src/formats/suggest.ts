// What the user may have meant.
import { distance } from 'fastest-levenshtein';

const LISTED = 12;

export function listOf(names: readonly string[]): string {
  const more = names.length > LISTED ? ` and ${names.length - LISTED} more` : '';
  return names.slice(0, LISTED).join(', ') + more;
}

/** If any is near. */
export function nearest(name: string, known: Iterable<string>): string | undefined {
  const typed = name.slice(0, 100).toLowerCase();
  let found: string | undefined;
  let least = Math.min(typed.length, Math.max(2, Math.ceil(typed.length / 3)) + 1);
  for (const candidate of known) {
    const edits = distance(typed, candidate.slice(0, 100).toLowerCase());
    if (edits < least) [found, least] = [candidate, edits];
  }
  return found;
}

/** The nearest known name if one is near, or else the known names. */
export function suggest(name: string, known: Iterable<string>): string | undefined {
  const names = [...new Set(known)];
  const near = nearest(name, names);
  if (near !== undefined) return `Did you mean "${near}"?`;
  return names.length > 0 ? `Known here: ${listOf(names)}.` : undefined;
}
