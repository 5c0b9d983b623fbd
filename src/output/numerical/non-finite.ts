// Infinity and NaN are never silent.
import type { SwarmResult } from '../../../coordinator/numerical/result.js';
import { counted, formatCount } from '../../base/words.js';
import type { Report } from '../outcome.js';

function endedWarning(values: ReadonlyMap<string, number>, what = ''): string[] {
  const [first, ...rest] = [...values].filter(([, value]) => !Number.isFinite(value));
  const more = rest.length > 0 ? `, and ${formatCount(rest.length)} more are not finite` : '';
  return first ? [`${what}${first[0]} ended as ${first[1]}${more}`] : [];
}

function populationWarnings({ populations }: SwarmResult): string[] {
  return populations.flatMap(({ name, variables }) => {
    const [first, ...rest] = [...variables].filter(([, { nonFinite }]) => nonFinite > 0);
    if (!first) return [];
    const [variable, { nonFinite, lowestNonFiniteId }] = first;
    const which =
      nonFinite > 1
        ? `${counted(nonFinite, 'replica')} of ${name}, such as replica ${lowestNonFiniteId}`
        : `replica ${lowestNonFiniteId} of ${name}`;
    return `${variable} ended as NaN or Infinity in ${which}${rest.length > 0 ? `; ${counted(rest.length, 'other variable')} too` : ''}`;
  });
}

export function nonFiniteWarnings(result: SwarmResult): Pick<Report, 'warnings' | 'canFindFirst'> {
  const ended = [...endedWarning(result.values), ...populationWarnings(result)];
  if (ended.length > 0) return { warnings: ended, canFindFirst: true };
  // What came and went, or was only recorded, is news where no variable shows it.
  const warnings = [
    ...result.passingNans.map((what) => `${what} during the run`),
    ...endedWarning(result.recorded, 'the recorded value '),
  ];
  return { warnings, canFindFirst: result.hadNanVariable };
}
