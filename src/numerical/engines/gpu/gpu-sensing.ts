// Sensing on the `gpu` backend. The state lies in its usual chunks, and each section has buffers for its planes and links.
import { checkHostMemory } from '../../../base/host/host.js';
import { readShader } from '../../../base/package.js';
import { sum } from '../../../base/sum.js';
import type { PhaseTimer } from '../../../base/timing/phases.js';
import type { Device, DeviceBuffer, DeviceKernel, Dispatch } from '../../../devices/gpu/device.js';
import { checkBufferSize } from '../../../devices/gpu/limits.js';
import { LEAST_BUFFER_BYTES, upload } from '../../../devices/gpu/upload.js';
import { FLOAT_ARRAYS, realBytesOf, type FloatArray } from '../../../kernel/precision.js';
import type { AgentPlan } from '../../compiler/plan.js';
import type { ForceEngine, Holders, OpenSummer } from '../../forces/engine.js';
import type { Method } from '../../forces/method.js';
import type { Force } from '../../forces/plan.js';
import { checkSoftwareLoops } from '../../neighbours/backend.js';
import {
  otherSide,
  resultOffsetsOf,
  type Copies,
  type PlaneIndices,
  type SensingEngine,
  type Side,
  type Sweep,
} from '../../neighbours/engine.js';
import { publishedOf } from '../../neighbours/plan.js';
import { frameOf, sectionsOf, slotOf, writeLinks, type Section } from '../../neighbours/sections.js';
import { spansOf, type Span } from '../../neighbours/spans.js';
import { BLOCK_SIZE, replicasIn, sizeOf, slicesOf } from '../blocks.js';
import { stateBytes, type PartitionSetup } from '../engine.js';
import { hostForces } from '../host-forces.js';
import { loadOnDevice, numericsOf, runBatch } from './batches.js';
import { compileCrowdKernels } from './crowd-kernels.js';
import { CrowdQueue } from './crowd-queue.js';
import { GpuCrowds, type Planes } from './gpu-crowds.js';
import { GpuPartition, loadShard, type Shard } from './gpu-engine.js';
import { renderSweep, workgroupsFor } from './sweep-wgsl.js';
import { WORD_BYTES } from './view-layout.js';

/** Some drivers refuse a buffer of just the size that they state as their limit. */
const SPARE_BYTES = 4096;
/** The host sums fewer in less time than a GPU takes to compile. */
const PAIRS_WORTH_COMPILING = 2 ** 29;
const NOTHING = new Float64Array(0);

interface Kernels extends Record<'publish' | 'pack' | 'unpack', DeviceKernel> {
  /** By population. */
  readonly sweeps: ReadonlyMap<number, DeviceKernel>;
}

/** For each section. */
type CopyBuffers = readonly { readonly copies: DeviceBuffer; readonly count: number }[];

async function loadSection(device: Device, plan: AgentPlan, section: Section): Promise<Planes> {
  const [words, values] = [
    new Uint32Array(section.linkWords),
    new FLOAT_ARRAYS[plan.precision](section.linkValues),
  ];
  writeLinks(section, words, values);
  const sideBytes = Math.max(LEAST_BUFFER_BYTES, section.planeLength * realBytesOf(plan.precision));
  return {
    sides: [await device.allocate(sideBytes), await device.allocate(sideBytes)],
    links: await upload(device, words),
    link_values: await upload(device, values),
    frames: plan.populations.map((_, population) => frameOf(plan, section, population)),
  };
}

async function compileKernels(device: Device, { plan, ranges }: PartitionSetup): Promise<Kernels> {
  const copying = (name: string): string =>
    `${readShader(`common/${plan.precision}`)}\n${readShader(`neighbours/${name}`)}`;
  const sweepOf = async (population: number): Promise<[number, DeviceKernel]> => {
    const [kernel] = await device.compile(renderSweep(plan, population, numericsOf(device, plan.precision)), [
      'main',
    ]);
    return [population, kernel];
  };
  const [[publish], [pack, unpack], sweeps] = await Promise.all([
    device.compile(copying('publish'), ['main']),
    device.compile(copying('halo'), ['pack', 'unpack']),
    Promise.all([...ranges.keys()].filter((population) => sizeOf(ranges[population]) > 0).map(sweepOf)),
  ]);
  return { publish, pack, unpack, sweeps: new Map(sweeps) };
}

