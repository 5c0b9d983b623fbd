// What an experiment ran, what that took, and the commands that repeat it.
import { counted, formatSeconds, printable } from '../../base/words.js';
import type { GpuApi } from '../../devices/device-info.js';
import type { ExperimentFlags } from '../../formats/experiment.js';
import { fileOf, type Job } from '../../formats/job.js';
import { settingOf } from '../../formats/overrides.js';
import type { Precision } from '../../kernel/precision.js';
import { modelArguments } from '../arguments.js';

/** All that decides its results. */
export interface Conditions {
  /** Its overrides lack the varied names. */
  readonly job: Job;
  readonly flags: ExperimentFlags;
  readonly names: readonly string[];
  readonly firstSeed: number;
  readonly precision: Precision;
  /** Only where the bits depend on it. */
  readonly gpuApi?: GpuApi;
}

/** Of this process. None of it goes in a file, so that a resumed experiment ends with the same files. */
export interface Effort {
  readonly runs: number;
  readonly totalSeconds: number;
  /** From when the agents were there. */
  readonly runningSeconds: number;
  readonly backend: string;
  readonly devices: readonly string[];
  readonly agents: number;
  readonly lostAgents: readonly string[];
}

function argumentsOf(job: Job, { precision, gpuApi }: Conditions): string[] {
  return [
    fileOf(job),
    ...modelArguments(job, precision),
    ...(job.overrides.steps === undefined ? [] : ['--steps', String(job.overrides.steps)]),
    ...(gpuApi ? ['--backend', 'gpu', '--gpu-api', gpuApi] : []),
  ];
}

export function experimentArguments(conditions: Conditions): string[] {
  const { command, vary, seeds, minimize, maximize, method, population, generations } = conditions.flags;
  const others = Object.entries({ seeds, minimize, maximize, method, population, generations });
  return [
    command,
    ...argumentsOf(conditions.job, conditions),
    ...vary.flatMap((text) => ['--vary', text]),
    ...others.flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, String(value)])),
  ];
}

/** Of one of its runs. */
export function runArguments(conditions: Conditions, values: ArrayLike<number>, seed: number): string[] {
  const { job, names } = conditions;
  const set = [...(job.overrides.set ?? []), ...names.map((name, rank) => settingOf(name, values[rank]))];
  return [
    'run',
    ...argumentsOf(
      { ...job, seed: job.seed === undefined ? undefined : seed, overrides: { ...job.overrides, set } },
      conditions,
    ),
  ];
}

export const byName = ({ names }: Conditions, values: ArrayLike<number>): Record<string, number> =>
  Object.fromEntries(names.map((name, rank) => [name, values[rank]]));

/** The fields that the objects of both commands' `--json` have. */
export function effortFields(
  { precision }: Conditions,
  { backend, agents, lostAgents, runs, totalSeconds, runningSeconds }: Effort,
  timing: object,
): object {
  return {
    backend,
    precision,
    agents,
    lostAgents,
    timing: { totalSeconds, runningSeconds, runs, ...timing },
  };
}

export function effortLine({ job, precision }: Conditions, { runs, totalSeconds, devices }: Effort): string {
  const where =
    devices.length > 0 ? `, ${job.isExact ? '' : `in ${precision} `}on ${printable(devices.join('; '))}` : '';
  return `Made ${counted(runs, 'run')} in ${formatSeconds(totalSeconds)}${where}.`;
}

/** For a table's header: a name that another column has gets a prefix, since a reader would keep only one of the two. */
export function apartFrom(
  taken: readonly string[],
  names: Iterable<string>,
  prefix: 'set' | 'recorded',
): string[] {
  const others = new Set(taken);
  return Array.from(names, (name) => (others.has(name) ? `${prefix}.${name}` : name));
}
