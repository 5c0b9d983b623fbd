// Forces on the `cpu` backend. Each has a WebAssembly memory and threads of its own.
import { CapacityError } from '../../../base/errors.js';
import { checkHostMemory, threadsFor, type HostShare } from '../../../base/host/host.js';
import { programPath } from '../../../base/package.js';
import { formatBytes } from '../../../base/words.js';
import { Team } from '../../../devices/threads/team.js';
import { assemble } from '../../../devices/wasm/assemble.js';
import { allocate, growTo, LARGEST_MEMORY_BYTES } from '../../../devices/wasm/memory.js';
import type { Walker } from '../../forces/host-engine.js';
import type { Method } from '../../forces/method.js';
import { forceWork, piecesInSpan, type ForceSetup } from './force-work.js';
import { lanesOf } from './vectors.js';
import { renderForceWat } from './wat-forces.js';

/** A piece is long enough to repay handing it out, and short enough that each thread gets several. */
const MOST_IN_PIECE = { moments: 256, walk: 32, transform: 32 };
const PIECES_FOR_A_THREAD = 8;

/** A thread is worth starting for so many pairs of a target and a source. */
const PAIRS_FOR_A_THREAD = 2 ** 18;

/** Beside its store, the host holds the bodies as they came, their keys and their order. */
const HOST_BYTES_PER_STORED = 3;

/** `pairs` is the most that a direct sum could have. */
export async function openCpuWalker(method: Method, share: HostShare, pairs: number): Promise<Walker> {
  const [{ text, constantBytes }, { force, precision, expansion }] = [renderForceWat(method), method];
  const [memory, threads] = [
    allocate(constantBytes, LARGEST_MEMORY_BYTES),
    threadsFor(share, Math.floor(pairs / PAIRS_FOR_A_THREAD)),
  ];
  const setup: ForceSetup = {
    force,
    precision,
    order: expansion.order,
    memory,
    module: await assemble(text),
  };
  const team = await Team.start(forceWork(setup), threads, programPath('force-thread'), setup);
  return {
    start: constantBytes,
    growTo(bytes) {
      if (bytes > LARGEST_MEMORY_BYTES)
        throw new CapacityError(
          `the tree of its force needs ${formatBytes(bytes)} in one piece, and a WebAssembly memory holds ${formatBytes(LARGEST_MEMORY_BYTES)}; several agents can share a host, and each has its own`,
        );
      checkHostMemory(share, HOST_BYTES_PER_STORED * bytes, 'the bodies of its force');
      growTo(memory, bytes);
      return memory.buffer;
    },
    async run(task, { addresses }) {
      const lanes = lanesOf(precision);
      const even =
        task.kind === 'transform'
          ? Infinity
          : lanes * Math.ceil(task.count / lanes / threads / PIECES_FOR_A_THREAD);
      const pieceLength = Math.min(MOST_IN_PIECE[task.kind], even);
      const pieces =
        task.kind === 'transform'
          ? task.count * piecesInSpan(task, pieceLength)
          : Math.ceil(task.count / pieceLength);
      if (pieces > 0) await team.run({ task, addresses, pieceLength }, pieces);
    },
    close: () => team.close(),
  };
}
