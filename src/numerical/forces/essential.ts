// What one agent needs of another's branches: the nodes that any of its targets may meet, and the bodies of the leaves
// that any may open. With those and the top, its walks are those of the whole tree.
import { concatenated } from '../../base/collections.js';
import { NOWHERE } from '../../kernel/kernel.js';
import type { FloatArray } from '../../kernel/precision.js';
import type { Box } from '../roaming/boxes.js';
import { type Cells } from './cells.js';
import type { Built } from './engine.js';
import { WIDEST_ANGLE, type Method } from './method.js';
import type { Top } from './top.js';
import { bodiesAt, joinedBodies, LINK, NODE, type Strictness, type Tree } from './tree.js';

/** Some branches, cut down. Its links count from its own beginning. */
export interface Excerpt extends Tree {
  /** [branch, its first node] for each. */
  readonly heads: Uint32Array;
}

/** These leave room for the rounding of a walk's own test, in f32 too. */
const MARGIN = 1 + 2 ** -12;
const COORDINATE_ROUNDING = 2 ** -21;
const SQUARES = { f32: { least: 1e-36, most: 1e38 }, f64: { least: 1e-306, most: 1e308 } };

type Test = (nodes: FloatArray, node: number) => boolean;

/** Whether a target in one of the boxes might not take a node as one. */
function mayOpen(
  boxes: readonly Box[],
  strictness: Strictness,
  { stride, cushion, seam, ewald, precision, force }: Method,
): Test {
  const [faces, { least, most }] = [Float64Array.from(boxes.flat()), SQUARES[precision]];
  const sizes = Float64Array.from(ewald?.box ?? [], ({ size }) => size);
  const slack =
    COORDINATE_ROUNDING *
    Math.max(0, ...(ewald?.box ?? []).map(({ origin, size }) => Math.abs(origin) + size));
  return (nodes, node) => {
    const at = stride * node;
    const radius = nodes[at + NODE.radius];
    const reach = MARGIN * nodes[at + NODE.reach] * strictness[0];
    const ofPotential = force.readsPotential ? MARGIN * nodes[at + NODE.potentialReach] * strictness[1] : 0;
    const limit = Math.max(reach, ofPotential, (MARGIN * radius * radius) / (WIDEST_ANGLE * WIDEST_ANGLE));
    if (!(limit < most)) return true;
    const mindsSeam = reach * seam > radius * radius;
    for (let box = 0; box < faces.length && limit > 0; box += 6) {
      let square = cushion * cushion;
      for (let axis = 0; axis < 3; axis++) {
        const below = faces[box + 2 * axis] - nodes[at + axis];
        const above = nodes[at + axis] - faces[box + 2 * axis + 1];
        let gap = Math.max(below, above, 0);
        if (sizes.length > 0) {
          const farthest = -Math.min(below, above);
          if (
            mindsSeam &&
            Math.max(gap - sizes[axis] / 2, sizes[axis] / 2 - farthest) < MARGIN * radius + slack
          )
            return true;
          gap = Math.max(0, Math.min(gap, sizes[axis] - farthest) - slack);
        }
        square += gap * gap;
      }
      if (!(square >= limit + least)) return true;
    }
    return false;
  };
}

/** All that is known of the tree on one agent. */
export interface Grown {
  readonly cells: Cells;
  readonly top: Top;
  readonly built: Built;
}

