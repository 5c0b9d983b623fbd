// What one agent needs of another's branches: the nodes that any of its targets may meet, and the bodies of the leaves
// that any may open. With those and the top, its walks are those of the whole tree.
import { concatenated } from '../../base/collections.js';
import { NOWHERE } from '../../kernel/kernel.js';
import type { Box } from '../roaming/boxes.js';
import { type Cells } from './cells.js';
import type { Built } from './engine.js';
import { type Method } from './method.js';
import { Openers } from './openers.js';
import type { Top } from './top.js';
import { bodiesAt, joinedBodies, LINK, type Strictness, type Tree } from './tree.js';

/** Some branches, cut down. Its links count from its own beginning. */
export interface Excerpt extends Tree {
  /** [branch, its first node] for each. */
  readonly heads: Uint32Array;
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
  const [openers, { stride, Reals }] = [new Openers(boxes, strictness, method), method];
  const [heads, kept, links, bodies]: number[][] = [[], [], [], []];
  /** So many boxes have opened the node's parent. */
  function keep(node: number, boxCount: number): void {
    const at = links.length;
    const next = own.links[LINK.width * node + LINK.next];
    const down = own.links[LINK.width * node + LINK.down];
    const count = openers.among(boxCount, own.nodes, node);
    kept.push(node);
    links.push(NOWHERE, 0, bodies.length, bodies.length);
    if (count > 0 && down > 0) {
      links[at + LINK.down] = kept.length;
      for (let child = down; child !== next; child = own.links[LINK.width * child + LINK.next])
        keep(child, count);
    } else if (count > 0) {
      const end = own.links[LINK.width * node + LINK.end];
      for (let body = own.links[LINK.width * node + LINK.first]; body < end; body++) bodies.push(body);
      links[at + LINK.end] = bodies.length;
    }
    if (next !== NOWHERE) links[at + LINK.next] = kept.length;
  }
  function descend(node: number, boxCount: number): void {
    const branch = top.branches[node];
    const count =
      branch === NOWHERE || cells.ownRanks[branch] !== NOWHERE ? openers.among(boxCount, top.nodes, node) : 0;
    if (count === 0) return;
    if (branch === NOWHERE)
      for (let child = node + 1; child < top.nexts[node]; child = top.nexts[child]) descend(child, count);
    else {
      heads.push(branch, kept.length);
      keep(built.roots[cells.ownRanks[branch]], count);
    }
  }
  descend(0, boxes.length);
  const nodes = new Reals(stride * kept.length);
  for (let rank = 0; rank < kept.length; rank++)
    for (let field = 0; field < stride; field++)
      nodes[stride * rank + field] = own.nodes[stride * kept[rank] + field];
  return {
    heads: new Uint32Array(heads),
    nodes,
    links: new Uint32Array(links),
    bodies: bodiesAt(own.bodies, new Uint32Array(bodies)),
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
