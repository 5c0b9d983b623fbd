// What the user may have meant.
import { distance } from 'fastest-levenshtein';

const LISTED = 12;
/** Enough for all functions, and for all keys of a mapping. */
const LISTED_AS_KNOWN = 48;

/** A shorter word with one or two other letters is more often another word: cot and cos, min_x and max_x. */
const LEAST_LENGTH = { oneWrongLetter: 4, twoEdits: 10 };

export function listOf(names: readonly string[], most = LISTED): string {
  const more = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).join(', ') + more;
}

const folded = (name: string): string => name.slice(0, 100).toLowerCase();

function isTransposed(typed: string, meant: string): boolean {
  let at = 0;
  while (at < typed.length && typed[at] === meant[at]) at++;
  return typed === meant.slice(0, at) + meant.charAt(at + 1) + meant.charAt(at) + meant.slice(at + 2);
}

/** A short word with a new last letter, as tanh is. A plural, a silent e and a doubled letter are slips. */
const isLongerWord = (typed: string, meant: string): boolean =>
  meant.length <= 4 && typed.startsWith(meant) && !/([es]|(.)\2)$/.test(typed);

/** A letter in the place of a digit makes another name, as in log1p and log10. */
const digitCountOf = (name: string): number => name.replace(/\D/g, '').length;

/** The fewer, the likelier. Infinity where `typed` is no slip of the fingers. */
function slipsBetween(typed: string, meant: string): number {
  if (typed === meant) return 0;
  if (Math.abs(typed.length - meant.length) > 2) return Infinity;
  if (isTransposed(typed, meant)) return 1;
  const edits = distance(typed, meant);
  // That two names have the same owner does not make them alike.
  const owner = typed.slice(0, typed.lastIndexOf('.') + 1);
  const [a, b] = [typed, meant].map((name) => (meant.startsWith(owner) ? name.slice(owner.length) : name));
  const isSlip =
    edits === 2
      ? a.length >= LEAST_LENGTH.twoEdits
      : edits === 1 &&
        (a.length === b.length
          ? a.length >= LEAST_LENGTH.oneWrongLetter && digitCountOf(a) === digitCountOf(b)
          : a.length > 1 && !isLongerWord(a, b));
  // A letter that is left out or added is likelier than a wrong one.
  return isSlip ? edits + (a.length === b.length ? 0.5 : 0.25) : Infinity;
}

/** The known name of which `name` is a likely typo, if any. */
export function nearest(name: string, known: Iterable<string>): string | undefined {
  const typed = folded(name);
  let [found, least]: [string | undefined, number] = [undefined, Infinity];
  for (const candidate of known) {
    const slips = slipsBetween(typed, folded(candidate));
    if (slips < least) [found, least] = [candidate, slips];
  }
  return found;
}

/** That name, or else the known names. */
export function suggest(name: string, known: Iterable<string>): string | undefined {
  const names = [...new Set(known)];
  const near = nearest(name, names);
  if (near !== undefined) return `Did you mean "${near}"?`;
  return names.length > 0 ? `Known here: ${listOf(names, LISTED_AS_KNOWN)}.` : undefined;
}
