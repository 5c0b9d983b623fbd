// Compiles a shader, with the bindings that it declares.
import type { DeviceKernel } from '../device.js';

export interface Pipeline extends DeviceKernel {
  readonly compiled: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
  readonly bindings: readonly { readonly binding: number; readonly name: string }[];
  readonly hasLaunch: boolean;
}

const DECLARATION = /^@group\(0\) @binding\((\d+)\) var<([\w, ]+)> (\w+)/gm;

const typeOf = (space: string): GPUBufferBindingType =>
  space === 'uniform' ? 'uniform' : space.endsWith('read_write') ? 'storage' : 'read-only-storage';

export function compile(gpu: GPUDevice, code: string, entryPoints: readonly string[]): Promise<Pipeline[]> {
  const bindings = [...code.matchAll(DECLARATION)].map(([, binding, space, name]) => ({
    name,
    binding: Number(binding),
    visibility: GPUShaderStage.COMPUTE,
    // An automatic layout has no dynamic offsets, and would need a bind group for each launch.
    buffer: { type: typeOf(space), hasDynamicOffset: name === 'launch' },
  }));
  const hasLaunch = bindings.some(({ name }) => name === 'launch');
  const layout = gpu.createBindGroupLayout({ entries: bindings });
  const pipelineLayout = gpu.createPipelineLayout({ bindGroupLayouts: [layout] });
  const module = gpu.createShaderModule({ code });
  return Promise.all(
    entryPoints.map(async (entryPoint) => {
      const descriptor = { layout: pipelineLayout, compute: { module, entryPoint } };
      return {
        entryPoint,
        layout,
        bindings,
        hasLaunch,
        compiled: await gpu.createComputePipelineAsync(descriptor),
      };
    }),
  );
}
