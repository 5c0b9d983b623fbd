// The shaders that a GPU runs on roaming replicas.
import { readShader } from '../../../base/package.js';
import type { Device, DeviceKernel } from '../../../devices/gpu/device.js';
import { renderLibrary } from '../../../devices/gpu/wgsl.js';
import { doesNothing, OPS } from '../../../kernel/kernel.js';
import { kernelsOf, type AgentPlan, type RowKernelName } from '../../compiler/plan.js';
import { viewsIn } from '../../roaming/plan.js';
import { talliedOutputs } from '../../roaming/tally.js';
import { numericsOf } from './batches.js';
import { renderParentSortMain, renderRowMain, renderSortMain } from './crowd-wgsl.js';

export type Kernels<Name extends string> = Readonly<Record<Name, DeviceKernel>>;

const SORT_STAGES = ['count', 'list', 'merge', 'publish'] as const;

export type SortKernels = Kernels<(typeof SORT_STAGES)[number]>;

export interface CrowdKernels {
  readonly rows: Kernels<'put_values' | 'get_values' | 'duplicate'>;
  readonly scan: Kernels<'add_up' | 'spread'>;
  readonly tally: Kernels<'sum' | 'extreme'>;
  readonly pick: DeviceKernel;
  readonly bear: DeviceKernel;
  readonly regrow: DeviceKernel;
  readonly report: DeviceKernel;
  /** For each view. */
  readonly sorts: readonly SortKernels[];
  /** For each population that divides. */
  readonly parents: readonly (SortKernels | undefined)[];
  /** By population, with the outputs that each leaves to be tallied. Those that would do nothing are left out. */
  readonly generated: readonly ReadonlyMap<
    RowKernelName,
    { readonly kernel: DeviceKernel; readonly tallied: readonly number[] }
  >[];
}

export async function compileNamed<Name extends string>(
  device: Device,
  wgsl: string,
  ...names: Name[]
): Promise<Kernels<Name>> {
  const kernels = await device.compile(wgsl, names);
  return Object.fromEntries(names.map((name, rank) => [name, kernels[rank]])) as Kernels<Name>;
}

export async function compileCrowdKernels(device: Device, plan: AgentPlan): Promise<CrowdKernels> {
  const numerics = numericsOf(device, plan.precision);
  const compile = <Name extends string>(wgsl: string, ...names: Name[]): Promise<Kernels<Name>> =>
    compileNamed(device, wgsl, ...names);
  const plain = (name: string): string =>
    [`common/${plan.precision}`, 'common/mix', `roaming/${name}`].map(readShader).join('\n');
  const withLibrary = (main: string, operators?: Iterable<string>): string =>
    `${renderLibrary(numerics, operators)}\n${main}`;
  const generatedFor = async (population: number): Promise<CrowdKernels['generated'][number]> => {
    const own = plan.populations[population];
    const wanted = [...(own.roaming ? kernelsOf(own) : [])].filter(
      ([name, kernel]) => name === 'step' || !doesNothing(kernel),
    );
    const compiled = wanted.map(async ([name, kernel]) => {
      const { main } = await compile(
        withLibrary(
          renderRowMain(plan, population, kernel, numerics),
          Array.from(kernel.codes, (code) => OPS[code]),
        ),
        'main',
      );
      return [name, { kernel: main, tallied: talliedOutputs(kernel) }] as const;
    });
    return new Map(await Promise.all(compiled));
  };
  const [rows, scan, tally, [pick, bear, regrow, report], sorts, parents, generated] = await Promise.all([
    compile(plain('rows'), 'put_values', 'get_values', 'duplicate'),
    compile(plain('scan'), 'add_up', 'spread'),
    compile(withLibrary(readShader('roaming/tally')), 'sum', 'extreme'),
    Promise.all(
      ['pick', 'bear', 'regrow', 'report'].map(async (name) => (await compile(plain(name), 'main')).main),
    ),
    Promise.all(
      viewsIn(plan.populations).map((view) =>
        compile(withLibrary(renderSortMain(plan, view, numerics)), ...SORT_STAGES),
      ),
    ),
    Promise.all(
      plan.populations.map(async (own) =>
        own.roaming?.life?.divides
          ? compile(withLibrary(renderParentSortMain(own, numerics)), ...SORT_STAGES)
          : undefined,
      ),
    ),
    Promise.all([...plan.populations.keys()].map(generatedFor)),
  ]);
  return { rows, scan, tally, pick, bear, regrow, report, sorts, parents, generated };
}
