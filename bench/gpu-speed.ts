// The gpu backend against CUDA baselines on the same card.
import { PHASES } from '../src/base/timing/phases.js';
import { formatBytes, formatSeconds } from '../src/base/words.js';
import {
  against,
  baseline,
  billions,
  execute,
  isInstalled,
  medianRate,
  printTable,
  projectPath,
  scratchPath,
  speedUp,
  times,
  verdict,
  vesicle,
  workloadPath,
  type VesicleRun,
} from './harness.js';
import { writeModelTable } from './model-table.js';

const REPEATS = 5;
const HUGE_REPLICAS = 100_000_000;
const MOST_HOST_BYTES = 1.5e9;

const WORKLOADS = [
  { name: 'independent.yaml', targets: { fused: 0.85, tables: 50 } },
  { name: 'feedback.yaml', targets: { fused: undefined, tables: 6 } },
];

function compileCuda(name: string): string {
  const program = scratchPath(name);
  execute('nvcc', ['-O3', '-arch=native', '-o', program, projectPath(`bench/baselines/${name}.cu`)]);
  return program;
}

const phaseRow = (name: string, { timing, steps }: VesicleRun): string[] => [
  name,
  ...[timing.steppingSeconds, ...PHASES.map((phase) => timing.phases[phase])].map((seconds) =>
    formatSeconds(seconds / steps),
  ),
  formatSeconds(timing.totalSeconds),
];

export async function gpuSpeed(): Promise<void> {
  const cuda = isInstalled('nvcc')
    ? { fused: compileCuda('fused'), tables: compileCuda('tables') }
    : undefined;
  if (!cuda) console.log('There is no nvcc, so the CUDA baselines are left out.\n');
  const rows = [['', 'programs', 'Vesicle is', 'target', '']];
  const runs: VesicleRun[] = [];

  for (const { name, targets } of WORKLOADS) {
    const ours = medianRate(REPEATS, () => vesicle(workloadPath(name), '--backend', 'gpu'));
    runs.push(ours);
    rows.push([`${name}: Vesicle`, billions(ours)]);
    if (!cuda) continue;
    const table = await writeModelTable(workloadPath(name));
    const baselines = [
      ['hand-fused CUDA', medianRate(3, () => baseline(cuda.fused, [table], ours)), targets.fused],
      ['CUDA tables, a row for each program', baseline(cuda.tables, [table, 'flat'], ours), targets.tables],
      ['CUDA tables, one for all replicas', baseline(cuda.tables, [table, 'shared'], ours), targets.tables],
    ] as const;
    for (const [label, theirs, target] of baselines) {
      const ratio = speedUp(ours, theirs);
      rows.push([`  ${label}`, billions(theirs), ...(target ? against(ratio, target) : [times(ratio)])]);
    }
  }

  const huge = vesicle(workloadPath('feedback.yaml'), '--backend', 'gpu', '--replicas', HUGE_REPLICAS);
  rows.push(
    ['feedback.yaml, 100 million replicas', billions(huge), ...against(speedUp(huge, runs[1]), 0.8)],
    [
      '  peak host memory',
      '',
      formatBytes(huge.peakBytes),
      formatBytes(MOST_HOST_BYTES),
      verdict(huge.peakBytes < MOST_HOST_BYTES),
    ],
  );
  printTable('Speed on the GPU', rows);

  const arena = (...flags: (string | number)[]): VesicleRun =>
    vesicle(projectPath('examples/arena.yaml'), '--backend', 'gpu', ...flags);
  printTable('Time for a step', [
    ['', 'all', ...PHASES, 'whole run'],
    ...WORKLOADS.map(({ name }, rank) => phaseRow(name, runs[rank])),
    phaseRow('feedback.yaml, 100 million', huge),
    phaseRow('arena.yaml', arena()),
    phaseRow('arena.yaml, 4 agents on one GPU', arena('--agents', 4)),
  ]);
}
