// Checks what a caller passes, since JavaScript's have no compiler to do that.
import * as v from 'valibot';
import { InputError } from '../base/errors.js';
import { MAX_COUNT, MAX_LOCAL_AGENTS, MAX_THREADS } from '../base/limits.js';
import { suggest } from '../base/suggest.js';
import { BACKEND_NAMES } from '../devices/backends.js';
import { GPU_APIS } from '../devices/device-info.js';
import { EXPERIMENT_LIMITS, METHODS } from '../formats/experiment.js';
import { CHOICES, resizingOf, settingOf, type Overrides } from '../formats/overrides.js';
import { PRECISIONS } from '../kernel/precision.js';
import type { LoadOptions } from './api.js';
import { isNumberList } from './memory-tables.js';

const whole = (least: number, most: number): v.GenericSchema<number> => {
  const wanted = `a whole number from ${least} to ${most}`;
  return v.pipe(v.number(wanted), v.integer(wanted), v.minValue(least, wanted), v.maxValue(most, wanted));
};

/** A Map has no keys of its own, and would pass for an empty one. */
const isObject = (value: unknown): boolean => Object.prototype.toString.call(value) === '[object Object]';

const object = v.custom<Record<string, unknown>>(isObject, 'a plain object');
const path = v.pipe(v.string('a path'), v.nonEmpty('a path'));
const callback = v.function('a function');
const flag = v.boolean('true or false');
const signal = v.instance(AbortSignal, 'an AbortSignal');
const count = whole(1, MAX_COUNT);
const seed = whole(0, Number.MAX_SAFE_INTEGER);
const formula = v.union([v.pipe(v.number(), v.finite('finite')), v.string()], 'a number or an expression');

const OPEN = {
  backend: v.picklist(['auto', ...BACKEND_NAMES], `auto or one of ${BACKEND_NAMES.join(', ')}`),
  gpuApi: v.picklist(GPU_APIS, GPU_APIS.join(' or ')),
  precision: v.picklist(PRECISIONS, 'f64 or f32'),
  threads: whole(1, MAX_THREADS),
  agents: whole(1, MAX_LOCAL_AGENTS),
  cluster: path,
  onNotice: callback,
};

const finite = v.pipe(v.number('a number'), v.finite('finite'));
const name = v.string('a name');

const EVALUATE = { ...OPEN, signal, onProgress: callback, seed, seeds: whole(1, EXPERIMENT_LIMITS.runs) };

const values = v.lazy((given) =>
  isObject(given)
    ? v.strictObject(
        { low: finite, high: finite, points: v.optional(finite) },
        'part of a range, which has low, high and points',
      )
    : v.custom((list) => isNumberList(list) && list.length > 0, 'a list of one or more numbers, or a range'),
);

const SWEEP = {
  ...EVALUATE,
  vary: v.pipe(object, v.record(v.string(), values)),
  out: path,
  overwrite: flag,
  checkpoint: path,
};

export const OPTIONS = {
  evaluate: EVALUATE,
  sweep: SWEEP,
  evolve: {
    ...SWEEP,
    minimize: name,
    maximize: name,
    method: v.picklist(METHODS, METHODS.join(' or ')),
    population: whole(4, EXPERIMENT_LIMITS.settings),
    generations: whole(1, EXPERIMENT_LIMITS.generations),
  },
  load: {
    steps: whole(0, MAX_COUNT),
    seed,
    replicas: v.union(
      [count, v.pipe(object, v.record(v.string(), whole(0, MAX_COUNT)))],
      'a whole number above 0, or one from 0 for each name',
    ),
    randomize: flag,
    set: v.pipe(object, v.record(v.string(), formula)),
    choice: v.picklist(CHOICES, CHOICES.join(' or ')),
  },
  open: OPEN,
  step: { signal },
  reset: { seed },
  run: {
    ...OPEN,
    signal,
    onProgress: callback,
    onRecord: callback,
    digest: flag,
    stopOnNan: flag,
    maxMembranes: whole(1, Number.MAX_SAFE_INTEGER),
    out: path,
    overwrite: flag,
    state: path,
    stateVariables: v.pipe(v.array(v.string('a name'), 'a list of names'), v.minLength(1, 'a list of names')),
  },
};

export function checkArgument(name: string, schema: v.GenericSchema, value: unknown): void {
  const issue = v.safeParse(schema, value).issues?.[0];
  if (!issue) return;
  const where = [name, ...(issue.path ?? []).map(({ key }) => String(key))].join('.');
  throw new InputError(
    `${where} must be ${issue.message}, not ${issue.input === '' ? 'an empty text' : issue.received}`,
  );
}

export const ARGUMENTS = {
  path: v.union([path, v.instance(URL)], 'a path or a file URL'),
  text: v.string('a text'),
  format: v.picklist(['xml', 'pep', 'pli', 'yaml'], 'xml, pep, pli or yaml'),
  object,
  steps: whole(0, MAX_COUNT),
  settings: v.pipe(
    v.array(v.pipe(object, v.record(v.string(), finite)), 'a list'),
    v.minLength(1, 'a list of at least one'),
  ),
};

export function checkOptions(known: Readonly<Record<string, v.GenericSchema>>, options: object): void {
  checkArgument('the options', ARGUMENTS.object, options);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(known, name)) {
      const fix =
        name in OPTIONS.load && known !== OPTIONS.load
          ? 'It is one of load, parse and build.'
          : suggest(name, Object.keys(known));
      throw new InputError(`unknown option "${name}"`, undefined, fix);
    }
    if (value !== undefined) checkArgument(name, known[name], value);
  }
}

/** For a call that takes no options. Other values pass, since `map` and `then` give a callback more than it wants. */
export function refuseOptions(given: unknown): void {
  if (isObject(given)) checkOptions({}, given as object);
}

export const overridesOf = ({ replicas, set, ...others }: LoadOptions): Overrides => ({
  ...others,
  replicas:
    typeof replicas === 'number'
      ? [resizingOf(undefined, replicas)]
      : replicas && Object.entries(replicas).map((entry) => resizingOf(...entry)),
  set: set && Object.entries(set).map((entry) => settingOf(...entry)),
});

/** JSON would drop a function, and turn NaN into null. */
export const jsonOf = (scenario: object, replace: (key: string, value: unknown) => unknown): string =>
  JSON.stringify(
    scenario,
    (key, given: unknown) => {
      const value = replace(key, given);
      const isSimple =
        value === undefined || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value);
      if (isSimple || Array.isArray(value) || isObject(value)) return Object.is(value, -0) ? '-0' : value;
      const what =
        typeof value === 'number'
          ? value
          : Object.prototype.toString.call(value).slice('[object '.length, -1);
      throw new InputError(`"${key}" must be a finite number, a text, a list or a plain object, not ${what}`);
    },
    2,
  );