class GpuSensing extends GpuPartition implements SensingEngine {
  #routes: Record<'pack' | 'unpack', CopyBuffers> = { pack: [], unpack: [] };

  constructor(
    gpu: Device,
    shards: readonly Shard[],
    timer: PhaseTimer,
    private readonly setup: PartitionSetup,
    readonly sections: readonly Section[],
    private readonly buffers: readonly Planes[],
    private readonly kernels: Kernels,
    readonly crowds?: GpuCrowds,
  ) {
    super(gpu, shards, setup.plan.precision, timer);
  }

  private get plan(): AgentPlan {
    return this.setup.plan;
  }

  readonly openSummer: OpenSummer = async (method, pairs) => {
    const { gpu, timer, setup } = this;
    if (pairs < PAIRS_WORTH_COMPILING || !gpu.precisions.includes(method.precision))
      return hostForces('cpu', setup).openSummer(method, pairs);
    return (await import('./forces/gpu-summer.js')).openGpuSummer({ gpu, timer, setup, method });
  };

  async openForce(force: Force, method: Method, holders: Holders): Promise<ForceEngine> {
    const { openGpuForce } = await import('./forces/gpu-force.js');
    return openGpuForce({
      gpu: this.gpu,
      timer: this.timer,
      setup: this.setup,
      crowds: this.crowds,
      force,
      method,
      holders,
    });
  }

