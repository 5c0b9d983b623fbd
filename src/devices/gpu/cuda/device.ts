// A GPU that is driven through CUDA.
import type { PhaseTimer } from '../../../base/timing/phases.js';
import { TIMEOUTS } from '../../../base/timing/timeouts.js';
import type { Device, DeviceOptions } from '../device.js';
import { infoOfCard } from './cards.js';
import { Context, STREAM } from './context.js';
import { given } from './driver.js';
import { parseShader } from './ptx/syntax.js';
import { KERNEL_NAME, translate } from './ptx/translate.js';
import type { Card } from './slow-calls.js';
import { Stream, type CudaBuffer, type CudaKernel } from './stream.js';

/** Shaders index a buffer's words with 32 bits. */
const MOST_BUFFER_BYTES = 2 ** 34;
/** The limit of a launch's second dimension. */
const MOST_WORKGROUPS = 65_535;
/** Shaders number their threads with 32 bits. */
const MOST_WORKGROUPS_IN_ROW = 2 ** 22;

export async function openCuda(
  card: Card,
  { hangMs = TIMEOUTS.hangMs, timesKernels = false }: DeviceOptions,
): Promise<Device> {
  const context = await Context.open(card, hangMs);
  const stream = new Stream(context, timesKernels);
  const [buffers, modules] = [new Set<CudaBuffer>(), new Array<bigint>()];

  function allocate(size: number): CudaBuffer {
    const buffer = { size, address: context.use((each) => given(each.cuMemAlloc_v2, Math.max(1, size))) };
    buffers.add(buffer);
    context.use((each) => each.cuMemsetD8Async(buffer.address, 0, size, STREAM));
    return buffer;
  }

  /** A copy blocks until all earlier work is done, so that is awaited first. */
  async function read(
    source: CudaBuffer | 'results',
    offsetBytes: number,
    bytes: number,
    timer: PhaseTimer,
  ): Promise<ArrayBuffer> {
    timer.enter('transfer');
    await context.idle();
    const [{ address = 0n } = {}, into] = [
      source === 'results' ? stream.results : source,
      new Uint8Array(bytes),
    ];
    context.use((each) => each.cuMemcpyDtoH_v2(into, address + BigInt(offsetBytes), bytes));
    return into.buffer;
  }

  async function compile(wgsl: string, entryPoints: readonly string[]): Promise<CudaKernel[]> {
    const shader = parseShader(wgsl);
    return Promise.all(
      entryPoints.map(async (entryPoint) => {
        const { ptx, ...layout } = translate(shader, entryPoint);
        const { module, kernel } = await context.compile(ptx, KERNEL_NAME);
        modules.push(module);
        return { ...layout, entryPoint, handle: kernel };
      }),
    );
  }

  function close(): void {
    context.close((each) => {
      stream.close(each);
      for (const { address } of buffers) each.cuMemFree_v2(address);
      for (const module of modules) each.cuModuleUnload(module);
    });
  }

  return {
    ...infoOfCard(card),
    hasSubgroups: true,
    maxBufferBytes: MOST_BUFFER_BYTES,
    maxWorkgroups: MOST_WORKGROUPS,
    maxWorkgroupsInRow: MOST_WORKGROUPS_IN_ROW,
    allocate: (size) => Promise.resolve(size).then(allocate),
    free(buffer: CudaBuffer) {
      if (buffers.delete(buffer) && context.isUsable)
        context.use((each) => each.cuMemFree_v2(buffer.address));
    },
    async write({ address }: CudaBuffer, offsetBytes, data) {
      await context.idle();
      context.use((each) => each.cuMemcpyHtoD_v2(address + BigInt(offsetBytes), data, data.byteLength));
    },
    read,
    compile,
    run: (batch, timer) => stream.run(batch, timer),
    idle: () => context.idle(),
    close,
  };
}
