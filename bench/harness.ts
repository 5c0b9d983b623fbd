// Runs the built command and the baselines as processes, and prints tables of what they measured.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Statistics } from '../coordinator/numerical/result.js';
import { medianBy } from '../coordinator/profile/statistics.js';
import type { Pauses } from '../coordinator/result.js';
import { programPath } from '../src/base/package.js';
import type { PhaseSeconds } from '../src/base/timing/phases.js';
import { formatTable } from '../src/base/words.js';
import type { Result } from '../src/library/api.js';

const built = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export const COMMAND = programPath('vesicle');

export const projectPath = (path: string): string => built(`../../${path}`);

export const workloadPath = (name: string): string => projectPath(`bench/workloads/${name}`);

let scratch: string | undefined;
let scratchFiles = 0;

/** A fresh path in a folder that goes when the process ends. */
export function scratchPath(name: string): string {
  if (!scratch) {
    const folder = (scratch = mkdtempSync(join(tmpdir(), 'vesicle-bench-')));
    process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  }
  return join(scratch, `${scratchFiles++}-${name}`);
}

/** Gives what the program wrote to descriptors 1 and 3. */
export function execute(program: string, args: readonly string[]): [string, string] {
  const { status, error, output } = spawnSync(program, args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    maxBuffer: 2 ** 30,
  });
  if (status !== 0)
    throw new Error(`${[program, ...args].join(' ')} failed: ${error?.message ?? output[2]?.slice(-1000)}`);
  return [output[1] ?? '', output[3] ?? ''];
}

export const isInstalled = (program: string): boolean => !spawnSync(program, ['--version']).error;

export function compileCuda(name: string, ...flags: string[]): string {
  const program = scratchPath(name);
  execute('nvcc', [
    '-O3',
    '-arch=native',
    ...flags,
    '-o',
    program,
    projectPath(`bench/baselines/${name}.cu`),
  ]);
  return program;
}

export function compileC(name: string): string {
  const program = scratchPath(name);
  execute('gcc', ['-O3', '-march=native', '-o', program, projectPath(`bench/baselines/${name}.c`), '-lm']);
  return program;
}

export interface Measured {
  readonly programsPerSecond: number;
  /** Of all the final values. */
  readonly mean: number;
}

interface Printed {
  readonly steps: number;
  readonly digest?: string;
  readonly recorded?: Record<string, number>;
  readonly populations?: Record<string, { variables: Record<string, Statistics> }>;
  readonly forces?: Result['forces'];
  readonly environment?: Record<string, number>;
  readonly membranes?: number;
  readonly peakMembranes?: number;
  readonly timing: {
    totalSeconds: number;
    steppingSeconds: number;
    programsPerSecond: number;
    replicaStepsPerSecond: number;
    bytesBetween: number;
    rounds: number;
    checkpoints: Pauses;
    moves: Pauses;
    frames: Pauses;
    phases: PhaseSeconds;
    forces?: Result['timing']['forces'];
  };
}

export interface VesicleRun extends Printed, Measured {
  /** Of the coordinator's process, which in dev mode is the only one. */
  readonly peakBytes: number;
}

type Flags = (string | number)[];

export const vesicle = (file: string, ...flags: Flags): VesicleRun => measure('run', file, flags);

export const resume = (folder: string, ...flags: Flags): VesicleRun => measure('resume', folder, flags);

function measure(command: string, file: string, flags: Flags): VesicleRun {
  const preload = new URL('peak-memory.js', import.meta.url).href;
  const [json, peak] = execute(process.execPath, [
    '--import',
    preload,
    COMMAND,
    command,
    file,
    '--json',
    ...flags.map(String),
  ]);
  const printed = JSON.parse(json) as Printed;
  const means = Object.values(printed.populations ?? {}).flatMap(({ variables }) =>
    Object.values(variables).map(({ mean }) => mean),
  );
  const mean = means.reduce((sum, each) => sum + each, 0) / means.length;
  return { ...printed, programsPerSecond: printed.timing.programsPerSecond, mean, peakBytes: Number(peak) };
}

/** Runs a baseline, and refuses its figure unless it ended where Vesicle did. */
export function baseline(program: string, args: readonly string[], same: Measured): Measured {
  const measured = JSON.parse(execute(program, args)[0]) as Measured;
  if (Math.abs(measured.mean / same.mean - 1) < 1e-3) return measured;
  throw new Error(`${program} ended with a mean of ${measured.mean}, and Vesicle with ${same.mean}`);
}

export function medianOf<T>(repeats: number, once: () => T, figure: (measured: T) => number): T {
  return medianBy(Array.from({ length: repeats }, once), figure);
}

export const medianRate = <T extends Measured>(repeats: number, once: () => T): T =>
  medianOf(repeats, once, ({ programsPerSecond }) => programsPerSecond);

export const billions = ({ programsPerSecond }: Measured): string =>
  `${Number((programsPerSecond / 1e9).toPrecision(4))} G/s`;

export const speedUp = (ours: Measured, theirs: Measured): number =>
  ours.programsPerSecond / theirs.programsPerSecond;

export const times = (ratio: number): string => `${Number(ratio.toPrecision(3))}x`;

export const verdict = (isMet: boolean): string => (isMet ? 'met' : 'MISSED');

/** The cells of a ratio that has a target. */
export const against = (ratio: number, target: number): string[] => [
  times(ratio),
  times(target),
  verdict(ratio >= target),
];

export function printTable(title: string, rows: readonly (readonly string[])[]): void {
  const padded = rows.map((row) => rows[0].map((_, column) => row.at(column) ?? ''));
  console.log([title, ...formatTable(padded), ''].join('\n'));
}
