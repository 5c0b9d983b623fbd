// What a sweep or a search is asked to do, from the flags that say so.
import { flagPlace, InputError } from '../base/errors.js';
import { flagText, parseReal, parseWhole, quote, sliceText, splitAtCommas, type Text } from '../base/text.js';
import { formatCount } from '../base/words.js';
import type { Gene } from '../search/genetics.js';
import type { Overrides } from './overrides.js';

/** docs/experiments.md states them. The runs and the values are of a sweep, or of one generation. */
export const EXPERIMENT_LIMITS = {
  settings: 1e6,
  runs: 1e7,
  values: 2 ** 26,
  generations: 1e6,
  cmaNames: 200,
};

export const METHODS = ['cma-es', 'genetic'] as const;

/** As they are typed, and as a checkpoint holds them. */
export interface ExperimentFlags {
  readonly command: 'sweep' | 'evolve';
  /** Each is NAME=VALUES. */
  readonly vary: readonly string[];
  readonly seeds: number;
  readonly minimize?: string;
  readonly maximize?: string;
  readonly method?: (typeof METHODS)[number];
  readonly population?: number;
  readonly generations?: number;
}

export interface Varied extends Gene {
  readonly name: Text;
}

export interface Search {
  readonly objective: Text;
  readonly isMaximized: boolean;
  readonly method: (typeof METHODS)[number];
  readonly population?: number;
  readonly generations: number;
}

const USUAL_GENERATIONS = 100;

/** Whoever asks for 0:1:11 means 0.3, and not 0.30000000000000004. */
function pointsOf(low: number, high: number, count: number): Float64Array {
  const size = Math.max(Math.abs(low), Math.abs(high));
  return Float64Array.from({ length: count }, (_, rank) => {
    if (rank === 0 || rank === count - 1) return rank === 0 ? low : high;
    const exact = low + ((high - low) / (count - 1)) * rank;
    const nice = [0, ...[8, 14].map((digits) => Number(exact.toPrecision(digits)))];
    return nice.find((each) => Math.abs(each - exact) <= 2 * Number.EPSILON * size) ?? exact;
  });
}

function readValues(name: Text, written: Text, isSearch: boolean): Varied {
  const parts = [...written.text.matchAll(/(?<=^|:)[^:]*/g)].map(({ index, 0: { length } }) =>
    sliceText(written, index, index + length),
  );
  if (parts.length === 1)
    return {
      name,
      isRange: false,
      values: Float64Array.from(splitAtCommas(written), (each) => parseReal(each, 'a value')),
    };
  if (parts.length > 3)
    throw new InputError('expected LOW:HIGH:POINTS, or a list such as 16,32', written.at());
  const [low, high] = parts.slice(0, 2).map((each) => parseReal(each, 'an end of a range'));
  if (!Number.isFinite(high - low))
    throw new InputError('the range is too wide for a 64-bit float', written.at());
  if (parts.length === 3) {
    const count = parseWhole(parts[2], 'the number of points', 2, EXPERIMENT_LIMITS.settings);
    return { name, isRange: false, values: pointsOf(low, high, count) };
  }
  if (!isSearch)
    throw new InputError(
      'a sweep must know how many points to take',
      written.at(),
      `Write ${name.text}=${written.text}:11 for eleven.`,
    );
  if (low >= high) throw new InputError('a range goes from a lower number to a higher one', written.at());
  return { name, isRange: true, values: Float64Array.of(low, high) };
}

export function checkSize(count: number, most: number, what: string, fix: string): void {
  if (count > most)
    throw new InputError(
      `${what} come to ${count < 1e21 ? formatCount(count) : 'far more'}, and the limit is ${formatCount(most)}`,
      undefined,
      fix,
    );
}

export function readVaried({ command, vary }: ExperimentFlags, { set = [] }: Overrides): Varied[] {
  const names = new Set<string>();
  let product = 1;
  return vary.map((text) => {
    const [flag, equals] = [flagText('--vary', text), text.indexOf('=')];
    const name = sliceText(flag, 0, Math.max(0, equals));
    if (!name.text)
      throw new InputError('expected NAME=LOW:HIGH:POINTS, or a list as in NAME=16,32', flag.at());
    if (names.has(name.text)) throw new InputError(`${quote(name.text)} is varied twice`, name.at());
    if (set.some((each) => each.name.text === name.text))
      throw new InputError(`${quote(name.text)} is both set and varied`, name.at());
    names.add(name.text);
    const varied = readValues(name, sliceText(flag, equals + 1), command === 'evolve');
    if (new Set(varied.values).size < varied.values.length)
      throw new InputError(`${quote(name.text)} takes one value twice`, name.at(equals + 1));
    if (command === 'sweep')
      checkSize(
        (product *= varied.values.length),
        EXPERIMENT_LIMITS.settings,
        'the combinations of --vary',
        'Take fewer points, or search with "vesicle evolve".',
      );
    return varied;
  });
}

export function readSearch(flags: ExperimentFlags, varied: readonly Varied[]): Search {
  const { minimize, maximize, population, generations = USUAL_GENERATIONS } = flags;
  const name = minimize ?? maximize;
  if (name === undefined || (minimize !== undefined && maximize !== undefined))
    throw new InputError(
      'a search needs one goal',
      undefined,
      'Pass --minimize NAME or --maximize NAME, with a value that the scenario records.',
    );
  if (varied.length === 0)
    throw new InputError('a search needs something to vary', undefined, 'Pass --vary NAME=LOW:HIGH.');
  const listed = varied.find(({ isRange }) => !isRange);
  const { method = listed ? 'genetic' : 'cma-es' } = flags;
  if (method === 'cma-es' && listed)
    throw new InputError(
      `cma-es searches ranges, and ${quote(listed.name.text)} has a list of values`,
      flagPlace('--method', method),
      'Write NAME=LOW:HIGH, or pass --method genetic.',
    );
  if (method === 'cma-es')
    checkSize(varied.length, EXPERIMENT_LIMITS.cmaNames, 'the names for cma-es', 'Pass --method genetic.');
  const isMaximized = maximize !== undefined;
  return {
    objective: flagText(isMaximized ? '--maximize' : '--minimize', name),
    isMaximized,
    method,
    population,
    generations,
  };
}
