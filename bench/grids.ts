// Grids: heat against the memory's bandwidth and against C, and the Ising model against CUDA and over agents.
import { availableParallelism } from 'node:os';
import { formatBytes, formatPercent, formatSeconds } from '../src/base/words.js';
import { GPU_APIS } from '../src/devices/device-info.js';
import { findGpu } from '../src/devices/gpu/registry.js';
import { drawKey } from '../src/numerical/model/draws.js';
import { partsOfInputs } from '../src/numerical/model/reads.js';
import { copyBytesPerSecond } from './gpu-copy.js';
import {
  against,
  baseline,
  billions,
  compileC,
  compileCuda,
  isInstalled,
  medianRate,
  printTable,
  speedUp,
  times,
  verdict,
  vesicle,
  workloadPath,
  type Measured,
  type VesicleRun,
} from './harness.js';
import { loadSwarm } from './runs.js';

const REPEATS = 3;
/** One read and one write of an f32. */
const HEAT_BYTES = 8;
const ISING = { side: 8192, steps: 1000, temperature: 2 };
/** The least even side of a billion sites. */
const HUGE_SIDE = 31_624;

/** Its rate is in sites, and its mean is the value that a baseline must reach too. */
function onGrid(name: 'heat' | 'ising', side: number, ...flags: (string | number)[]): VesicleRun {
  const run = vesicle(workloadPath(`${name}.yaml`), '--set', `side=${side}`, ...flags);
  return {
    ...run,
    programsPerSecond: run.timing.replicaStepsPerSecond,
    mean: run.recorded?.[name === 'heat' ? 'square' : 'magnetisation'] ?? NaN,
  };
}

async function isingByHand(same: Measured): Promise<Measured> {
  const { swarm } = await loadSwarm(workloadPath('ising.yaml'), {});
  const key = partsOfInputs(swarm.populations[0]).flatMap((part) =>
    part.kind === 'draw' ? drawKey(part.name) : [],
  );
  const program = compileCuda('ising', `-DSIDE=${ISING.side}`, `-DTEMPERATURE=${ISING.temperature}.f`);
  return medianRate(REPEATS, () => baseline(program, [ISING.steps, ...key].map(String), same));
}

export async function gridsOnGpu(): Promise<void> {
  const copy = await copyBytesPerSecond();
  const rows = [
    ['', 'sites', 'of its baseline', 'target', ''],
    [`a copy moves ${formatBytes(copy)}/s`, billions({ programsPerSecond: copy / HEAT_BYTES, mean: 0 })],
  ];
  let byHand: Measured | undefined;
  for (const gpuApi of GPU_APIS) {
    if ((await findGpu(gpuApi)).device?.isSoftware !== false) continue;
    const flags = ['--backend', 'gpu', '--gpu-api', gpuApi];
    const heat = medianRate(REPEATS, () => onGrid('heat', 16_384, ...flags));
    const ising = medianRate(REPEATS, () => onGrid('ising', ISING.side, '--steps', ISING.steps, ...flags));
    if (!byHand && isInstalled('nvcc'))
      rows.push(['ising.yaml by hand, in CUDA', billions((byHand = await isingByHand(ising)))]);
    const [hugeHeat, hugeIsing] = (['heat', 'ising'] as const).map((name) =>
      onGrid(name, HUGE_SIDE, '--steps', 200, ...flags),
    );
    rows.push(
      [`${gpuApi}: heat.yaml`, billions(heat), ...against((HEAT_BYTES * heat.programsPerSecond) / copy, 0.7)],
      ['  a billion sites', billions(hugeHeat), ...against(speedUp(hugeHeat, heat), 0.8)],
      [`${gpuApi}: ising.yaml`, billions(ising), ...(byHand ? against(speedUp(ising, byHand), 0.8) : [])],
      ['  a billion sites', billions(hugeIsing), ...against(speedUp(hugeIsing, ising), 0.8)],
    );
  }
  printTable('Grids on the GPU, in f32', rows);
}

function heatOnOneCore(): void {
  const [side, steps] = [4096, 100];
  const program = isInstalled('gcc') ? compileC('heat') : undefined;
  // In pairs, so that a slow moment of the host falls on both.
  const pairs = Array.from({ length: REPEATS }, () => {
    const ours = onGrid(
      'heat',
      side,
      '--steps',
      steps,
      '--backend',
      'cpu',
      '--precision',
      'f64',
      '--threads',
      1,
    );
    return { ours, theirs: program ? baseline(program, [side, steps].map(String), ours) : ours };
  });
  const [, { ours, theirs }] = pairs.sort((a, b) => speedUp(a.ours, a.theirs) - speedUp(b.ours, b.theirs));
  printTable('heat.yaml on 4,096 x 4,096, in f64, on one thread', [
    ['Vesicle', 'C', 'Vesicle is', 'target', ''],
    [billions(ours), ...(program ? [billions(theirs), ...against(speedUp(ours, theirs), 0.5)] : ['no gcc'])],
  ]);
}

function isingOverAgents(): void {
  const onAgents = (agents: number): VesicleRun =>
    medianRate(REPEATS, () =>
      onGrid(
        'ising',
        2 * Math.round(500 * Math.sqrt(agents)),
        '--steps',
        150,
        '--backend',
        'cpu',
        '--threads',
        1,
        '--agents',
        agents,
      ),
    );
  const one = onAgents(1);
  printTable('One-thread agents, each with a million sites of ising.yaml', [
    ['', 'sites', 'a step', "an agent's halo", 'computing', 'speed-up', 'efficiency', 'target', ''],
    ...[1, 2, 8]
      .filter((agents) => agents <= availableParallelism())
      .map((agents) => {
        const run = agents === 1 ? one : onAgents(agents);
        const [{ steppingSeconds, bytesBetween, phases }, efficiency] = [
          run.timing,
          speedUp(run, one) / agents,
        ];
        return [
          ...[
            String(agents),
            billions(run),
            formatSeconds(steppingSeconds / run.steps),
            formatBytes(bytesBetween / run.steps / agents),
          ],
          ...[
            formatPercent(phases.compute / steppingSeconds),
            times(speedUp(run, one)),
            formatPercent(efficiency),
          ],
          ...(agents === 8 ? ['85%', verdict(efficiency >= 0.85)] : []),
        ];
      }),
  ]);
}

export function gridsOnCpu(): void {
  heatOnOneCore();
  isingOverAgents();
}
