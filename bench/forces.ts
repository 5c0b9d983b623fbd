// Forces from afar: a Plummer sphere and a clustered box on a GPU, growth with size, REBOUND's tree, and eight agents.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { counted, formatBytes, formatCount, formatPercent, formatSeconds } from '../src/base/words.js';
import { type GpuApi } from '../src/devices/device-info.js';
import {
  execute,
  medianOf,
  printTable,
  projectPath,
  scratchPath,
  times,
  verdict,
  vesicle,
  workloadPath,
  type VesicleRun,
} from './harness.js';
import { apisWithCards, atMost, stepSecondsOf, type Flags } from './space-runs.js';

const SIZES = { sphere: 1_000_000, box: 5_000_000, few: 100_000, repeats: 3 };

type Sizes = typeof SIZES;

const TARGETS = { sphereSeconds: 0.025, boxSeconds: 0.25, time: 13, memory: 11, agents: 8, efficiency: 0.7 };

/** As plummer.yaml has it. */
const SOFTENING = 0.001;

const ONE_THREAD = ['--backend', 'cpu', '--threads', 1];

const bodies = (
  workload: 'plummer' | 'halos',
  count: number,
  steps: number,
  flags: Flags,
  repeats = 1,
): VesicleRun =>
  medianOf(
    repeats,
    () => vesicle(workloadPath(`${workload}.yaml`), '--set', `n=${count}`, '--steps', steps, ...flags),
    stepSecondsOf,
  );

const errorsOf = ({ forces = {} }: VesicleRun): { rms: number; largest: number } =>
  Object.values(forces).at(0)?.measured?.pull ?? { rms: NaN, largest: NaN };

const errorCells = ({ rms, largest }: ReturnType<typeof errorsOf>): string[] =>
  [rms, largest].map((share) => share.toExponential(1));

const HEADER = ['', 'a step', 'building', 'exchanging', 'summing', 'RMS error', 'largest'];

const cellsOf = (name: string, run: VesicleRun): string[] => [
  name,
  formatSeconds(stepSecondsOf(run)),
  ...Object.values(run.timing.forces ?? {}).map((seconds) => formatSeconds(seconds / run.steps)),
  ...errorCells(errorsOf(run)),
];

/** A GPU's memory is not the process's, so there it is not compared. */
function growthTable(
  where: string,
  count: number,
  [small, large]: readonly VesicleRun[],
  hasMemory: boolean,
): void {
  const bytes = (run: VesicleRun): string[] => (hasMemory ? [formatBytes(run.peakBytes)] : []);
  printTable(`Ten times the Plummer sphere, ${where}`, [
    [...HEADER, ...(hasMemory ? ['peak memory'] : [])],
    [...cellsOf(formatCount(count), small), ...bytes(small)],
    [...cellsOf(formatCount(10 * count), large), ...bytes(large)],
  ]);
  printTable('It takes', [
    ['', 'ratio', 'target', ''],
    ['time', ...atMost(stepSecondsOf(large) / stepSecondsOf(small), TARGETS.time)],
    ...(hasMemory ? [['memory', ...atMost(large.peakBytes / small.peakBytes, TARGETS.memory)]] : []),
  ]);
}

export async function forcesOnGpu({ sphere, box, repeats }: Sizes = SIZES): Promise<void> {
  const apis = await apisWithCards();
  const on = (api: GpuApi): Flags => ['--backend', 'gpu', '--gpu-api', api];
  const table = (title: string, runs: readonly VesicleRun[], most: number): void =>
    printTable(title, [
      [...HEADER, 'target', ''],
      ...runs.map((run, rank) => [
        ...cellsOf(apis[rank], run),
        formatSeconds(most),
        verdict(stepSecondsOf(run) <= most),
      ]),
    ]);
  const spheres = apis.map((api) => bodies('plummer', sphere, 100, on(api), repeats));
  table(`A Plummer sphere of ${formatCount(sphere)}, in f32`, spheres, TARGETS.sphereSeconds);
  table(
    `${formatCount(box)} clustered bodies in a periodic box, in f32`,
    apis.map((api) => bodies('halos', box, 20, on(api))),
    TARGETS.boxSeconds,
  );
  growthTable(
    `through ${apis[0]}`,
    sphere,
    [spheres[0], bodies('plummer', 10 * sphere, 30, on(apis[0]))],
    false,
  );
}

