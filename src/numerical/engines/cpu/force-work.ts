// What one thread does with a piece of a force's task.
import type { Work } from '../../../devices/threads/team.js';
import { growTo, instantiate } from '../../../devices/wasm/memory.js';
import type { Precision } from '../../../kernel/precision.js';
import type { Task } from '../../forces/host-engine.js';
import { Method } from '../../forces/method.js';
import { Moments } from '../../forces/moments.js';
import { arraysAt, treeIn, type Addresses } from '../../forces/store.js';
import type { ForceFunction } from './wat-forces.js';

export interface ForceSetup {
  readonly force: Method['force'];
  readonly precision: Precision;
  readonly order: number;
  readonly memory: WebAssembly.Memory;
  readonly module: WebAssembly.Module;
}

/** The items are pieces of the nodes, of the targets, or of each span's waves. */
export interface ForceOrder {
  readonly task: Task;
  readonly addresses: Addresses;
  readonly pieceLength: number;
}

export const piecesInSpan = (
  { firstWave, endWave }: Extract<Task, { kind: 'transform' }>,
  pieceLength: number,
): number => Math.ceil((endWave - firstWave) / pieceLength);

export function forceWork({ force, precision, order, memory, module }: ForceSetup): Work<ForceOrder> {
  const { walk, transform } = instantiate(module, memory) as Record<string, ForceFunction>;
  const moments = new Moments(new Method(force, precision, order));
  return ({ task, addresses, pieceLength }) => {
    const arrays = addresses.slice(0, -1);
    growTo(memory, addresses[arrays.length]);
    const endOf = (item: number): number => Math.min(task.count, (item + 1) * pieceLength);
    if (task.kind === 'walk')
      return (item) => walk(...arrays, item * pieceLength, endOf(item), task.root, task.waveCount);
    if (task.kind === 'transform') {
      const [{ firstWave, endWave }, pieces] = [task, piecesInSpan(task, pieceLength)];
      return (item) => {
        const [span, offset] = [Math.floor(item / pieces), (item % pieces) * pieceLength];
        const first = firstWave + offset;
        transform(
          ...arrays,
          span,
          first,
          Math.min(endWave, first + pieceLength),
          span * (endWave - firstWave) + offset,
        );
      };
    }
    const tree = treeIn(arraysAt(memory.buffer, addresses, precision));
    return (item) => {
      for (let node = item * pieceLength, end = endOf(item); node < end; node++) moments.ofBodies(tree, node);
    };
  };
}