  async #run(dispatches: readonly Dispatch[], given: FloatArray, resultCount: number): Promise<FloatArray> {
    // What the roaming replicas have put off may fill the views that these read, or read the planes that they write.
    if (dispatches.length > 0) await this.crowds?.finish();
    return runBatch(this.gpu, this.timer, this.precision, dispatches, given, resultCount);
  }

  async copy(direction: 'publish' | 'withdraw', side: Side): Promise<void> {
    const dispatches = spansOf(this.sections).flatMap((span) => {
      const { section, population } = span;
      const [{ count, columnCount }, window] = [
        this.plan.populations[population],
        this.sections[section].windows[population],
      ];
      return [...this.piecesOf(population, span)].flatMap(([{ state, first }, piece]) =>
        publishedOf(this.plan.populations, population).map((column, rank) => ({
          kernel: this.kernels.publish,
          buffers: { state, planes: this.buffers[section].sides[side] },
          launch: [
            Number(direction === 'withdraw'),
            replicasIn(piece, count),
            columnCount,
            ((piece.first - first) * columnCount + column) * BLOCK_SIZE,
            window.at + rank * window.stride + slotOf(window, piece.first * BLOCK_SIZE, count),
          ],
          workgroups: sizeOf(piece),
        })),
      );
    });
    await this.#run(dispatches, NOTHING, 0);
  }

  async route(outgoing: Copies, incoming: Copies): Promise<void> {
    for (const { copies } of Object.values(this.#routes).flat()) this.gpu.free(copies);
    this.#routes = { pack: [], unpack: [] };
    for (const all of [outgoing, incoming])
      checkBufferSize(this.gpu, sum(all.map(({ byteLength }) => byteLength)), 'its halo takes');
    const uploaded = async (all: Copies): Promise<CopyBuffers> => {
      const buffers = [];
      for (const copies of all)
        buffers.push({ copies: await upload(this.gpu, copies), count: copies.length / 2 });
      return buffers;
    };
    this.#routes = { pack: await uploaded(outgoing), unpack: await uploaded(incoming) };
  }

  #haloDispatches(way: 'pack' | 'unpack', side: Side, givenOffset = 0): Dispatch[] {
    return this.#routes[way].flatMap(({ copies, count }, section) =>
      slicesOf({ first: 0, end: count }, this.gpu.maxWorkgroups * BLOCK_SIZE).map((slice) => ({
        kernel: this.kernels[way],
        buffers: { copies, planes: this.buffers[section].sides[side] },
        launch: [slice.first, slice.end, givenOffset],
        workgroups: Math.ceil(sizeOf(slice) / BLOCK_SIZE),
      })),
    );
  }

  async pack(side: Side, length: number): Promise<FloatArray> {
    return (await this.#run(this.#haloDispatches('pack', side), NOTHING, length)).slice();
  }

  gatherPlanes(side: Side, parts: readonly PlaneIndices[]): Promise<FloatArray> {
    return this.gatherer.gather(
      parts.map(({ section, indices }) => ({ source: this.buffers[section].sides[side], indices })),
    );
  }

  /** `place` is the step, and where its given values and the span's results begin. */
  #stepDispatches(span: Span, side: Side, [step, givenOffset, resultOffset]: readonly number[]): Dispatch[] {
    const { sides, frames, ...links } = this.buffers[span.section];
    const kernel = this.kernels.sweeps.get(span.population);
    if (!kernel) throw new Error('a span has blocks that are not in this partition');
    return Array.from(this.piecesOf(span.population, span), ([{ state, first }, piece]) => ({
      kernel,
      buffers: {
        ...this.crowds?.buffers,
        ...links,
        state,
        before: sides[side],
        before_in_quads: sides[side],
        after: sides[otherSide(side)],
      },
      launch: [
        ...[
          piece.first,
          sizeOf(piece),
          first,
          step,
          givenOffset,
          resultOffset + piece.first - span.first,
          sizeOf(span),
          0,
        ],
        ...frames[span.population],
      ],
      workgroups: workgroupsFor(this.plan.populations[span.population], sizeOf(piece)),
    }));
  }

  sweep({ spans, side: first, firstStep, steps, given, halo = NOTHING }: Sweep): Promise<FloatArray> {
    const [offsets, values] = [
      resultOffsetsOf(this.plan, spans),
      new FLOAT_ARRAYS[this.precision](given.length + halo.length),
    ];
    values.set(given);
    values.set(halo, given.length);
    const dispatches = halo.length > 0 ? this.#haloDispatches('unpack', first, given.length) : [];
    for (let turn = 0, side = first; turn < steps; turn++, side = otherSide(side)) {
      for (const [rank, span] of spans.entries()) {
        const place = [
          firstStep + turn,
          turn * this.plan.givenCount,
          turn * offsets[spans.length] + offsets[rank],
        ];
        dispatches.push(...this.#stepDispatches(span, side, place));
      }
    }
    return this.#run(dispatches, values, steps * offsets[spans.length]);
  }
}

/** The engine takes the device over, and closes it. */
export function openGpuSensing(
  setup: PartitionSetup,
  timer: PhaseTimer,
  opened?: Device,
): Promise<SensingEngine> {
  const [{ plan, ranges }, realBytes] = [setup, realBytesOf(setup.plan.precision)];
  const bytesOf = ({ planeLength, linkWords, linkValues }: Section): number[] => [
    planeLength * realBytes,
    linkWords * WORD_BYTES,
    linkValues * realBytes,
  ];
  return loadOnDevice(setup, stateBytes(setup), opened, async (device) => {
    if (device.isSoftware) checkSoftwareLoops(plan);
    const shards: Shard[] = [];
    for (const index of ranges.keys()) shards.push(await loadShard(device, setup, index));
    const sections = sectionsOf(setup, {
      bytesOf: (section) => Math.max(...bytesOf(section)),
      mostBytes: device.maxBufferBytes - SPARE_BYTES,
      holder: 'a buffer of the GPU',
    });
    if (device.isSoftware) checkHostMemory(setup, 2 * sum(sections.flatMap(bytesOf)));
    const buffers: Planes[] = [];
    for (const section of sections) buffers.push(await loadSection(device, plan, section));
    const crowds =
      setup.bands &&
      new GpuCrowds(
        buffers[0],
        device,
        setup,
        new CrowdQueue(device, timer),
        await compileCrowdKernels(device, plan),
      );
    return new GpuSensing(
      device,
      shards,
      timer,
      setup,
      sections,
      buffers,
      await compileKernels(device, setup),
      crowds,
    );
  });
}
