// A force on the host, as the `reference` and `cpu` backends sum it. They differ only in their `Walker`.
import { concatenated, counting } from '../../base/collections.js';
import { Breather } from '../../base/timing/clock.js';
import { NOWHERE } from '../../kernel/kernel.js';
import type { FloatArray } from '../../kernel/precision.js';
import { mix } from '../../math/mix.js';
import { slicesOf } from '../engines/blocks.js';
import type { Moment } from '../roaming/engine.js';
import {
  counts,
  linkBranches,
  placesOf,
  sortIntoBuckets,
  sortWithinBuckets,
  type Places,
} from './branches.js';
import { type Cells } from './cells.js';
import type { Built, Census, ForceEngine, Holders, Summer } from './engine.js';
import { WAVE } from './ewald.js';
import { noBodies } from './exchange.js';
import type { Method } from './method.js';
import type { Role } from './plan.js';
import { Store, type Memory } from './store.js';
import {
  bodiesAt,
  bodiesBetween,
  BODY_WIDTH,
  copyBodies,
  joinedBodies,
  LINK,
  type Bodies,
  type Strictness,
  type Tree,
} from './tree.js';

/** A task for each of `count` nodes, targets or spans. It reads and writes the store. */
export type Task = { readonly count: number } & (
  | { readonly kind: 'moments' }
  | { readonly kind: 'walk'; readonly root: number; readonly waveCount: number }
  | { readonly kind: 'transform'; readonly firstWave: number; readonly endWave: number }
);

export interface Walker extends Memory {
  run(task: Task, store: Store): Promise<void>;
  close(): void;
}

/** So many targets are in the store at a time. */
const PIECE_TARGETS = 2 ** 17;

export class HostSummer implements Summer {
  protected readonly store: Store;
  /** Of this agent's own branches. */
  protected own = { nodeCount: 0, bodyCount: 0 };
  #root = 0;
  #waveCount = 0;

  constructor(
    protected readonly method: Method,
    protected readonly walker: Walker,
  ) {
    this.store = new Store(walker, method);
  }

  /** The store's tree, with room for so many. */
  protected treeFor(nodeCount: number, bodyCount: number): Tree {
    this.store.reserve({
      nodes: this.method.stride * nodeCount,
      links: LINK.width * nodeCount,
      bodies: BODY_WIDTH * bodyCount,
      ids: bodyCount,
    });
    return this.store.tree;
  }

  graft({ nodes, links, bodies }: Tree, root: number): Promise<void> {
    const { nodeCount, bodyCount } = this.own;
    const all = this.treeFor(nodeCount + links.length / LINK.width, bodyCount + bodies.ids.length);
    all.nodes.set(nodes, this.method.stride * nodeCount);
    all.links.set(links, LINK.width * nodeCount);
    all.bodies.values.set(bodies.values, BODY_WIDTH * bodyCount);
    all.bodies.ids.set(bodies.ids, bodyCount);
    this.#root = root;
    return Promise.resolve();
  }

  setWaves(waves: Float64Array): Promise<void> {
    this.store.reserve({ waves: waves.length });
    this.store.arrays.waves.set(waves);
    this.#waveCount = waves.length / WAVE.width;
    return Promise.resolve();
  }

  async transform(spans: Uint32Array, firstWave: number, endWave: number): Promise<FloatArray> {
    const [{ store }, length] = [this, spans.length * (endWave - firstWave)];
    store.reserve({ spans: spans.length, results: length });
    store.arrays.spans.set(spans);
    await this.walker.run({ kind: 'transform', count: spans.length / 2, firstWave, endWave }, store);
    return store.arrays.results.subarray(0, length);
  }

