// What the sections on replicas in space share: runs whose rate is in replicas, and circles that die and divide.
import { readFileSync, writeFileSync } from 'node:fs';
import { parse } from 'yaml';
import { formatCount, formatSeconds } from '../src/base/words.js';
import { GPU_APIS, type GpuApi } from '../src/devices/device-info.js';
import { findGpu } from '../src/devices/gpu/registry.js';
import { scratchPath, times, verdict, vesicle, workloadPath, type VesicleRun } from './harness.js';

export type Flags = readonly (string | number)[];

/** The share of the circles that die in a step, and that are born. */
const TURNOVER = 0.01;
const MOST_TURNOVER_COST = 1.5;

export function inSpace(path: string, flags: Flags): VesicleRun {
  const run = vesicle(path, ...flags);
  return { ...run, programsPerSecond: run.timing.replicaStepsPerSecond };
}

export const circles = (side: number, flags: Flags, path = workloadPath('circles.yaml')): VesicleRun =>
  inSpace(path, ['--set', `side=${side}`, ...flags]);

export const stepSecondsOf = ({ timing, steps }: VesicleRun): number => timing.steppingSeconds / steps;

/** The cells of a ratio that must not pass its target. */
export const atMost = (ratio: number, target: number): string[] => [
  times(ratio),
  times(target),
  verdict(ratio <= target),
];

function writeMortalCircles(): string {
  const scenario = parse(readFileSync(workloadPath('circles.yaml'), 'utf8')) as {
    populations: { circle: object };
  };
  Object.assign(scenario.populations.circle, {
    dies: `uniform(0, 1) < ${TURNOVER}`,
    divides: {
      // Only the survivors divide.
      when: `uniform(0, 1) < ${TURNOVER / (1 - TURNOVER)}`,
      child: Object.fromEntries(['x', 'y', 'z'].map((axis) => [axis, `${axis} + uniform(-0.5, 0.5)`])),
    },
  });
  const path = scratchPath('mortal-circles.yaml');
  writeFileSync(path, JSON.stringify(scenario));
  return path;
}

export const mortalCircles = (side: number, flags: Flags): VesicleRun =>
  circles(side, flags, writeMortalCircles());

export const turnoverTitle = (side: number): string =>
  `${formatCount(side ** 3)} circles, of which ${100 * TURNOVER}% die and ${100 * TURNOVER}% are born in each step`;

export const TURNOVER_HEADER = ['a step', 'without', 'takes', 'target', ''];

export const turnoverCells = (mortal: VesicleRun, plain: VesicleRun): string[] => [
  ...[mortal, plain].map((run) => formatSeconds(stepSecondsOf(run))),
  ...atMost(stepSecondsOf(mortal) / stepSecondsOf(plain), MOST_TURNOVER_COST),
];

export async function apisWithCards(): Promise<GpuApi[]> {
  const apis: GpuApi[] = [];
  for (const api of GPU_APIS) {
    if ((await findGpu(api)).device?.isSoftware === false) apis.push(api);
    else console.log(`${api} is left out: it has no card.\n`);
  }
  return apis;
}