/** Of this agent's branches, which are `own`. */
export function excerptFor(
  boxes: readonly Box[],
  strictness: Strictness,
  own: Tree,
  { cells, top, built }: Grown,
  method: Method,
): Excerpt {
  const [opens, ranks, { stride, Reals }] = [mayOpen(boxes, strictness, method), cells.ownRanks, method];
  const [heads, kept, links, bodies]: number[][] = [[], [], [], []];
  function keep(node: number): void {
    const at = links.length;
    const next = own.links[LINK.width * node + LINK.next];
    const down = own.links[LINK.width * node + LINK.down];
    kept.push(node);
    links.push(NOWHERE, 0, bodies.length, bodies.length);
    if (opens(own.nodes, node)) {
      if (down > 0) links[at + LINK.down] = kept.length;
      else
        for (
          let body = own.links[LINK.width * node + LINK.first];
          body < own.links[LINK.width * node + LINK.end];
          body++
        )
          bodies.push(body);
      for (let child = down; down > 0 && child !== next; child = own.links[LINK.width * child + LINK.next])
        keep(child);
      links[at + LINK.end] = bodies.length;
    }
    if (next !== NOWHERE) links[at + LINK.next] = kept.length;
  }
  for (let node = 0; node < top.nexts.length && boxes.length > 0;) {
    const branch = top.branches[node];
    const isOpen = (branch === NOWHERE || ranks[branch] !== NOWHERE) && opens(top.nodes, node);
    if (isOpen && branch !== NOWHERE) {
      heads.push(branch, kept.length);
      keep(built.roots[ranks[branch]]);
    }
    node = isOpen ? node + 1 : top.nexts[node];
  }
  const nodes = new Reals(stride * kept.length);
  for (let rank = 0; rank < kept.length; rank++)
    for (let field = 0; field < stride; field++)
      nodes[stride * rank + field] = own.nodes[stride * kept[rank] + field];
  return {
    heads: Uint32Array.from(heads),
    nodes,
    links: Uint32Array.from(links),
    bodies: bodiesAt(own.bodies, bodies),
  };
}

/** A backend trusts its links, so those that would lead outside its memory, or in a circle, stop here. */
function checkExcerpt({ heads, nodes, links, bodies }: Excerpt, stride: number): void {
  const count = links.length / LINK.width;
  let isSound = nodes.length === stride * count && heads.every((word, at) => at % 2 === 0 || word < count);
  for (let node = 0, at = 0; node < count; node++, at += LINK.width) {
    const next = links[at + LINK.next];
    const down = links[at + LINK.down];
    isSound &&=
      (next === NOWHERE || (next > node && next < count)) && (down === 0 || (down > node && down < count));
    isSound &&= links[at + LINK.first] <= links[at + LINK.end] && links[at + LINK.end] <= bodies.ids.length;
  }
  if (!isSound) throw new Error('a peer has sent a tree that is malformed');
}

/** What follows this agent's own branches in its memory: the excerpts, and then the top. */
export function graftOf(
  excerpts: readonly Excerpt[],
  { cells, top, built }: Grown,
  { stride, Reals }: Method,
): { tree: Tree; root: number } {
  const links = concatenated(Uint32Array, [
    ...excerpts.map((each) => each.links),
    new Uint32Array(LINK.width * top.nexts.length),
  ]);
  const byBranch = new Uint32Array(LINK.width * cells.owners.length);
  for (let at = 0; at < built.links.length; at++)
    byBranch[LINK.width * cells.ownBranches[Math.floor(at / LINK.width)] + (at % LINK.width)] =
      built.links[at];
  let [root, firstBody, at] = [built.nodeCount, built.bodyCount, 0];
  for (const excerpt of excerpts) {
    checkExcerpt(excerpt, stride);
    const start = at;
    for (; at < start + excerpt.links.length; at += LINK.width) {
      if (links[at + LINK.next] !== NOWHERE) links[at + LINK.next] += root;
      if (links[at + LINK.down] > 0) links[at + LINK.down] += root;
      links[at + LINK.first] += firstBody;
      links[at + LINK.end] += firstBody;
    }
    for (let head = 0; head < excerpt.heads.length; head += 2) {
      const from = start + LINK.width * excerpt.heads[head + 1];
      byBranch.set(links.subarray(from, from + LINK.width), LINK.width * excerpt.heads[head]);
    }
    root += excerpt.links.length / LINK.width;
    firstBody += excerpt.bodies.ids.length;
  }
  for (let node = 0; node < top.nexts.length; node++, at += LINK.width) {
    const branch = top.branches[node];
    if (branch === NOWHERE) links[at + LINK.down] = root + node + 1;
    else
      for (let word = LINK.down; word < LINK.width; word++)
        links[at + word] = byBranch[LINK.width * branch + word];
    links[at + LINK.next] = top.nexts[node] < top.nexts.length ? root + top.nexts[node] : NOWHERE;
  }
  const nodes = concatenated(Reals, [...excerpts.map((each) => each.nodes), top.nodes]);
  return {
    tree: {
      nodes,
      links,
      bodies: joinedBodies(
        Reals,
        excerpts.map(({ bodies }) => bodies),
      ),
    },
    root,
  };
}
