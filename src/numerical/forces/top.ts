// The nodes above the branches. Every agent works them out alike, from the roots of all branches.
import { NOWHERE } from '../../kernel/kernel.js';
import type { FloatArray } from '../../kernel/precision.js';
import { CELL, type Cells } from './cells.js';
import type { Method } from './method.js';
import { Moments } from './moments.js';
import { NODE } from './tree.js';

/** In the order of a walk. A node that is no branch has its first child next to it. */
export interface Top {
  readonly nodes: FloatArray;
  /** For each, the node after all that lie below it. */
  readonly nexts: Uint32Array;
  /** For each, its branch or `NOWHERE`. */
  readonly branches: Uint32Array;
}

/** `roots` are by branch. One without bodies has no weight. */
export function topOf({ words }: Cells, roots: FloatArray, method: Method): Top {
  const [{ stride, Reals }, moments, cellCount] = [method, new Moments(method), words.length / CELL.width];
  // Children come after their parents, so one pass from the end finds the cells that have bodies.
  const filled = new Uint8Array(cellCount);
  for (let cell = cellCount - 1; cell >= 0; cell--) {
    const children = words[CELL.width * cell + CELL.children];
    if (children === 0)
      filled[cell] = Number(roots[stride * words[CELL.width * cell + CELL.branch] + NODE.weight] !== 0);
    else for (let child = children; child < children + 8; child++) filled[cell] += Math.sign(filled[child]);
  }

  const [nodes, nexts, branches] = [
    new Reals(stride * cellCount),
    new Uint32Array(cellCount),
    new Uint32Array(cellCount),
  ];
  const isBranch = (node: number): boolean => branches[node] !== NOWHERE;
  let count = 0;
  function add(cell: number): number {
    const first = words[CELL.width * cell + CELL.children];
    const node = count;
    if (first === 0) {
      const branch = (branches[count++] = words[CELL.width * cell + CELL.branch]);
      for (let field = 0; field < stride; field++)
        nodes[stride * node + field] = roots[stride * branch + field];
    } else {
      const children: number[] = [];
      if (filled[cell] > 1) branches[count++] = NOWHERE;
      for (let child = first; child < first + 8; child++) if (filled[child] > 0) children.push(add(child));
      if (filled[cell] > 1) moments.ofChildren(nodes, node, children, count, isBranch);
    }
    nexts[node] = count;
    return node;
  }
  add(0);
  return {
    nodes: nodes.subarray(0, stride * count),
    nexts: nexts.subarray(0, count),
    branches: branches.subarray(0, count),
  };
}
