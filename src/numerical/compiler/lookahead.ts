// Whether the skin can run ahead of the replicas.
import { instructionsOf, storesOf, type Kernel } from '../../kernel/kernel.js';

/**
 * True when neither what goes down nor `stop` depends on what comes up, however many steps later.
 * The kernels are those of one skin step; all that they are given comes up, and all that they output matters.
 */
export function hasLookahead(kernels: readonly Kernel[]): boolean {
  const unpacked = kernels.map(
    (kernel) => [instructionsOf(kernel), storesOf(kernel), kernel.outputs] as const,
  );
  // The columns that depend on the replicas when a step begins. The set only grows, so this ends.
  const dependent = new Set<number>();
  for (let size = -1; size < dependent.size;) {
    size = dependent.size;
    const columns = new Set(dependent);
    for (const [instructions, stores, outputs] of unpacked) {
      const depends: boolean[] = [];
      for (const { op, operands, slot } of instructions) {
        depends.push(
          op === 'given' ||
            (op === 'column' && columns.has(slot)) ||
            operands.some((value) => depends[value]),
        );
      }
      if (outputs.some(({ value }) => depends[value])) return false;
      for (const { column, value } of stores) {
        if (depends[value]) columns.add(column);
        else columns.delete(column);
      }
    }
    for (const column of columns) dependent.add(column);
  }
  return true;
}
