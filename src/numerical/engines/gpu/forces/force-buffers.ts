// The buffers of one force on a GPU, which grow as they must, and bodies as they lie in them.
import { CapacityError } from '../../../../base/errors.js';
import { checkHostMemory, type HostShare } from '../../../../base/host/host.js';
import { sum } from '../../../../base/sum.js';
import { formatBytes } from '../../../../base/words.js';
import type { Device, DeviceBuffer, DeviceKernel } from '../../../../devices/gpu/device.js';
import { checkBufferSize } from '../../../../devices/gpu/limits.js';
import { realBytesOf, type Precision } from '../../../../kernel/precision.js';
import type { Method } from '../../../forces/method.js';
import { BODY_WIDTH, type Bodies } from '../../../forces/tree.js';
import { grownCapacity } from '../../../roaming/engine.js';
import type { CrowdQueue } from '../crowd-queue.js';
import { QUAD_BYTES, THREADS, WORD_BYTES } from '../view-layout.js';

/** The first three hold loose bodies. */
export const BUFFER_NAMES = [
  'sources',
  'targets',
  'probes',
  'index',
  'counts',
  'nodes',
  'links',
  'bodies',
  'ids',
  'waves',
  'pulls',
] as const;

export type BufferName = (typeof BUFFER_NAMES)[number];

export class ForceBuffers {
  readonly all = {} as Record<BufferName, DeviceBuffer>;

  constructor(
    private readonly gpu: Device,
    private readonly share: HostShare,
    private readonly queue: CrowdQueue,
    private readonly copy: DeviceKernel,
  ) {}

  /** Makes room for so many bytes. If the buffer must grow, only the first `keptBytes` stay, and the rest is zeros. */
  async reserve(name: BufferName, bytes: number, keptBytes = 0): Promise<void> {
    const [{ gpu, queue }, old] = [this, this.all[name] as DeviceBuffer | undefined];
    if (old && old.size >= bytes) return;
    checkBufferSize(gpu, bytes, 'the tree of its force needs a buffer of');
    const size = Math.max(
      bytes,
      Math.min(gpu.maxBufferBytes / 2, QUAD_BYTES * Math.ceil(grownCapacity(bytes + 1) / QUAD_BYTES)),
    );
    const total = sum(Object.values(this.all).map((each) => each.size)) + size;
    if (gpu.isSoftware) checkHostMemory(this.share, total, 'the bodies of its force');
    const grown = await gpu.allocate(size).catch((error: unknown) => {
      throw error instanceof CapacityError
        ? new CapacityError(`the bodies of its force need ${formatBytes(total)}, and ${error.message}`)
        : error;
    });
    this.all[name] = grown;
    if (!old) return;
    const words = keptBytes / WORD_BYTES;
    queue.addOver(words, THREADS, {
      kernel: this.copy,
      buffers: { old_rows: old, rows: grown },
      launch: [words, 0, 0, 1],
    });
    await queue.flush();
    gpu.free(old);
  }

  /** What lies before the offset stays. */
  async write(name: BufferName, offsetBytes: number, data: ArrayBufferView): Promise<void> {
    if (data.byteLength === 0) return;
    await this.reserve(name, offsetBytes + data.byteLength, offsetBytes);
    await this.queue.flush();
    await this.gpu.write(this.all[name], offsetBytes, data as ArrayBufferView<ArrayBuffer>);
  }
}

export const looseWordsOf = (precision: Precision): number =>
  (BODY_WIDTH * realBytesOf(precision)) / WORD_BYTES + 1;

export function loosened({ values, ids }: Bodies, { precision }: Method): Uint32Array {
  const width = looseWordsOf(precision);
  const [from, words] = [
    new Uint32Array(values.buffer, values.byteOffset, values.byteLength / WORD_BYTES),
    new Uint32Array(width * ids.length),
  ];
  for (let body = 0, source = 0, at = 0; body < ids.length; body++) {
    for (let word = 1; word < width; word++) words[at++] = from[source++];
    words[at++] = ids[body];
  }
  return words;
}

export function bodiesIn(words: Uint32Array, { precision, Reals }: Method): Bodies {
  const width = looseWordsOf(precision);
  const [values, ids] = [
    new Reals((BODY_WIDTH * words.length) / width),
    new Uint32Array(words.length / width),
  ];
  const into = new Uint32Array(values.buffer);
  for (let body = 0, target = 0, at = 0; body < ids.length; body++) {
    for (let word = 1; word < width; word++) into[target++] = words[at++];
    ids[body] = words[at++];
  }
  return { values, ids };
}
