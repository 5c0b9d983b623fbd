// How far the gpu backend's f32 is from the reference, and whether it repeats itself.
import { readFileSync } from 'node:fs';
import type { Asked } from '../src/run/settings.js';
import { printTable, projectPath, scratchPath, verdict, vesicle, workloadPath } from './harness.js';
import { operatorErrors } from './operator-errors.js';
import { loadSwarm, runSwarm } from './runs.js';

const REPLICAS = 2048;

function finalValues(file: string, steps: number, ...flags: string[]): number[] {
  const path = scratchPath('state.csv');
  vesicle(file, '--replicas', REPLICAS, '--steps', steps, '--state', path, ...flags);
  const [, ...rows] = readFileSync(path, 'utf8').trim().split('\n');
  return rows.flatMap((row) => row.split(',').slice(1).map(Number));
}

function errorRow(name: string, steps: number): string[] {
  const exact = finalValues(workloadPath(name), steps, '--backend', 'reference', '--precision', 'f64');
  const errors = finalValues(workloadPath(name), steps, '--backend', 'gpu', '--gpu-api', 'webgpu').map(
    (value, at) => Math.abs(value - exact[at]),
  );
  errors.sort((a, b) => a - b);
  const rms = Math.sqrt(errors.reduce((sum, error) => sum + error * error, 0) / errors.length);
  const figures = [errors[errors.length >> 1], rms, errors[errors.length - 1]].map((error) =>
    error.toExponential(1),
  );
  return [
    name,
    String(steps),
    ...figures,
    `${errors.filter((error) => error > 1e-3).length} of ${errors.length}`,
  ];
}

async function repeatRow(file: string): Promise<string[]> {
  const job = await loadSwarm(projectPath(file), { replicas: ['1000003'], steps: 50 });
  const variants: Asked[] = [
    {},
    { mostStepsPerRound: 1 },
    { agents: 2, codec: 'json' },
    { agents: 5, codec: 'msgpack' },
  ];
  const digests = new Set<string | undefined>();
  for (const variant of variants)
    digests.add(
      (await runSwarm(job, { ...variant, backend: 'gpu', gpuApi: 'webgpu', precision: 'f32', digest: true }))
        .digest,
    );
  return [file, String(variants.length), String(digests.size), verdict(digests.size === 1)];
}

export async function gpuAccuracy(): Promise<void> {
  printTable(
    `WebGPU in f32 against reference in f64: absolute error over all variables of ${REPLICAS} replicas`,
    [
      ['', 'steps', 'median', 'RMS', 'largest', 'above 1e-3'],
      ...['independent.yaml', 'feedback.yaml'].flatMap((name) =>
        [10, 1000].map((steps) => errorRow(name, steps)),
      ),
    ],
  );

  const inexact = (await operatorErrors('gpu', 'webgpu')).filter(
    ({ largestUlp, wrong }) => largestUlp > 0 || wrong.length > 0,
  );
  printTable('Operators that differ from reference in f32', [
    ['', 'largest ULP', 'awkward operands wrong', ''],
    ...inexact.map(({ name, largestUlp, wrong }) => [
      name,
      largestUlp.toFixed(0),
      String(wrong.length),
      ...wrong.slice(0, 1).map(({ a, b, got, want }) => `(${a}, ${b}) gives ${got}, not ${want}`),
    ]),
  ]);

  const rows = [['', 'runs', 'digests', '']];
  for (const file of [
    'bench/workloads/independent.yaml',
    'bench/workloads/feedback.yaml',
    'examples/arena.yaml',
  ])
    rows.push(await repeatRow(file));
  printTable('One digest for 1, 2 and 5 agents, three codecs, and long or one-step rounds', rows);
}
