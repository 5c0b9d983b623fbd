// All that the runs of a batch share on a GPU: their kernels, their first rows and their links.
import { concatenated } from '../../../../base/collections.js';
import type { Device, DeviceBuffer, DeviceKernel } from '../../../../devices/gpu/device.js';
import { upload } from '../../../../devices/gpu/upload.js';
import { FLOAT_ARRAYS } from '../../../../kernel/precision.js';
import type { BatchPlan } from '../../../batch/messages.js';
import { kernelsOf, type RowKernelName } from '../../../compiler/plan.js';
import { publishedOf, touchedBy } from '../../../neighbours/plan.js';
import { ID_BASE, rowColumnsOf } from '../../../roaming/plan.js';
import { numericsOf } from '../batches.js';
import type { RunShape } from './layout.js';
import { renderCrowd, renderKernel, renderPublishing } from './replica-wgsl.js';
import { renderSkins, SKIN_ENTRIES } from './skin-wgsl.js';

interface PopulationProgram {
  readonly kernels: ReadonlyMap<RowKernelName | 'publish' | 'bear', DeviceKernel>;
  readonly firstRows: DeviceBuffer;
  /** The further words of its step's launch. */
  readonly frame: readonly number[];
}

export interface Program {
  readonly skins: Readonly<Record<(typeof SKIN_ENTRIES)[number], DeviceKernel>>;
  readonly populations: readonly PopulationProgram[];
  /** Only of the views that are sensed. */
  readonly sorts: readonly { readonly population: number; readonly kernel: DeviceKernel }[];
  readonly links: DeviceBuffer;
  readonly link_values: DeviceBuffer;
}

/** [column][row]: the presets, and the ids of those that roam. */
function firstRowsOf({ agents, presets }: BatchPlan, population: number): Float64Array {
  const [own, { columns, values }] = [agents.populations[population], presets[population]];
  const [{ count }, rows, { idHigh, idLow }] = [
    own,
    new Float64Array(own.columnCount * own.count),
    rowColumnsOf(own),
  ];
  columns.forEach((column, rank) =>
    rows.set(values.subarray(rank * count, (rank + 1) * count), column * count),
  );
  for (let id = 0; own.roaming && id < count; id++)
    [rows[idHigh * count + id], rows[idLow * count + id]] = [Math.floor(id / ID_BASE), id % ID_BASE];
  return rows;
}

export async function loadProgram(device: Device, shape: RunShape): Promise<Program> {
  const { agents, skin, links } = shape.plan;
  const [numerics, Reals] = [numericsOf(device, agents.precision), FLOAT_ARRAYS[agents.precision]];
  const compile = async (wgsl: string, entry = 'main'): Promise<DeviceKernel> =>
    (await device.compile(wgsl, [entry]))[0];
  const shared = {
    links: await upload(
      device,
      Uint32Array.from(
        concatenated(
          Uint32Array,
          links.flat().flatMap(({ starts, members }) => [starts, members]),
        ),
      ),
    ),
    link_values: await upload(
      device,
      new Reals(
        concatenated(
          Float64Array,
          links.flat().map(({ values }) => values),
        ),
      ),
    ),
  };
  let [words, reals] = [0, 0];
  const frames = links.map((lists, population) => [
    ...touchedBy(agents.populations, population).flatMap((of) => [
      shape.planes[of].at,
      0,
      shape.planes[of].stride,
    ]),
    ...lists.flatMap(({ starts, members, values }) => [
      (words += starts.length) - starts.length,
      (words += members.length) - members.length,
      (reals += values.length) - values.length,
    ]),
  ]);
  const firstRows: DeviceBuffer[] = [];
  for (const population of agents.populations.keys())
    firstRows.push(await upload(device, new Reals(firstRowsOf(shape.plan, population))));

  const populationOf = async (population: number): Promise<PopulationProgram> => {
    const own = agents.populations[population];
    const kernels = new Map<RowKernelName | 'publish' | 'bear', Promise<DeviceKernel>>(
      Array.from(kernelsOf(own).keys(), (name) => [
        name,
        compile(renderKernel(shape, population, name, numerics)),
      ]),
    );
    if (publishedOf(agents.populations, population).length > 0)
      kernels.set('publish', compile(renderPublishing(shape, population, numerics)));
    if (own.roaming?.life)
      kernels.set('bear', compile(renderCrowd(shape, population, undefined, numerics), 'bear'));
    const compiled = await Promise.all(
      Array.from(kernels, async ([name, kernel]) => [name, await kernel] as const),
    );
    return { kernels: new Map(compiled), firstRows: firstRows[population], frame: frames[population] };
  };
  const [[start, look, advance, record], populations, sorts] = await Promise.all([
    device.compile(renderSkins(shape, numericsOf(device, skin.precision)), SKIN_ENTRIES),
    Promise.all(agents.populations.map((_, population) => populationOf(population))),
    Promise.all(
      [...shape.views.entries()]
        .filter(([, { isSensed }]) => isSensed)
        .map(async ([view, { population, axes }]) => ({
          population,
          kernel: await compile(
            renderCrowd(shape, population, view, numerics),
            axes.length > 0 ? 'sort' : 'list',
          ),
        })),
    ),
  ]);
  return { ...shared, skins: { start, look, advance, record }, populations, sorts };
}
