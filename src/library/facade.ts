// What a caller gets: only what we promise, with its arguments checked and its errors located.
import type { Stored } from '../formats/files.js';
import { isActive } from '../formats/load.js';
import { InputError, RunError, RunErrors, type Notice } from '../model/errors.js';
import { describePlace, lineAndColumn } from '../report/diagnostics.js';
import { nonFiniteWarnings } from '../report/text.js';
import type { LoadOptions, Simulation, System } from './api.js';
import { VesicleError } from './errors.js';
import { LoadedSystem } from './loaded-system.js';
import { ARGUMENTS, checkArgument, checkOptions, OPTIONS, overridesOf } from './options.js';

/** A generated file can earn millions. */
const MOST_WARNINGS = 100;

const located = ({ message, place }: Notice): string =>
  place?.source.name ? `${describePlace(place)}: ${message}` : message;

function publicError(error: unknown): unknown {
  if (!(error instanceof InputError || error instanceof RunError)) return error;
  const all = error instanceof RunErrors ? error.all : [error];
  const message = all.flatMap((each) => [located(each), ...(each.fix ? [each.fix] : [])]).join('\n');
  if (error instanceof RunError) return new VesicleError(message, 'run');
  const { place } = error;
  if (!place || place.source.isFlag) return new VesicleError(message, 'input');
  const [line, column] = lineAndColumn(place);
  return new VesicleError(message, 'input', { file: place.source.name, line: line + 1, column: column + 1 });
}

/** An error of the caller's own, from a callback, passes through as it is. */
export async function guarded<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw publicError(error);
  }
}

const simulationOf = (inner: Simulation): Simulation => ({
  get steps() {
    return inner.steps;
  },
  get stopped() {
    return inner.stopped;
  },
  set: (values) => guarded(() => (checkArgument('the values', ARGUMENTS.object, values), inner.set(values))),
  step: (count = 1, options = {}) =>
    guarded(() => {
      checkArgument('the count', ARGUMENTS.steps, count);
      checkOptions(OPTIONS.step, options);
      return inner.step(count, options);
    }),
  get: (name) => guarded(() => (checkArgument('the name', ARGUMENTS.text, name), inner.get(name))),
  getAll: (name) => guarded(() => (checkArgument('the name', ARGUMENTS.text, name), inner.getAll(name))),
  reset: () => guarded(() => inner.reset()),
  close: () => guarded(() => inner.close()),
});

export async function systemOf(path: string, options: LoadOptions, stored?: Stored): Promise<System> {
  checkOptions(OPTIONS.load, options);
  const notices: Notice[] = [];
  const inner = await LoadedSystem.load(
    path,
    overridesOf(options),
    (notice) => notices.length < MOST_WARNINGS && notices.push(notice),
    stored,
  );
  return {
    steps: isActive(inner.job) ? inner.job.overrides.steps : inner.job.steps,
    warnings: notices.map(located),
    run: (given = {}) =>
      guarded(() => {
        checkOptions(OPTIONS.run, given);
        return inner.run({
          ...given,
          onResult: (result) => nonFiniteWarnings(result).forEach((each) => given.onNotice?.(each)),
        });
      }),
    open: (given = {}) =>
      guarded(async () => (checkOptions(OPTIONS.open, given), simulationOf(await inner.open(given)))),
  };
}
