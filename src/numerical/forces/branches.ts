// Sorts bodies into their branches on the host, and links the nodes of each. shaders/forces does the same on a GPU.
import { counting } from '../../base/collections.js';
import { NOWHERE } from '../../kernel/kernel.js';
import { CELL, cellOf, KEY_LEVELS, keyOf, type Cells } from './cells.js';
import type { Method } from './method.js';
import { BODY_WIDTH, LINK, MASS, type Bodies } from './tree.js';
import type { Role } from './plan.js';

/** A branch has a bucket for each value of so many of a key's highest bits. */
export const BUCKET_BITS = 9;
export const BUCKET_SHIFT = 3 * KEY_LEVELS - BUCKET_BITS;

/** Up to here, insertion is the fastest sort. */
const SMALL_BUCKET = 32;

/** A row that is no living replica of this agent has no id. A source without mass pulls nothing. */
export const counts = (role: Role, { values, ids }: Bodies, body: number): boolean =>
  ids[body] !== NOWHERE && (role === 'targets' || values[BODY_WIDTH * body + MASS] !== 0);

/** By body. One that has no id is in no branch. */
export interface Places {
  readonly branches: Uint32Array;
  readonly keys: Uint32Array;
}

export function placesOf(bodies: Bodies, cells: Cells, { round }: Method): Places {
  const [branches, keys] = [
    new Uint32Array(bodies.ids.length).fill(NOWHERE),
    new Uint32Array(bodies.ids.length),
  ];
  for (let body = 0; body < keys.length; body++) {
    if (bodies.ids[body] === NOWHERE) continue;
    const cell = cellOf(cells, bodies, body);
    branches[body] = cells.words[CELL.width * cell + CELL.branch];
    keys[body] = keyOf(cells, cell, bodies, body, round);
  }
  return { branches, keys };
}

export interface Sorted {
  /** The body at each place. */
  readonly order: Uint32Array;
  /** By body. */
  readonly keys: Uint32Array;
  /** The first place of each bucket, and then the end of the last. */
  readonly starts: Uint32Array;
}

/** Of the sources, it keeps those of this agent's branches. */
export function sortIntoBuckets(
  role: Role,
  bodies: Bodies,
  { branches, keys }: Places,
  cells: Cells,
): Sorted {
  const { length } = bodies.ids;
  const [ranks, branchCount] =
    role === 'sources'
      ? [cells.ownRanks, cells.ownBranches.length]
      : [counting(0, cells.owners.length), cells.owners.length];
  const buckets = new Int32Array(length).fill(-1);
  for (let body = 0; body < length; body++)
    if (counts(role, bodies, body) && ranks[branches[body]] !== NOWHERE)
      buckets[body] = (ranks[branches[body]] << BUCKET_BITS) + (keys[body] >> BUCKET_SHIFT);
  // Counts go two words ahead, so that placing the bodies turns them into the starts.
  const starts = new Uint32Array((branchCount << BUCKET_BITS) + 2);
  for (let body = 0; body < length; body++) if (buckets[body] >= 0) starts[buckets[body] + 2]++;
  for (let bucket = 2; bucket < starts.length; bucket++) starts[bucket] += starts[bucket - 1];
  const order = new Uint32Array(starts[starts.length - 1]);
  for (let body = 0; body < length; body++) if (buckets[body] >= 0) order[starts[buckets[body] + 1]++] = body;
  return { order, keys, starts: starts.subarray(0, -1) };
}

/** By key and then by id. */
export function sortWithinBuckets({ order, keys, starts }: Sorted, ids: Uint32Array): void {
  const compare = (a: number, b: number): number => keys[a] - keys[b] || ids[a] - ids[b];
  for (let bucket = 0; bucket + 1 < starts.length; bucket++) {
    const first = starts[bucket];
    const end = starts[bucket + 1];
    if (end - first > SMALL_BUCKET) order.subarray(first, end).sort(compare);
    else
      for (let next = first + 1; next < end; next++) {
        const body = order[next];
        let place = next;
        for (; place > first && compare(order[place - 1], body) > 0; place--) order[place] = order[place - 1];
        order[place] = body;
      }
  }
}

/** Gives the links, and each branch's first node. A cell whose bodies all lie in one of its children is no node. */
export function linkBranches(
  { order, keys, starts }: Sorted,
  { leafSize }: Method,
): { links: Uint32Array; roots: Uint32Array } {
  let [links, count] = [new Uint32Array(1024), 0];
  function link(first: number, end: number, branchEnd: number): void {
    const at = LINK.width * count++;
    if (at === links.length) {
      const full = links;
      (links = new Uint32Array(2 * at)).set(full);
    }
    const differing = keys[order[first]] ^ keys[order[end - 1]];
    if (end - first > leafSize && differing > 0) {
      links[at + LINK.down] = count;
      const shift = 3 * Math.floor((31 - Math.clz32(differing)) / 3);
      for (let from = first; from < end;) {
        const digits = keys[order[from]] >> shift;
        let until = from + 1;
        for (let high = end; until < high;) {
          const middle = (until + high) >>> 1;
          if (keys[order[middle]] >> shift === digits) until = middle + 1;
          else high = middle;
        }
        link(from, (from = until), branchEnd);
      }
    }
    links[at + LINK.next] = end === branchEnd ? NOWHERE : count;
    links[at + LINK.first] = first;
    links[at + LINK.end] = end;
  }
  const roots = new Uint32Array(starts.length >> BUCKET_BITS).map((_, branch) => {
    const [first, end, root] = [starts[branch << BUCKET_BITS], starts[(branch + 1) << BUCKET_BITS], count];
    if (first === end) return NOWHERE;
    link(first, end, end);
    return root;
  });
  return { links: links.subarray(0, LINK.width * count), roots };
}
