// How many steps a job runs.
import { flagPlace, InputError, type Warn } from '../../base/errors.js';
import { MAX_COUNT } from '../../base/limits.js';
import { counted, formatCount } from '../../base/words.js';
import type { Model, Series, Swarm } from '../../numerical/model/swarm.js';
import type { Count } from './scenario/scenario.js';

const lengthOf = ({ table, cycle }: Series): number => Math.min(MAX_COUNT, table.rowCount * cycle);

const shortestOf = ({ series = [] }: Swarm): Series | undefined =>
  series
    .filter(({ table }) => table.rowCount > 0)
    .toSorted((a, b) => lengthOf(a) - lengthOf(b))
    .at(0);

/** No run goes past the end of a series. */
export function checkLength(swarm: Swarm, { value, place }: Count): void {
  const series = shortestOf(swarm);
  if (!series || value <= lengthOf(series)) return;
  const { path, table, cycle } = series;
  const lasts = cycle > 1 ? `, which last ${counted(lengthOf(series), 'step')}` : '';
  throw new InputError(
    `${counted(value, 'step')} are asked for, and ${path} has ${counted(table.rowCount, 'row')}${lasts}`,
    place,
  );
}

/** The models' own length, where those that have one agree. */
function cyclesOf(models: readonly Model[]): number | undefined {
  const lengths = new Set(models.flatMap(({ cycles }) => cycles ?? []));
  return lengths.size === 1 ? [...lengths][0] : undefined;
}

/** The most steps to run, if anything says so. */
export function mostStepsOf(
  swarm: Swarm,
  models: readonly Model[],
  asked: { flag?: number; file?: Count },
  warn: Warn,
): number | undefined {
  const steps =
    asked.flag === undefined
      ? asked.file
      : { value: asked.flag, place: flagPlace('--steps', String(asked.flag)) };
  if (steps) {
    checkLength(swarm, steps);
    return steps.value;
  }
  const shortest = shortestOf(swarm);
  if (!shortest) return cyclesOf(models) ?? (swarm.stop && MAX_COUNT);
  if (swarm.series?.some((other) => lengthOf(other) > lengthOf(shortest)))
    warn({
      message: `the run ends with this series, the shortest, after step ${formatCount(lengthOf(shortest))}`,
      place: shortest.place,
    });
  return lengthOf(shortest);
}
