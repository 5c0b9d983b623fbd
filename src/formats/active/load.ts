// From a P-Lingua file and the flags that override it to a system with active membranes.
import { flagPlace, InputError, type Source } from '../../base/errors.js';
import { MAX_COUNT } from '../../base/limits.js';
import type { Problems } from '../../base/problems.js';
import type { ActiveJob } from '../numerical/load.js';
import { settingsOf, type Overrides } from '../overrides.js';
import { readPlingua } from './read-system.js';

export function readActiveJob(source: Source, overrides: Overrides, problems: Problems): ActiveJob {
  const { steps = MAX_COUNT, seed = 0, choice = 'first', replicas = [], randomize } = overrides;
  for (const text of replicas)
    problems.add(
      new InputError('active membranes are not replicated: they divide', flagPlace('--replicas', text)),
    );
  if (randomize) {
    const fix = 'To settle its conflicts at random, pass --choice random.';
    problems.add(new InputError('--randomize is for the numbers of a numerical model', undefined, fix));
  }
  if (overrides.seed !== undefined && choice !== 'random')
    problems.warn({ message: 'the seed has no effect without --choice random' });
  const system = readPlingua(source, settingsOf(overrides), problems);
  return { system, choice, steps, seed, overrides, sources: [[source]], csvFiles: [] };
}
