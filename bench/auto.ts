// Whether `--backend auto` picks well, on runs to either side of each threshold.
import { BEST_GPU } from '../coordinator/auto.js';
import { chooseBackend } from '../coordinator/numerical/choose-backend.js';
import { estimateSeconds } from '../coordinator/numerical/estimates.js';
import { formatCount, formatSeconds } from '../src/base/words.js';
import { BACKEND_NAMES } from '../src/devices/backends.js';
import { compile } from '../src/numerical/compiler/compile.js';
import { writeTangle } from './flat-files.js';
import { printTable, projectPath, scratchPath, times, vesicle, workloadPath } from './harness.js';
import { loadSwarm } from './runs.js';

/** A backend is not tried where it is expected to take longer than this, and to lose. */
const LONGEST_SECONDS = 5;

type Case = readonly [name: string, path: string, replicas: number, steps: number];

function cases(): Case[] {
  const sizes = (name: string, path: string, ...pairs: [number, number][]): Case[] =>
    pairs.map(([replicas, steps]) => [name, path, replicas, steps]);
  const tangle = (programs: number, ...pairs: [number, number][]): Case[] => {
    const path = scratchPath('tangle.xml');
    writeTangle(path, programs);
    return sizes(`${formatCount(programs)} programs`, path, ...pairs);
  };
  return [
    ...sizes(
      'independent.yaml',
      workloadPath('independent.yaml'),
      [1, 100],
      [100, 300],
      [30_000, 1000],
      [300_000, 1000],
    ),
    ...sizes('feedback.yaml', workloadPath('feedback.yaml'), [1000, 10_000], [1e6, 1000]),
    ...sizes('arena.yaml', projectPath('examples/arena.yaml'), [10, 100], [10_000, 500], [300_000, 500]),
    ...tangle(200, [1, 100_000], [100_000, 1000]),
    ...tangle(2000, [1, 10], [1, 10_000]),
    ...tangle(20_000, [1, 20_000]),
  ];
}

export async function autoChoice(hasGpu: boolean): Promise<void> {
  const backends = BACKEND_NAMES.filter((name) => hasGpu || name !== 'gpu');
  // Otherwise a shader would be compiled only in the first case that has it.
  process.env.__GL_SHADER_DISK_CACHE = '0';
  process.env.CUDA_CACHE_DISABLE = '1';
  const rows = [['', 'replicas', 'steps', ...backends, 'auto picks', 'of the best']];
  for (const [name, path, replicas, steps] of cases()) {
    const { swarm } = await loadSwarm(path, { replicas: [String(replicas)] });
    const seconds = estimateSeconds(compile(swarm, 'f32'), steps, swarm.record?.every);
    const estimates = { ...seconds, gpu: seconds.gpu(BEST_GPU) };
    const { backend: picked } = await chooseBackend(seconds, 'f32', () =>
      Promise.resolve(hasGpu ? BEST_GPU : undefined),
    );
    if (estimates[picked] > 2 * LONGEST_SECONDS) continue;
    const tried = backends.filter((backend) => backend === picked || estimates[backend] < LONGEST_SECONDS);
    const timings = new Map(
      tried.map((backend) => [
        backend,
        vesicle(path, '--replicas', replicas, '--steps', steps, '--precision', 'f32', '--backend', backend)
          .timing,
      ]),
    );
    const secondsOf = (backend: typeof picked): number => timings.get(backend)?.totalSeconds ?? Infinity;
    const cells = backends.map((backend) => {
      const timing = timings.get(backend);
      return timing ? `${formatSeconds(timing.totalSeconds)} (${formatSeconds(timing.steppingSeconds)})` : '';
    });
    const regret = secondsOf(picked) / Math.min(...backends.map(secondsOf));
    rows.push([name, formatCount(replicas), formatCount(steps), ...cells, picked, times(regret)]);
  }
  printTable('The whole run in f32 on each backend (and its stepping)', rows);
}
