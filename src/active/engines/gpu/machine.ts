// The gpu engine for active membranes: a buffer for each chunk, and a batch for each job.
import { usableBytes } from '../../../base/host/host.js';
import type { PhaseTimer } from '../../../base/timing/phases.js';
import type { Device, DeviceBuffer, Dispatch } from '../../../devices/gpu/device.js';
import { largestChunkBytes, mostInChunk } from '../../../devices/gpu/limits.js';
import { openGpu } from '../../../devices/gpu/registry.js';
import type { ActivePartition, ActiveSetup } from '../engine.js';
import {
  KERNELS,
  type Job,
  type JobResult,
  type Kernel,
  type Launch,
  type Machine,
  type Tuning,
} from '../flat/machine.js';
import { openFlat } from '../flat/open.js';
import type { RuleTable } from '../flat/rule-table.js';
import { BufferPool } from './buffer-pool.js';
import { LANES, launchWordsOf, shaderFor, systemWordsOf, TILE } from './shader.js';

const FEW_MEMBRANES = 1024;
/** So many sums of a tally come back with the results. More take a second trip. */
const FIRST_SUMS = 1024;
/** `collect` lists the tally behind a job's results: the number of sums, then each one's index and two words. */
const GPU_KERNELS = [...KERNELS, 'collect'];

type RunJob = (job: Job<DeviceBuffer>) => Promise<JobResult>;

async function loadRules(
  device: Device,
  timer: PhaseTimer,
  rules: RuleTable,
  mostSums: number,
): Promise<RunJob> {
  const entryPoints = GPU_KERNELS.map((name) => `run_${name}`);
  const kernels = await device.compile(shaderFor(rules, device.isSoftware), entryPoints);
  const [table, tally] = [await device.allocate(rules.words.byteLength), await device.allocate(8 * mostSums)];
  await device.write(table, 0, new Uint32Array(rules.words));
  const systemWords = systemWordsOf(rules);

  const dispatchOf = (name: Kernel | 'collect', launch: Launch<DeviceBuffer>): Dispatch => {
    const { chunk, target, first, end } = launch;
    return {
      kernel: kernels[GPU_KERNELS.indexOf(name)],
      // Only a move reads `source`, but every binding needs a buffer.
      buffers: { state: (target ?? chunk).memory, source: target ? chunk.memory : table, table, tally },
      launch: launchWordsOf(launch).concat(systemWords),
      workgroups: Math.ceil((end - first) / TILE),
    };
  };
  return async ({ kernel, launches, given, resultWords, tallySize = 0 }) => {
    const sums = new Map<number, number>();
    if (launches.length === 0) return { results: new Uint32Array(resultWords), tally: sums };
    const dispatches = launches.map((launch) => dispatchOf(kernel, launch));
    const wholeTally = {
      chunk: launches[0].chunk,
      first: 0,
      end: tallySize,
      position: 0,
      result: resultWords,
    };
    if (tallySize > 0) dispatches.push(dispatchOf('collect', wholeTally));

    const bytesWith = (sumCount: number): number => 4 * (resultWords + 1 + 3 * sumCount);
    const [zeroedBytes, resultBytes, capacityBytes] = [0, Math.min(FIRST_SUMS, tallySize), tallySize].map(
      bytesWith,
    );
    const received = await device.run({ dispatches, given, zeroedBytes, resultBytes, capacityBytes }, timer);
    const results = new Uint32Array(received.slice(0, zeroedBytes));
    const count = results[resultWords];
    const listed =
      count > FIRST_SUMS
        ? new Uint32Array(await device.read('results', zeroedBytes, 12 * count, timer))
        : new Uint32Array(received, zeroedBytes, 3 * count);
    timer.enter('compute');
    for (let at = 0; at < listed.length; at += 3)
      sums.set(listed[at], listed[at + 1] + listed[at + 2] * 2 ** 32);
    return { results, tally: sums };
  };
}

export function openGpuMembranes(
  setup: ActiveSetup,
  timer: PhaseTimer,
  tuning: Partial<Tuning> = {},
): Promise<ActivePartition> {
  return openFlat(setup, async (rules, tallySize): Promise<Machine<DeviceBuffer>> => {
    const device = await openGpu(setup);
    const run = await loadRules(device, timer, rules, tallySize).catch((error: unknown) => {
      device.close();
      throw error;
    });
    const pool = new BufferPool(device, device.isSoftware ? usableBytes(setup) : Infinity);
    const chunkWords = largestChunkBytes(device) / 4;
    return {
      tuning: { chunkWords, batchWords: chunkWords, fewMembranes: FEW_MEMBRANES, ...tuning },
      description: device.description,
      lanes: LANES,
      tile: TILE,
      mostInChunk: TILE * mostInChunk(device, 1),
      expect: (words) => pool.expect(4 * words),
      allocate: (words) => pool.take(4 * words),
      free: (buffer) => pool.giveBack(buffer),
      write: (buffer, words) => device.write(buffer, 0, words),
      async read(buffer, first, end) {
        const received = await device.read(buffer, 4 * first, 4 * (end - first), timer);
        timer.enter('compute');
        return new Uint32Array(received);
      },
      run,
      close: () => device.close(),
    };
  });
}
