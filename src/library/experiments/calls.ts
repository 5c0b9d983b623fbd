// The library's experiments: its options as the flags of the commands, and their results as objects.
import { InputError, type Warn } from '../../base/errors.js';
import { flagText } from '../../base/text.js';
import { formatExact } from '../../base/words.js';
import type { ExperimentFlags } from '../../formats/experiment.js';
import { byName } from '../../output/experiments/conditions.js';
import { searchObject, sweepObject } from '../../output/experiments/printed.js';
import { endedRunsOf, runOf, summaryObject, type Swept } from '../../output/experiments/sweep-rows.js';
import type { EvaluateOptions, EvolveOptions, EvolveResult, SweepOptions, SweepResult } from '../api.js';
import type { LoadedSystem } from '../family.js';
import { evolve } from './evolve.js';
import { sourceOf, type Source } from './subject.js';
import { runSettings, sweep } from './sweep.js';

function flagsOf(command: ExperimentFlags['command'], options: EvolveOptions): ExperimentFlags {
  const { seeds = 1, minimize, maximize, method, population, generations } = options;
  const vary = Object.entries(options.vary ?? {}).map(([name, values]) => {
    const parts =
      'low' in values
        ? [values.low, values.high, values.points].filter((each) => each !== undefined)
        : Array.from(values);
    return `${name}=${parts.map(formatExact).join('low' in values ? ':' : ',')}`;
  });
  return { command, vary, seeds, minimize, maximize, method, population, generations };
}

/** What is varied replaces what the system was loaded with. */
function sourceFor(system: LoadedSystem, names: readonly string[], seed = system.job.overrides.seed): Source {
  const { overrides } = system.job;
  return sourceOf(system, {
    ...overrides,
    seed,
    set: overrides.set?.filter(({ name }) => !names.includes(name.text)),
  });
}

function resultOf(swept: Swept): SweepResult {
  const [{ conditions, outcomes }, names] = [swept, [...swept.outcomes.columns.keys()]];
  const rows = Array.from(endedRunsOf(swept), (run) => {
    const { setting, values, ...others } = runOf(swept, run);
    return {
      set: byName(conditions, setting),
      ...others,
      values: Object.fromEntries(names.map((name, rank) => [name, values[rank]])),
    };
  });
  const summary = Array.from({ length: outcomes.settingCount }, (_, setting) =>
    summaryObject(swept, setting),
  );
  return { ...sweepObject(swept), summary, rows } as SweepResult;
}

export async function sweepSystem(
  system: LoadedSystem,
  options: SweepOptions,
  warn: Warn,
): Promise<SweepResult> {
  const source = sourceFor(system, Object.keys(options.vary ?? {}), options.seed);
  return resultOf(await sweep(source, flagsOf('sweep', options), { ...options, warn }));
}

export async function evolveSystem(
  system: LoadedSystem,
  options: EvolveOptions,
  warn: Warn,
): Promise<EvolveResult> {
  const source = sourceFor(system, Object.keys(options.vary ?? {}), options.seed);
  const evolved = await evolve(source, flagsOf('evolve', options), { ...options, warn });
  const rows = evolved.found.generations.map(({ generation, runs, failed, best, mean, values }) => ({
    ...{ generation, runs, failed, best, mean },
    set: byName(evolved.conditions, values),
  }));
  return { ...searchObject(evolved), rows } as EvolveResult;
}

export async function evaluateSystem(
  system: LoadedSystem,
  list: readonly Record<string, number>[],
  options: EvaluateOptions,
  warn: Warn,
): Promise<SweepResult> {
  const names = Object.keys(list[0]);
  const odd = list.findIndex(
    (each) => Object.keys(each).length !== names.length || !names.every((name) => Object.hasOwn(each, name)),
  );
  if (odd >= 0) throw new InputError(`setting ${odd} has other names than the first`);
  const settings = {
    names: names.map((name) => flagText('--set', name)),
    count: list.length,
    values: () => Float64Array.from(list.flatMap((each) => names.map((name) => each[name]))),
  };
  return resultOf(
    await runSettings(sourceFor(system, names, options.seed), flagsOf('sweep', options), settings, {
      ...options,
      warn,
    }),
  );
}
