// What a caller gets: only what we promise, with its arguments checked and its errors located.
import { describePlace, inFileOrder, lineAndColumn } from '../base/diagnostics.js';
import { InputError, RunError, RunErrors, type Notice, type Warn } from '../base/errors.js';
import type { StoredTexts } from '../formats/job.js';
import { resultObject } from '../output/json.js';
import type { Outcome } from '../output/outcome.js';
import { resolveSettings } from '../run/settings.js';
import type { Findings, LoadOptions, OpenOptions, Result, Simulation, System } from './api.js';
import { VesicleError } from './errors.js';
import type * as Calls from './experiments/calls.js';
import { checkFile, loadSystem } from './load-system.js';
import { ARGUMENTS, checkArgument, checkOptions, OPTIONS, overridesOf, refuseOptions } from './options.js';
import { recordListener } from './records.js';
import { runSystem } from './run-system.js';

/** A generated file can earn millions. */
const MOST_WARNINGS = 100;

/** It is loaded late, since most programs only run. */
const experiments = (): Promise<typeof Calls> => import('./experiments/calls.js');

const located = ({ message, place }: Notice): string =>
  place?.source.name ? `${describePlace(place)}: ${message}` : message;

const described = (error: InputError | RunError): string =>
  error.fix ? `${located(error)}\n${error.fix}` : located(error);

function publicError(error: unknown): unknown {
  if (!(error instanceof InputError || error instanceof RunError)) return error;
  const all = error instanceof RunErrors ? error.all : [error];
  const message = all.map(described).join('\n');
  const [kind, { place }] = [error instanceof RunError ? 'run' : 'input', error] as const;
  if (!place || place.source.isFlag) return new VesicleError(message, kind);
  const [line, column] = lineAndColumn(place);
  return new VesicleError(message, kind, { file: place.source.name, line: line + 1, column: column + 1 });
}

/** An error of the caller's own, from a callback, passes through as it is. */
export async function guarded<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw publicError(error);
  }
}

function checkedName(name: string, options: unknown): string {
  checkArgument('the name', ARGUMENTS.text, name);
  refuseOptions(options);
  return name;
}

const simulationOf = (inner: Simulation): Simulation => ({
  get steps() {
    return inner.steps;
  },
  get stopped() {
    return inner.stopped;
  },
  set: (values, options?: unknown) =>
    guarded(() => {
      checkArgument('the values', ARGUMENTS.object, values);
      refuseOptions(options);
      return inner.set(values);
    }),
  step: (count = 1, options = {}) =>
    guarded(() => {
      checkArgument('the count', ARGUMENTS.steps, count);
      checkOptions(OPTIONS.step, options);
      return inner.step(count, options);
    }),
  get: (name, options?: unknown) => guarded(() => inner.get(checkedName(name, options))),
  getAll: (name, options?: unknown) => guarded(() => inner.getAll(checkedName(name, options))),
  reset: (options = {}) => guarded(() => (checkOptions(OPTIONS.reset, options), inner.reset(options))),
  close: (options?: unknown) => guarded(() => (refuseOptions(options), inner.close())),
});

const keepingIn =
  (notices: Notice[]): Warn =>
  (notice) =>
    notices.length < MOST_WARNINGS && notices.push(notice);

export async function findingsOf(path: string, options: LoadOptions): Promise<Findings> {
  checkOptions(OPTIONS.load, options);
  const notices: Notice[] = [];
  const errors = await checkFile(path, () => overridesOf(options), keepingIn(notices));
  return { errors: inFileOrder(errors?.all ?? []).map(described), warnings: notices.map(located) };
}

/** Every family's result has these, so that a caller's compiler needs no test of which it is. */
const resultOf = (outcome: Outcome): Result =>
  resultObject(outcome, { values: {}, populations: {}, recorded: {} }) as Result;

export async function systemOf(path: string, options: LoadOptions, texts?: StoredTexts): Promise<System> {
  checkOptions(OPTIONS.load, options);
  const notices: Notice[] = [];
  const system = await loadSystem(path, overridesOf(options), keepingIn(notices), texts && { texts });
  const warningsWith = (traps: readonly Notice[]): string[] =>
    [...notices, ...traps].slice(0, MOST_WARNINGS).map(located);
  const warningsTo =
    ({ onNotice }: OpenOptions): Warn =>
    (notice) =>
      onNotice?.(located(notice));
  return {
    steps: system.length,
    warnings: warningsWith(await system.traps(true)),
    check: (given?: unknown) =>
      guarded(async () => (refuseOptions(given), warningsWith(await system.traps(false)))),
    run: (given = {}) =>
      guarded(async () => {
        checkOptions(OPTIONS.run, given);
        const warn = warningsTo(given);
        const onRecords = given.onRecord && recordListener(system.job.recorded, given.onRecord);
        const onOutcome = ({ warnings }: Outcome): void => warnings.forEach((message) => warn({ message }));
        return resultOf(await runSystem(system, { ...given, warn, onRecords, onOutcome }));
      }),
    sweep: (given = {}) =>
      guarded(
        async () => (
          checkOptions(OPTIONS.sweep, given),
          (await experiments()).sweepSystem(system, given, warningsTo(given))
        ),
      ),
    evolve: (given) =>
      guarded(
        async () => (
          checkOptions(OPTIONS.evolve, given),
          (await experiments()).evolveSystem(system, given, warningsTo(given))
        ),
      ),
    evaluate: (settings, given = {}) =>
      guarded(async () => {
        checkArgument('the settings', ARGUMENTS.settings, settings);
        checkOptions(OPTIONS.evaluate, given);
        return (await experiments()).evaluateSystem(system, settings, given, warningsTo(given));
      }),
    open: (given = {}) =>
      guarded(async () => {
        checkOptions(OPTIONS.open, given);
        const settings = await resolveSettings(system.job, given);
        const fail = async (error: unknown): Promise<never> => {
          throw await system.explainError(error, settings);
        };
        return simulationOf(await system.open(settings, warningsTo(given)).catch(fail));
      }),
  };
}
