// Replicas in space on a GPU: circles and bodies against CUDA, a hundred million circles, and births and deaths.
import { messageOf } from '../src/base/errors.js';
import { formatCount, formatSeconds } from '../src/base/words.js';
import { type GpuApi } from '../src/devices/device-info.js';
import { drawKey } from '../src/numerical/model/draws.js';
import {
  against,
  baseline,
  billions,
  compileCuda,
  isInstalled,
  medianRate,
  printTable,
  speedUp,
  times,
  verdict,
  workloadPath,
  type Measured,
  type VesicleRun,
} from './harness.js';
import { leavesOf } from './model-table.js';
import { loadSwarm } from './runs.js';
import {
  apisWithCards,
  circles,
  inSpace,
  mortalCircles,
  stepSecondsOf,
  TURNOVER_HEADER,
  turnoverCells,
  turnoverTitle,
  type Flags,
} from './space-runs.js';

/** The sides are those of circles.yaml's cube. */
const SIZES = {
  side: 100,
  smallSide: 22,
  hugeSide: 464,
  steps: 200,
  bodies: 131_072,
  bodySteps: 20,
  repeats: 3,
};

type Sizes = typeof SIZES;

const MOST_STEP_SECONDS = { large: 0.6e-3, small: 0.12e-3 };
/** Up to here the order of a sum has not yet told two runs of circles apart. */
const CHECKED_STEP = 3;
const EXACT_ARITHMETIC = ['-fmad=false', '-prec-div=true', '-prec-sqrt=true'];

const flagsOf = (api: GpuApi, steps: number): Flags => [
  '--backend',
  'gpu',
  '--gpu-api',
  api,
  '--steps',
  steps,
];

/** Of the initial values, in their order. */
async function drawKeysOf(workload: string): Promise<number[]> {
  const { swarm } = await loadSwarm(workloadPath(workload), {});
  return swarm.populations[0].initial.flatMap(({ value }) =>
    leavesOf(value).flatMap((leaf) => (leaf.kind === 'draw' ? drawKey(leaf.name) : [])),
  );
}

/** Gives each API's run. `program` is the baseline, if it could be built. */
async function circlesTable(
  apis: readonly GpuApi[],
  { side, steps, repeats }: Sizes,
  mostSeconds: number,
  program?: string,
): Promise<VesicleRun[]> {
  const runs = apis.map((api) => medianRate(repeats, () => circles(side, flagsOf(api, steps))));
  let byHand: Measured | undefined;
  if (program) {
    const early = circles(side, flagsOf(apis[0], CHECKED_STEP));
    const same = { ...early, mean: early.populations?.circle.variables['circle.drift'].mean ?? NaN };
    const args = [side, steps, CHECKED_STEP, ...(await drawKeysOf('circles.yaml'))].map(String);
    byHand = medianRate(repeats, () => baseline(program, args, same));
  }
  printTable(`${formatCount(side ** 3)} circles on the GPU, in f32`, [
    ['', 'a step', 'rate against by hand', 'target', ''],
    ...(byHand ? [['by hand, in CUDA', formatSeconds(side ** 3 / byHand.programsPerSecond)]] : []),
    ...runs.map((run, rank) => [
      apis[rank],
      formatSeconds(stepSecondsOf(run)),
      byHand ? times(speedUp(run, byHand)) : '',
      formatSeconds(mostSeconds),
      verdict(stepSecondsOf(run) <= mostSeconds),
    ]),
  ]);
  return runs;
}

function hugeTable(
  apis: readonly GpuApi[],
  { side, hugeSide, steps }: Sizes,
  usual: readonly VesicleRun[],
): void {
  const failures: string[] = [];
  const rows = apis.flatMap((api, rank) => {
    try {
      const run = circles(hugeSide, flagsOf(api, steps));
      const rates = [run, usual[rank]].map(billions);
      return [[api, formatSeconds(stepSecondsOf(run)), ...rates, ...against(speedUp(run, usual[rank]), 0.7)]];
    } catch (error) {
      failures.push(
        `${api} is left out: ${messageOf(error)
          .replace(/^.*? failed: /, '')
          .trim()}\n`,
      );
      return [];
    }
  });
  printTable(`${formatCount(hugeSide ** 3)} circles on the GPU`, [
    ['', 'a step', 'circles', `with ${formatCount(side ** 3)}`, 'against that', 'target', ''],
    ...rows,
  ]);
  for (const failure of failures) console.log(failure);
}

async function bodiesTable(
  apis: readonly GpuApi[],
  { bodies, bodySteps }: Sizes,
  program?: string,
): Promise<void> {
  const runs = apis.map((api) =>
    inSpace(workloadPath('bodies.yaml'), ['--set', `bodies=${bodies}`, ...flagsOf(api, bodySteps)]),
  );
  const args = [bodies, bodySteps, ...(await drawKeysOf('bodies.yaml'))].map(String);
  const byHand = program
    ? baseline(program, args, { ...runs[0], mean: runs[0].recorded?.squaredSpeed ?? NaN })
    : undefined;
  const cellsOf = ({ programsPerSecond }: Measured): string[] => [
    formatSeconds(bodies / programsPerSecond),
    billions({ programsPerSecond: programsPerSecond * (bodies - 1), mean: 0 }),
  ];
  printTable(`${formatCount(bodies)} bodies that all sense each other, in f32`, [
    ['', 'a step', 'pairs', 'of its baseline', 'target', ''],
    ...(byHand ? [['by hand, in CUDA', ...cellsOf(byHand)]] : []),
    ...runs.map((run, rank) => [
      apis[rank],
      ...cellsOf(run),
      ...(byHand ? against(speedUp(run, byHand), 0.8) : []),
    ]),
  ]);
}

/** Other sizes and APIs are for trying the section without a card. */
export async function spaceOnGpu(sizes = SIZES, asked?: readonly GpuApi[]): Promise<void> {
  const apis = asked ?? (await apisWithCards());
  const hasBaselines = apis.includes('cuda') && isInstalled('nvcc');
  if (!hasBaselines) console.log('The rows by hand are left out: they need CUDA and nvcc.\n');
  const [{ side, smallSide, steps, repeats }, program] = [
    sizes,
    hasBaselines ? compileCuda('circles') : undefined,
  ];

  const usual = await circlesTable(apis, sizes, MOST_STEP_SECONDS.large, program);
  await circlesTable(apis, { ...sizes, side: smallSide }, MOST_STEP_SECONDS.small, program);
  printTable(turnoverTitle(side), [
    ['', ...TURNOVER_HEADER],
    ...apis.map((api, rank) => [
      api,
      ...turnoverCells(
        medianRate(repeats, () => mortalCircles(side, flagsOf(api, steps))),
        usual[rank],
      ),
    ]),
  ]);
  await bodiesTable(apis, sizes, hasBaselines ? compileCuda('bodies', ...EXACT_ARITHMETIC) : undefined);
  hugeTable(apis, sizes, usual);
}
