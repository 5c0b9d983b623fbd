// The shaders that a GPU runs for one force.
import { readShader } from '../../../../base/package.js';
import type { Device, DeviceKernel } from '../../../../devices/gpu/device.js';
import type { AgentPlan } from '../../../compiler/plan.js';
import type { Method } from '../../../forces/method.js';
import { populationOf, ROLES, type Force, type Role } from '../../../forces/plan.js';
import { numericsOf } from '../batches.js';
import { compileNamed, type Kernels } from '../crowd-kernels.js';
import { ForceShaders } from './force-wgsl.js';

export interface SummerProgram {
  readonly transform?: DeviceKernel;
  readonly walk: DeviceKernel;
  /** Of words, to a larger buffer. */
  readonly copy: DeviceKernel;
}

export interface ForceProgram extends SummerProgram {
  /** Only for a population that roams. */
  readonly collect: Partial<Record<Role, DeviceKernel>>;
  readonly sort: Kernels<'survey' | 'pick' | 'leave' | 'count' | 'list' | 'place'>;
  readonly scan: Kernels<'add_up' | 'spread'>;
  readonly link: Kernels<'count' | 'report' | 'link' | 'roots'>;
  readonly moments: DeviceKernel;
}

const mainOf = async (gpu: Device, wgsl: string): Promise<DeviceKernel> =>
  (await compileNamed(gpu, wgsl, 'main')).main;

const shadersOf = (gpu: Device, method: Method): ForceShaders =>
  new ForceShaders(method, numericsOf(gpu, method.precision));

export async function compileSummer(
  gpu: Device,
  method: Method,
  shaders = shadersOf(gpu, method),
): Promise<SummerProgram> {
  const ofWaves = shaders.transform();
  const [transform, walk, copy] = await Promise.all([
    ofWaves === undefined ? undefined : mainOf(gpu, ofWaves),
    mainOf(gpu, shaders.walk()),
    mainOf(gpu, ['common/f32', 'roaming/regrow'].map(readShader).join('\n')),
  ]);
  return { transform, walk, copy };
}

export async function compileForce(
  gpu: Device,
  plan: AgentPlan,
  force: Force,
  method: Method,
): Promise<ForceProgram> {
  const shaders = shadersOf(gpu, method);
  const collectorOf = async (role: Role): Promise<DeviceKernel | undefined> => {
    const own = plan.populations[populationOf(force, role)];
    return own.roaming && (role === 'sources' || !method.isMutual)
      ? mainOf(gpu, shaders.collect(own, force[role]))
      : undefined;
  };
  const [[sources, targets], sort, scan, link, moments, summer] = await Promise.all([
    Promise.all(ROLES.map(collectorOf)),
    compileNamed(gpu, shaders.sort(), 'survey', 'pick', 'leave', 'count', 'list', 'place'),
    compileNamed(gpu, readShader('roaming/scan'), 'add_up', 'spread'),
    compileNamed(gpu, shaders.link(), 'count', 'report', 'link', 'roots'),
    mainOf(gpu, shaders.moments()),
    compileSummer(gpu, method, shaders),
  ]);
  return { ...summer, collect: { sources, targets }, sort, scan, link, moments };
}
