// What a backend does for one force. field.ts calls these in turn, and does all that involves other agents.
import type { FloatArray } from '../../kernel/precision.js';
import type { Box } from '../roaming/boxes.js';
import type { Moment } from '../roaming/engine.js';
import type { Cells } from './cells.js';
import type { Method } from './method.js';
import type { Role } from './plan.js';
import type { Bodies, Strictness, Tree } from './tree.js';

/** Of this agent's living replicas. Sources without mass do not count. */
export interface Census {
  readonly count: number;
  /** It includes its upper faces too. */
  readonly bounds: Box;
}

/** This agent's branches. */
export interface Built {
  readonly nodeCount: number;
  readonly bodyCount: number;
  /** For each, its first node, or `NOWHERE` if it has no bodies. */
  readonly roots: Uint32Array;
  /** Copies of those nodes, or zeros. */
  readonly nodes: FloatArray;
  readonly links: Uint32Array;
}

/** A probe is walked with up to so many values of the strictness at once. */
export const MOST_LEVELS = 4;

/** What takes a tree that it is given, and needs no replicas. */
export interface Summer {
  /** Puts a tree after this agent's own branches, in the place of the last. Walks begin at `root`. */
  graft(tree: Tree, root: number): Promise<void>;
  /** Every walk ends with these. */
  setWaves(waves: Float64Array): Promise<void>;
  /** For each span of bodies, as [first, end], and each of some waves: the sums of mass times its cosine and its sine. They last until the next call. */
  transform(spans: Uint32Array, firstWave: number, endWave: number): Promise<FloatArray>;
  /** Gives [target][level][pull]. */
  probe(targets: Bodies, strictness: readonly Strictness[]): Promise<FloatArray>;
  close(): void;
}

export interface ForceEngine extends Summer {
  /** Makes bodies of the replicas, and drops the branches of the last step. */
  collect(moment: Moment): Promise<Record<Role, Census>>;
  /** Those of whose ids `mix` makes no more than this, in no order. */
  pick(role: Role, mostHash: number): Promise<Bodies>;
  /** The sources that lie in the branches of other agents, in no order. */
  leavers(cells: Cells): Promise<Bodies>;
  build(cells: Cells, arrivals: Bodies): Promise<Built>;
  /** What was built. It lasts until the next graft. */
  branches(): Promise<Tree>;
  /** Gives every target its pull. With cells, those that are near each other are walked together. */
  sum(strictness: Strictness, cells?: Cells): Promise<void>;
}

/** A population's replicas, as the host reads and writes them. */
export interface Holder {
  /** A body for each row. Only one that lives here, at a finite place, has its id. */
  bodies(moment: Moment): Promise<Bodies>;
  /** `pulls` are [row][pull]. */
  write(firstColumn: number, pulls: FloatArray): Promise<void>;
}

export type Holders = Readonly<Record<Role, Holder>>;

/** `pairs` is the most that a direct sum could have. */
export type OpenSummer = (method: Method, pairs: number) => Promise<Summer>;
