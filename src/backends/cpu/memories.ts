// Lays a partition's blocks out in as many shared WebAssembly memories as they need.
import { KERNEL_NAMES, type AgentPlan } from '../../compiler/plan.js';
import { CapacityError, RunError } from '../../model/errors.js';
import { OPERATORS } from '../../model/operators.js';
import type { BlockRange } from '../blocks.js';
import { realBytesOf } from '../partition.js';
import { outputBytesOf } from './vectors.js';

const PAGE_BYTES = 65536;
/** Half of what a memory can hold, so that every address is a small integer to JavaScript. */
export const LARGEST_MEMORY_BYTES = 2 ** 31 - PAGE_BYTES;

/** Two cache lines: no two threads then write to one. */
export const aligned = (bytes: number): number => Math.ceil(bytes / 128) * 128;

/** Consecutive blocks of one population in one memory. */
export interface Stretch extends BlockRange {
  readonly population: number;
  readonly memory: number;
  readonly address: number;
  readonly blockBytes: number;
}

/** Every memory begins alike: the module's constants, then each thread's given values and outputs. */
export interface Layout {
  readonly memories: readonly WebAssembly.Memory[];
  readonly stretches: readonly Stretch[];
  readonly scratches: readonly { readonly given: number; readonly outputs: number }[];
}

function memoryOf(pages: number): WebAssembly.Memory | undefined {
  try {
    return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
  } catch {
    return undefined;
  }
}

export function allocate(bytes: number): WebAssembly.Memory {
  const memory = memoryOf(Math.max(1, Math.ceil(bytes / PAGE_BYTES)));
  if (memory) return memory;
  if (memoryOf(1)) throw new CapacityError('the host gave no more memory');
  throw new RunError(
    'Node.js could not reserve the 10 GB of addresses that it puts around a WebAssembly memory. ' +
      'Raise "ulimit -v", or set NODE_OPTIONS=--disable-wasm-trap-handler.',
  );
}

export function layOut(
  { precision, givenCount, populations }: AgentPlan,
  ranges: readonly BlockRange[],
  needs: { readonly constantBytes: number; readonly threads: number; readonly memoryBytes: number },
): Layout {
  const givenBytes = aligned(givenCount * realBytesOf(precision));
  const outputCounts = populations.flatMap((each) => KERNEL_NAMES.map((name) => each[name].outputs.length));
  const scratchBytes =
    givenBytes + outputCounts.reduce((a, b) => Math.max(a, b), 0) * outputBytesOf(precision);
  const scratchOf = (thread: number): number => aligned(needs.constantBytes) + thread * scratchBytes;
  const start = scratchOf(needs.threads);

  const sizes = [start];
  const stretches: Stretch[] = [];
  ranges.forEach((range, population) => {
    const blockBytes = Math.max(1, populations[population].columnCount) * outputBytesOf(precision);
    for (let first = range.first; first < range.end;) {
      if (start + blockBytes > needs.memoryBytes)
        throw new CapacityError('one block of replicas exceeds a memory');
      if (sizes[sizes.length - 1] + blockBytes > needs.memoryBytes) sizes.push(start);
      const memory = sizes.length - 1;
      const address = sizes[memory];
      const end = Math.min(range.end, first + Math.floor((needs.memoryBytes - address) / blockBytes));
      stretches.push({ population, first, end, memory, address, blockBytes });
      sizes[memory] += (end - first) * blockBytes;
      first = end;
    }
  });
  return {
    memories: sizes.map(allocate),
    stretches,
    scratches: Array.from({ length: needs.threads }, (_, thread) => ({
      given: scratchOf(thread),
      outputs: scratchOf(thread) + givenBytes,
    })),
  };
}

export const instantiate = (module: WebAssembly.Module, memory: WebAssembly.Memory): WebAssembly.Exports =>
  new WebAssembly.Instance(module, { host: { memory, mod: OPERATORS.mod.evaluate } }).exports;
