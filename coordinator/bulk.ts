// Moves replicas' values to and from their agents, in bounded pieces.
import { setImmediate } from 'node:timers/promises';
import {
  BLOCK_SIZE,
  firstColumns,
  overlap,
  piecesOf,
  replicasIn,
  sizeOf,
  type BlockRange,
} from '../src/backends/blocks.js';
import type { FloatArray } from '../src/backends/partition.js';
import type { AgentPlan } from '../src/compiler/plan.js';
import type { StatePiece } from '../src/model/result.js';
import { allDone, type Communicator } from '../src/wire/communicator.js';
import { movesBetween, type Split } from './split.js';

/** So many agents move a piece at once, which bounds the coordinator's memory. */
const MOST_AT_ONCE = 8;

export interface Blocks extends BlockRange {
  /** Gives [column][replica]. */
  readonly load: () => FloatArray;
}

/** `work` yields after each piece, and so hears of another's failure. */
async function forEachAgent(
  ranges: readonly BlockRange[],
  work: (agent: number, own: BlockRange) => AsyncIterator<void>,
): Promise<void> {
  const waiting = ranges.entries();
  let hasFailed = false;
  const serve = async (): Promise<void> => {
    for (const [agent, own] of waiting) {
      const pieces = work(agent, own);
      while (!hasFailed && !(await pieces.next()).done);
    }
  };
  const fail = (error: unknown): never => {
    hasFailed = true;
    throw error;
  };
  await allDone(Array.from({ length: MOST_AT_ONCE }, () => serve().catch(fail)));
}

export class Bulk {
  constructor(
    private readonly communicator: Communicator,
    private readonly plan: AgentPlan,
    private readonly split: Split,
  ) {}

  async #read(
    agent: number,
    population: number,
    range: BlockRange,
    columnCount: number,
  ): Promise<FloatArray> {
    const { values } = await this.communicator.ask(agent, { kind: 'read', population, range, columnCount });
    const replicas = replicasIn(range, this.plan.populations[population].count);
    this.communicator.expectLength(agent, values, columnCount * replicas);
    return values;
  }

  /** The variables of the replicas from this one on, which is the first of its block. */
  async pieceFrom(population: number, firstId: number): Promise<StatePiece> {
    const { count, variableCount } = this.plan.populations[population];
    const first = firstId / BLOCK_SIZE;
    const agent = this.split[population].findIndex(({ end }) => first < end);
    const [range] = piecesOf({ first, end: this.split[population][agent].end }, variableCount);
    const values = await this.#read(agent, population, range, variableCount);
    return { firstId, count: replicasIn(range, count), values };
  }

  /** Every replica's variables, in no order. */
  gather(population: number, take: (range: BlockRange, values: FloatArray) => void): Promise<void> {
    const { variableCount } = this.plan.populations[population];
    const read = (agent: number, range: BlockRange): Promise<FloatArray> =>
      this.#read(agent, population, range, variableCount);
    return forEachAgent(this.split[population], async function* (agent, own) {
      let takeLast = (): void => undefined;
      for (const range of piecesOf(own, variableCount)) {
        // The last piece is taken once the request for this one is out, so that both sides are at work.
        const reading = read(agent, range);
        yield void (await allDone<unknown>([reading, setImmediate().then(takeLast)]));
        const values = await reading;
        takeLast = () => take(range, values);
      }
      takeLast();
    });
  }

  /** The sources may be cut in any way. */
  scatter(population: number, columns: Uint32Array, sources: readonly Blocks[]): Promise<void> {
    const { communicator } = this;
    const { count } = this.plan.populations[population];
    return forEachAgent(this.split[population], async function* (agent, own) {
      for (const source of sources.filter((each) => sizeOf(overlap(each, own)) > 0)) {
        const all = source.load();
        for (const range of piecesOf(overlap(source, own), columns.length)) {
          const values = sliceOf(all, columns.length, source, range, count);
          yield void (await communicator.ask(agent, { kind: 'write', population, range, columns, values }));
        }
      }
    });
  }

  /** Takes the blocks that change hands to the agents that have staged them. */
  async relay(to: Split): Promise<void> {
    for (const { population, range: moved, giver, taker } of movesBetween(this.split, to)) {
      const { columnCount } = this.plan.populations[population];
      const columns = firstColumns(columnCount);
      for (const range of piecesOf(moved, columnCount)) {
        const values = await this.#read(giver, population, range, columnCount);
        await this.communicator.ask(taker, { kind: 'write', population, range, columns, values });
      }
    }
  }
}

function sliceOf(
  all: FloatArray,
  columnCount: number,
  whole: BlockRange,
  part: BlockRange,
  count: number,
): FloatArray {
  if (sizeOf(part) === sizeOf(whole)) return all;
  const [stride, replicas] = [replicasIn(whole, count), replicasIn(part, count)];
  const values = new (all instanceof Float32Array ? Float32Array : Float64Array)(columnCount * replicas);
  for (let column = 0; column < columnCount; column++) {
    const from = column * stride + (part.first - whole.first) * BLOCK_SIZE;
    values.set(all.subarray(from, from + replicas), column * replicas);
  }
  return values;
}
