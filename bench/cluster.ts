// What a cluster costs: balancing, many agents, and checkpoints.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, openSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { formatBytes, formatSeconds } from '../src/base/words.js';
import { writeKeys } from '../src/wire/keys.js';
import {
  billions,
  COMMAND,
  printTable,
  resume,
  scratchPath,
  times,
  verdict,
  vesicle,
  workloadPath,
  type VesicleRun,
} from './harness.js';

type Timing = VesicleRun['timing'];

const MOST_OF_IDEAL = 1.15;
const REPLICAS_PER_THREAD = 65_536;

function clusterOf(nodes: readonly object[], keys?: string): string[] {
  const path = scratchPath('cluster.yaml');
  writeFileSync(path, JSON.stringify({ keys, nodes: nodes.map((node) => ({ host: 'localhost', ...node })) }));
  return ['--cluster', path];
}

/** An agent's speed is its number of threads, and it has replicas to match. */
async function runOn(
  threads: readonly number[],
  name: string,
  steps: number,
  ...flags: string[]
): Promise<Timing> {
  const replicas = REPLICAS_PER_THREAD * threads.reduce((a, b) => a + b);
  const { stdout } = await promisify(execFile)(process.execPath, [
    ...[COMMAND, 'run', workloadPath(name), '--json', '--precision', 'f64'],
    ...['--replicas', String(replicas), '--steps', String(steps)],
    ...clusterOf(threads.map((each) => ({ backend: 'cpu', threads: each }))),
    ...flags,
  ]);
  return (JSON.parse(stdout) as VesicleRun).timing;
}

/** The ideal is the sum of the two agents' rates, each in a run of its own: side by side, before and after. */
async function balanceRow(name: string, steps: number): Promise<string[]> {
  const apart = (): Promise<Timing[]> =>
    Promise.all([2, 1].map((threads) => runOn([threads], name, steps / 4)));
  const tries: { ratio: number; cells: string[] }[] = [];
  for (let before = await apart(); tries.length < 3;) {
    const balanced = await runOn([2, 1], name, steps);
    const even = await runOn([2, 1], name, steps / 8, '--balance', 'weight');
    const after = await apart();
    const [fast, slow] = before.map(
      (run, rank) => (run.programsPerSecond + after[rank].programsPerSecond) / 2,
    );
    const [ratio, evenRatio] = [balanced, even].map(
      ({ programsPerSecond }) => (fast + slow) / programsPerSecond,
    );
    const { steppingSeconds, moves } = balanced;
    const cells = [formatSeconds(steppingSeconds), `${moves.count} in ${formatSeconds(moves.seconds)}`];
    tries.push({ ratio, cells: [...cells, times(slow / fast), times(evenRatio)] });
    before = after;
  }
  const [least, { ratio, cells }, most] = tries.sort((a, b) => a.ratio - b.ratio);
  return [
    name,
    ...cells,
    times(ratio),
    `${times(least.ratio)} to ${times(most.ratio)}`,
    verdict(ratio <= MOST_OF_IDEAL),
  ];
}

export async function balance(): Promise<void> {
  printTable('Two agents, one at half speed: the time against the ideal, in f64, median of three', [
    [
      '',
      'run',
      'moves',
      'slow against fast',
      'even split',
      'balanced',
      'range',
      `target ${times(MOST_OF_IDEAL)}`,
    ],
    await balanceRow('independent.yaml', 3200),
    await balanceRow('feedback.yaml', 2000),
  ]);
}

export function manyAgents(): void {
  const flags = ['--replicas', 1_000_003, '--steps', 200, '--backend', 'cpu', '--digest'];
  const runs = [1, 64].map((agents) => ({
    agents,
    ...vesicle(workloadPath('feedback.yaml'), ...flags, '--agents', agents),
  }));
  printTable('feedback.yaml: 1,000,003 replicas for 200 steps, on local agents that share the cores', [
    ['agents', 'whole run', 'rate', 'digest', ''],
    ...runs.map((run) => [
      String(run.agents),
      formatSeconds(run.timing.totalSeconds),
      billions(run),
      run.digest ?? '',
      verdict(run.digest === runs[0].digest),
    ]),
  ]);
}

/** Of writing so many bytes to the same disk, and doing nothing else. */
function diskSeconds(bytes: number): number {
  const [path, chunk, startMs] = [scratchPath('raw'), randomBytes(2 ** 22), performance.now()];
  const descriptor = openSync(path, 'w');
  for (let done = 0; done < bytes; done += chunk.length) writeFileSync(descriptor, chunk);
  fsyncSync(descriptor);
  closeSync(descriptor);
  const seconds = (performance.now() - startMs) / 1000;
  rmSync(path);
  return seconds;
}

function checkpointRow(title: string, replicas: number, where: (string | number)[]): string[] {
  const [file, folder] = [workloadPath('feedback.yaml'), scratchPath('checkpoints')];
  const model = ['--replicas', replicas, '--steps', 1, '--precision', 'f32'];
  const without = vesicle(file, ...model, ...where);
  const { timing, peakBytes } = vesicle(file, ...model, ...where, '--checkpoint', folder);
  const bytes = statSync(join(folder, 'step-1.checkpoint')).size;
  const resumeSeconds = resume(folder, ...where).timing.totalSeconds - without.timing.totalSeconds;
  rmSync(folder, { recursive: true });
  const perGigabyte = (seconds: number): string => formatSeconds((seconds * 1e9) / bytes);
  const { seconds } = timing.checkpoints;
  return [
    title,
    formatBytes(bytes),
    perGigabyte(seconds),
    times(seconds / diskSeconds(bytes)),
    perGigabyte(resumeSeconds),
    formatBytes(peakBytes),
  ];
}

export function checkpointCost(hasGpu: boolean): void {
  const keys = scratchPath('keys');
  writeKeys(keys);
  const [replicas, onCpu] = [8_000_000, ['--backend', 'cpu']];
  printTable('A checkpoint of feedback.yaml in f32', [
    ['on', 'size', 'making it, per GB', 'against a bare write', 'resuming, per GB', "coordinator's memory"],
    checkpointRow('cpu, 4 agents', replicas, [...onCpu, '--agents', 4]),
    checkpointRow('cpu, 4 agents', 4 * replicas, [...onCpu, '--agents', 4]),
    checkpointRow('cpu, 4 agents with keys', replicas, [...onCpu, ...clusterOf([{ agents: 4 }], keys)]),
    ...(hasGpu ? [checkpointRow('gpu, 1 agent', 4 * replicas, ['--backend', 'gpu', '--agents', 1])] : []),
  ]);
}
