// The dispatches that sort rows by bucket and then by id, as shaders/roaming/sort.wgsl describes.
import type { Dispatch } from '../../../devices/gpu/device.js';
import type { CrowdKernels, SortKernels } from './crowd-kernels.js';
import type { CrowdQueue } from './crowd-queue.js';
import { MERGE, SCAN, THREADS, type SortLayout, type ViewLayout } from './view-layout.js';

export interface RowSort {
  readonly kernels: SortKernels;
  readonly layout: SortLayout;
  readonly scratch: ViewLayout['scratch'];
  readonly buffers: Dispatch['buffers'];
  readonly length: number;
  readonly capacity: number;
  /** Where each place's row is listed in the index, or 0. */
  readonly order: number;
  /** Of the buckets of parents. */
  readonly ids?: { readonly base: number; readonly shift: number };
}

function overRows(
  queue: CrowdQueue,
  { kernels, layout, scratch, buffers, length, capacity, order, ids }: RowSort,
  name: keyof SortKernels,
  runs = scratch.ids,
  run = 1,
): void {
  const merged = runs === scratch.ids ? scratch.otherIds : scratch.ids;
  queue.addOver(length, THREADS, {
    kernel: kernels[name],
    buffers,
    launch: [
      length,
      capacity,
      layout.header,
      scratch.keys,
      scratch.turns,
      scratch.ids,
      order,
      runs,
      run,
      merged,
      scratch.crowded,
      ids?.base ?? 0,
      ids?.shift ?? 0,
    ],
  });
}

/** Turns so many tiles of counts into their starts, and leaves the counts 0. `totals` and `starts` are places in the index. */
export function scanCounts(
  queue: CrowdQueue,
  scan: CrowdKernels['scan'],
  buffers: Dispatch['buffers'],
  { tiles, totals, starts }: Record<'tiles' | 'totals' | 'starts', number>,
): void {
  const stretch = Math.ceil(tiles / SCAN.mostStretches);
  const workgroups = Math.ceil(tiles / stretch);
  const launch = [tiles, stretch, totals, starts];
  if (workgroups > 1) queue.add({ kernel: scan.add_up, buffers, launch, workgroups });
  queue.add({ kernel: scan.spread, buffers, launch, workgroups });
}

/** Gives every bucket its start. */
export function countRows(queue: CrowdQueue, sort: RowSort, scan: CrowdKernels['scan']): void {
  const { layout, buffers, scratch } = sort;
  overRows(queue, sort, 'count');
  scanCounts(queue, scan, buffers, { tiles: layout.tiles, totals: scratch.totals, starts: layout.starts });
}

/** Gives every row its place. At most `rankedCount` rows are ranked by id, and with 0 they keep their turns. */
export function placeRows(queue: CrowdQueue, sort: RowSort, rankedCount: number): void {
  const { ids, otherIds } = sort.scratch;
  let runs = ids;
  let run = 1;
  if (rankedCount > 0) overRows(queue, sort, 'list');
  for (; rankedCount >= MERGE.leastRows && run * MERGE.runs < rankedCount; run *= MERGE.runs) {
    overRows(queue, sort, 'merge', runs, run);
    runs = runs === ids ? otherIds : ids;
  }
  overRows(queue, sort, 'publish', runs, run);
}