export function againstRebound({ few, repeats }: Sizes = SIZES): void {
  if (spawnSync('python3', ['-c', 'import rebound, numpy']).status !== 0)
    return console.log('REBOUND is left out: it needs a python3 that has rebound and numpy.\n');
  const [flags, state, file] = [
    [...ONE_THREAD, '--precision', 'f64'],
    scratchPath('state.csv'),
    scratchPath('bodies'),
  ];
  const ours = bodies('plummer', few, 3, flags, repeats);
  // The last step's error is that of the bodies as the step before left them.
  bodies('plummer', few, 2, [...flags, '--state', state]);
  const [header, ...rows] = readFileSync(state, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  const columns = ['x', 'y', 'z'].map((axis) => header.indexOf(`star.${axis}`));
  writeFileSync(
    file,
    Float64Array.from(rows.flatMap((row) => [...columns.map((column) => Number(row[column])), 1 / few])),
  );
  const [printed] = execute('python3', [
    projectPath('bench/baselines/rebound-tree.py'),
    file,
    String(SOFTENING),
    String(errorsOf(ours).rms),
  ]);
  const theirs = JSON.parse(printed) as Record<'angle' | 'seconds' | 'rms' | 'largest', number> & {
    version: string;
  };
  const ratio = stepSecondsOf(ours) / theirs.seconds;
  printTable(`A Plummer sphere of ${formatCount(few)}, on one thread in f64`, [
    ['', 'a step', 'RMS error', 'largest', 'takes', ''],
    [
      `REBOUND ${theirs.version}, at an angle of ${theirs.angle.toFixed(2)}`,
      formatSeconds(theirs.seconds),
      ...errorCells(theirs),
    ],
    [
      'Vesicle',
      formatSeconds(stepSecondsOf(ours)),
      ...errorCells(errorsOf(ours)),
      times(ratio),
      verdict(ratio < 1),
    ],
  ]);
}

/** Other sizes and cores are for trying the section on a small machine. */
export function forcesOnCpu(sizes = SIZES, cores = availableParallelism()): void {
  const [{ sphere, repeats }, agents, steps] = [sizes, Math.min(TARGETS.agents, cores), 4];
  const one = bodies('plummer', sphere, steps, ONE_THREAD);
  growthTable(
    'on one thread',
    sphere / 10,
    [bodies('plummer', sphere / 10, 10 * steps, ONE_THREAD), one],
    true,
  );
  // All of these runs take about as long, so that starting counts alike in each.
  const [many, threads] = [
    bodies('plummer', sphere, agents * steps, [...ONE_THREAD, '--agents', agents], repeats),
    bodies('plummer', sphere, agents * steps, ['--backend', 'cpu', '--threads', agents]),
  ];
  const efficiencyOf = (run: VesicleRun): number => stepSecondsOf(one) / stepSecondsOf(run) / agents;
  printTable(`A Plummer sphere of ${formatCount(sphere)} on the CPU, in f32`, [
    [...HEADER, 'an agent sends', 'efficiency', 'target', ''],
    cellsOf('one thread', one),
    [...cellsOf(counted(agents, 'thread'), threads), '', formatPercent(efficiencyOf(threads))],
    [
      ...cellsOf(`${agents} one-thread agents`, many),
      formatBytes(many.timing.bytesBetween / many.steps / agents),
      ...[efficiencyOf(many), TARGETS.efficiency].map(formatPercent),
      verdict(efficiencyOf(many) >= TARGETS.efficiency),
    ],
  ]);
}
