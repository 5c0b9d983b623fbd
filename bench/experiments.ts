// Many small runs against one large one and against a shell's loop, the genetic search, and CMA-ES on its usual tests.
import { writeFileSync } from 'node:fs';
import { medianBy } from '../coordinator/profile/statistics.js';
import { formatCount, formatNumber, formatRate, formatSeconds } from '../src/base/words.js';
import { build } from '../src/index.js';
import type { EvolveResult, SweepResult } from '../src/library/api.js';
import {
  against,
  COMMAND,
  execute,
  medianOf,
  printTable,
  scratchPath,
  verdict,
  vesicle,
  workloadPath,
} from './harness.js';
import type { Flags } from './space-runs.js';

const CROWD = workloadPath('crowd.yaml');
const ROBOTS = 100;

const TARGETS = { ofOneSwarm: 0.5, ofLoop: 20, generationSeconds: 5e-3, fitness: 1e-8, evaluations: 10_000 };

/** With the seconds of the whole command. */
function timed<Result>(...words: Flags): Result & { seconds: number } {
  const startMs = performance.now();
  const [printed] = execute(process.execPath, [COMMAND, ...words.map(String), '--json']);
  return { ...(JSON.parse(printed) as Result), seconds: (performance.now() - startMs) / 1000 };
}

/** A tenth as many settings as runs. */
const sweep = (runs: number, ...flags: Flags): SweepResult & { seconds: number } =>
  timed('sweep', CROWD, '--vary', `shyness=0.5:3:${runs / 10}`, '--seeds', 10, ...flags);

export function sweepOnCpu({ runs, looped } = { runs: 1000, looped: 100 }): void {
  const flags = ['--backend', 'cpu', '--threads', 1];
  const { seconds } = medianOf(
    3,
    () => sweep(runs, ...flags),
    (each) => each.seconds,
  );
  let loopSeconds = 0;
  for (let seed = 0; seed < looped; seed++)
    loopSeconds += timed('run', CROWD, '--seed', seed, ...flags).seconds;
  printTable(
    `${formatCount(runs)} runs of ${ROBOTS} robots for 100 steps on one thread, against ${looped} commands of "vesicle run"`,
    [
      ['a run of the sweep', 'a run of the loop', 'the sweep is', 'target', ''],
      [
        formatSeconds(seconds / runs),
        formatSeconds(loopSeconds / looped),
        ...against(loopSeconds / looped / (seconds / runs), TARGETS.ofLoop),
      ],
    ],
  );
}

function writeBits(count: number): { path: string; flags: Flags } {
  const names = Array.from({ length: count }, (_, rank) => `b${rank}`);
  const path = scratchPath('bits.yaml');
  const define = Object.fromEntries(names.map((name) => [name, 1]));
  writeFileSync(
    path,
    JSON.stringify({
      steps: 0,
      precision: 'f32',
      define,
      skin: {},
      record: { values: { ones: names.join(' + ') } },
    }),
  );
  return { path, flags: names.flatMap((name) => ['--vary', `${name}=0,1`]) };
}

/** Other sizes are for trying the section without a card. */
export function experimentsOnGpu(
  { runs, steps, population, apis } = {
    runs: 10_000,
    steps: 5000,
    population: 102_400,
    apis: ['cuda', 'webgpu'],
  },
): void {
  const bits = writeBits(320);
  const rows = apis.map((api) => {
    const flags = ['--backend', 'gpu', '--gpu-api', api];
    const one = vesicle(CROWD, '--set', `robots=${runs * ROBOTS}`, '--steps', steps, ...flags);
    const many = sweep(runs, '--steps', steps, ...flags);
    const found = timed<EvolveResult>(
      'evolve',
      bits.path,
      ...bits.flags,
      '--minimize',
      'ones',
      '--population',
      population,
      '--generations',
      100,
      ...flags,
    );
    const [rate, { generationSeconds }] = [
      (runs * ROBOTS * steps) / many.timing.runningSeconds,
      found.timing,
    ];
    return [
      [
        api,
        formatRate(rate),
        formatRate(one.timing.replicaStepsPerSecond),
        ...against(rate / one.timing.replicaStepsPerSecond, TARGETS.ofOneSwarm),
      ],
      [
        api,
        formatSeconds(generationSeconds),
        String(found.fitness?.mean),
        verdict(found.fitness?.mean === 0 && generationSeconds <= TARGETS.generationSeconds),
      ],
    ];
  });
  printTable(
    `${formatCount(runs)} runs of ${ROBOTS} robots for ${formatCount(steps)} steps, in replica steps a second`,
    [
      ['API', 'the sweep, with compiling', 'one swarm of them all', 'the sweep is', 'target', ''],
      ...rows.map(([row]) => row),
    ],
  );
  printTable(
    `${formatCount(population)} candidates of 320 bits, for 100 generations. The target is no ones, at ${formatSeconds(TARGETS.generationSeconds)}`,
    [['API', 'a generation', 'ones left', ''], ...rows.map(([, row]) => row)],
  );
}

const NAMES = Array.from({ length: 10 }, (_, rank) => `x${rank}`);

export const TEST_FUNCTIONS = {
  sphere: NAMES.map((x) => `(${x} - 1) ^ 2`).join(' + '),
  Rosenbrock: NAMES.slice(1)
    .map((x, rank) => `100 * (${x} - x${rank} ^ 2) ^ 2 + (1 - x${rank}) ^ 2`)
    .join(' + '),
};

/** The evaluations that it takes to come below the target, or Infinity. */
export async function evaluationsFor(cost: string, seed: number): Promise<number> {
  const system = await build({
    steps: 0,
    seed,
    define: Object.fromEntries(NAMES.map((name) => [name, 0])),
    skin: {},
    record: { values: { cost } },
  });
  const [vary, ending] = [
    Object.fromEntries(NAMES.map((name) => [name, { low: -5, high: 5 }])),
    new AbortController(),
  ];
  const { rows } = await system.evolve({
    ...{ vary, minimize: 'cost', generations: 2000, backend: 'cpu', threads: 1, signal: ending.signal },
    onProgress: ({ best = Infinity }) => best < TARGETS.fitness && ending.abort(),
  });
  const first = rows.find(({ best }) => best < TARGETS.fitness);
  return first ? first.generation * first.runs : Infinity;
}

export async function cmaEs(seeds = 21): Promise<void> {
  const rows: string[][] = [];
  for (const [name, cost] of Object.entries(TEST_FUNCTIONS)) {
    const counts: number[] = [];
    for (let seed = 0; seed < seeds; seed++) counts.push(await evaluationsFor(cost, seed));
    const median = medianBy(counts, (count) => count);
    rows.push([
      name,
      `${counts.filter(Number.isFinite).length} of ${seeds}`,
      formatCount(median),
      verdict(median < TARGETS.evaluations),
    ]);
  }
  printTable(`CMA-ES in ten dimensions, from -5 to 5, down to ${formatNumber(TARGETS.fitness)}`, [
    ['function', 'seeds that get there', 'median evaluations', ''],
    ...rows,
  ]);
}
