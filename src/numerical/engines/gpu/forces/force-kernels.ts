// The shaders that a GPU runs for one force.
import { readShader } from '../../../../base/package.js';
import type { Device, DeviceKernel } from '../../../../devices/gpu/device.js';
import type { AgentPlan } from '../../../compiler/plan.js';
import type { Method } from '../../../forces/method.js';
import { populationOf, ROLES, type Force, type Role } from '../../../forces/plan.js';
import { numericsOf } from '../batches.js';
import { compileNamed, type Kernels } from '../crowd-kernels.js';
import { ForceShaders } from './force-wgsl.js';

export interface ForceProgram {
  /** Only for a population that roams. */
  readonly collect: Partial<Record<Role, DeviceKernel>>;
  readonly sort: Kernels<'survey' | 'pick' | 'leave' | 'count' | 'list' | 'place'>;
  readonly scan: Kernels<'add_up' | 'spread'>;
  readonly link: Kernels<'count' | 'report' | 'link' | 'roots'>;
  readonly moments: DeviceKernel;
  readonly transform?: DeviceKernel;
  readonly walk: DeviceKernel;
  /** Of words, to a larger buffer. */
  readonly copy: DeviceKernel;
}

export async function compileForce(
  gpu: Device,
  plan: AgentPlan,
  force: Force,
  method: Method,
): Promise<ForceProgram> {
  const shaders = new ForceShaders(method, numericsOf(gpu, plan.precision));
  const mainOf = async (wgsl: string): Promise<DeviceKernel> => (await compileNamed(gpu, wgsl, 'main')).main;
  const collectorOf = async (role: Role): Promise<DeviceKernel | undefined> => {
    const own = plan.populations[populationOf(force, role)];
    return own.roaming && (role === 'sources' || !method.isMutual)
      ? mainOf(shaders.collect(own, force[role]))
      : undefined;
  };
  const ofWaves = shaders.transform();
  const [[sources, targets], sort, scan, link, moments, transform, walk, copy] = await Promise.all([
    Promise.all(ROLES.map(collectorOf)),
    compileNamed(gpu, shaders.sort(), 'survey', 'pick', 'leave', 'count', 'list', 'place'),
    compileNamed(gpu, readShader('roaming/scan'), 'add_up', 'spread'),
    compileNamed(gpu, shaders.link(), 'count', 'report', 'link', 'roots'),
    mainOf(shaders.moments()),
    ofWaves === undefined ? undefined : mainOf(ofWaves),
    mainOf(shaders.walk()),
    mainOf(['common/f32', 'roaming/regrow'].map(readShader).join('\n')),
  ]);
  return { collect: { sources, targets }, sort, scan, link, moments, transform, walk, copy };
}