  /** Of the targets of these ranks. They take the levels of the strictness in turn. */
  protected async walk(all: Bodies, ranks: Uint32Array, levels: readonly Strictness[]): Promise<FloatArray> {
    const [{ store }, { length: count }] = [this, ranks];
    store.reserve({
      targets: BODY_WIDTH * count,
      targetIds: count,
      strictness: 2 * count,
      results: BODY_WIDTH * count,
    });
    const { targets, targetIds, strictness, results } = store.arrays;
    copyBodies(all, ranks, { values: targets, ids: targetIds });
    if (!this.method.isMutual) targetIds.fill(NOWHERE, 0, count);
    for (let target = 0; target < count; target++)
      for (let part = 0; part < 2; part++)
        strictness[2 * target + part] = levels[target % levels.length][part];
    await this.walker.run({ kind: 'walk', count, root: this.#root, waveCount: this.#waveCount }, store);
    return results.subarray(0, BODY_WIDTH * count);
  }

  async probe(targets: Bodies, strictness: readonly Strictness[]): Promise<FloatArray> {
    const ranks = counting(0, targets.ids.length * strictness.length).map((rank) => rank / strictness.length);
    return (await this.walk(targets, ranks, strictness)).slice();
  }

  close(): void {
    this.walker.close();
  }
}

function censusOf(role: Role, bodies: Bodies): Census {
  const [{ values, ids }, bounds] = [
    bodies,
    Float64Array.of(Infinity, -Infinity, Infinity, -Infinity, Infinity, -Infinity),
  ];
  let count = 0;
  for (let body = 0; body < ids.length; body++) {
    if (!counts(role, bodies, body)) continue;
    count++;
    for (let axis = 0; axis < 3; axis++) {
      const coordinate = values[BODY_WIDTH * body + axis];
      if (coordinate < bounds[2 * axis]) bounds[2 * axis] = coordinate;
      if (coordinate > bounds[2 * axis + 1]) bounds[2 * axis + 1] = coordinate;
    }
  }
  return { count, bounds: [...bounds] };
}

export class HostEngine extends HostSummer implements ForceEngine {
  #bodies: Record<Role, Bodies>;
  readonly #places = new WeakMap<Bodies, Places>();
  readonly #breather = new Breather();

  constructor(
    method: Method,
    walker: Walker,
    private readonly holders: Holders,
    private readonly firstColumn: number,
  ) {
    super(method, walker);
    this.#bodies = { sources: noBodies(method.Reals), targets: noBodies(method.Reals) };
  }

  async collect(moment: Moment): Promise<Record<Role, Census>> {
    const sources = await this.holders.sources.bodies(moment);
    const targets = this.method.isMutual ? sources : await this.holders.targets.bodies(moment);
    [this.#bodies, this.own] = [
      { sources, targets },
      { nodeCount: 0, bodyCount: 0 },
    ];
    return { sources: censusOf('sources', sources), targets: censusOf('targets', targets) };
  }

  #ranksWhere(role: Role, passes: (body: number) => boolean): Uint32Array {
    const bodies = this.#bodies[role];
    const ranks = new Uint32Array(bodies.ids.length);
    let count = 0;
    for (let body = 0; body < ranks.length; body++)
      if (counts(role, bodies, body) && passes(body)) ranks[count++] = body;
    return ranks.subarray(0, count);
  }

  pick(role: Role, mostHash: number): Promise<Bodies> {
    const bodies = this.#bodies[role];
    return Promise.resolve(
      bodiesAt(
        bodies,
        this.#ranksWhere(role, (body) => mix(bodies.ids[body]) <= mostHash),
      ),
    );
  }

  #placesOf(role: Role, cells: Cells): Places {
    const bodies = this.#bodies[role];
    const places = this.#places.get(bodies) ?? placesOf(bodies, cells, this.method);
    this.#places.set(bodies, places);
    return places;
  }

  leavers(cells: Cells): Promise<Bodies> {
    const [{ sources }, { branches }] = [this.#bodies, this.#placesOf('sources', cells)];
    const leaves = (body: number): boolean => cells.ownRanks[branches[body]] === NOWHERE;
    return Promise.resolve(bodiesAt(sources, this.#ranksWhere('sources', leaves)));
  }

  async #breathe(): Promise<void> {
    if (this.#breather.isDue) await this.#breather.breathe();
  }

  async build(cells: Cells, arrivals: Bodies): Promise<Built> {
    const [{ method }, { sources }] = [this, this.#bodies];
    const { Reals, stride } = method;
    const all = arrivals.ids.length > 0 ? joinedBodies(Reals, [sources, arrivals]) : sources;
    const parts = [this.#placesOf('sources', cells), placesOf(arrivals, cells, method)];
    const [branches, keys] = (['branches', 'keys'] as const).map((list) =>
      concatenated(
        Uint32Array,
        parts.map((part) => part[list]),
      ),
    );
    await this.#breathe();
    const sorted = sortIntoBuckets('sources', all, { branches, keys }, cells);
    await this.#breathe();
    sortWithinBuckets(sorted, all.ids);
    await this.#breathe();
    const { links, roots } = linkBranches(sorted, method);
    this.own = { nodeCount: links.length / LINK.width, bodyCount: sorted.order.length };
    const tree = this.treeFor(this.own.nodeCount, this.own.bodyCount);
    tree.links.set(links);
    copyBodies(all, sorted.order, tree.bodies);
    await this.walker.run({ kind: 'moments', count: this.own.nodeCount }, this.store);

    const built = {
      ...this.own,
      roots,
      nodes: new Reals(stride * roots.length),
      links: new Uint32Array(LINK.width * roots.length),
    };
    roots.forEach((root, rank) => {
      if (root === NOWHERE) return;
      built.nodes.set(tree.nodes.subarray(stride * root, stride * (root + 1)), stride * rank);
      built.links.set(links.subarray(LINK.width * root, LINK.width * (root + 1)), LINK.width * rank);
    });
    return built;
  }

  branches(): Promise<Tree> {
    const { tree } = this.store;
    return Promise.resolve({ ...tree, bodies: bodiesBetween(tree.bodies, 0, this.own.bodyCount) });
  }

  async sum(strictness: Strictness, cells?: Cells): Promise<void> {
    const { targets } = this.#bodies;
    const order = cells
      ? sortIntoBuckets('targets', targets, this.#placesOf('targets', cells), cells).order
      : this.#ranksWhere('targets', () => true);
    const pulls = new this.method.Reals(targets.values.length);
    for (const { first, end } of slicesOf({ first: 0, end: order.length }, PIECE_TARGETS)) {
      const walked = await this.walk(targets, order.subarray(first, end), [strictness]);
      for (let place = first, at = 0; place < end; place++)
        for (let field = 0; field < BODY_WIDTH; field++)
          pulls[BODY_WIDTH * order[place] + field] = walked[at++];
    }
    await this.holders.targets.write(this.firstColumn, pulls);
  }
}
