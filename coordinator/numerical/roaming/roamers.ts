// The roaming populations of all agents, seen by id: no caller needs to know which agent has a replica.
import { ascendingOrder, countBelow } from '../../../src/base/ascending.js';
import { concatenated, counting, takenFrom } from '../../../src/base/collections.js';
import { sum } from '../../../src/base/sum.js';
import { FLOAT_ARRAYS, type FloatArray } from '../../../src/kernel/precision.js';
import type { AgentPlan } from '../../../src/numerical/compiler/plan.js';
import { BLOCK_SIZE, slicesOf } from '../../../src/numerical/engines/blocks.js';
import type { Summarized } from '../../../src/numerical/engines/engine.js';
import type { Summary } from '../../../src/numerical/engines/summary.js';
import { STAGES } from '../../../src/numerical/forces/stages.js';
import type { ROUND } from '../../../src/numerical/messages.js';
import {
  ADD_ROWS,
  END_OF_ROWS,
  POPULATE,
  READ_ROWS,
  SAMPLE,
  SURVEY,
  WRITE_ROWS,
} from '../../../src/numerical/roaming/messages.js';
import { roamersOf } from '../../../src/numerical/roaming/plan.js';
import { summaryOf, SURVEY_WIDTH } from '../../../src/numerical/roaming/survey.js';
import type { ReplyOf } from '../../../src/wire/calls.js';
import { allDone, type Communicator } from '../../../src/wire/communicator.js';
import { PiecePace } from '../../piece-pace.js';
import type { StatePiece } from '../result.js';
import type { Point } from './regions.js';

/** Of all agents together, and of one. */
const SAMPLE_SIZE = { most: 2 ** 15, least: 256 };

export const NO_COLUMNS = new Uint32Array(0);

export interface Rows {
  /** In ascending order. */
  readonly ids: Uint32Array;
  /** [column][replica] */
  readonly values: FloatArray;
}

/** The replicas of these ranks. */
function picked({ ids, values }: Rows, ranks: Uint32Array): Rows {
  const [columnCount, { length }] = [values.length / ids.length || 0, ranks];
  const some = new (values instanceof Float32Array ? Float32Array : Float64Array)(columnCount * length);
  for (let column = 0; column < columnCount; column++)
    for (let at = 0; at < length; at++) some[column * length + at] = values[column * ids.length + ranks[at]];
  return { ids: takenFrom(ids, ranks), values: some };
}

export class Roamers {
  /** [population][agent] */
  readonly counts: number[][];
  /** By population. Every id so far lies below it. */
  readonly nextIds: number[];
  /** [agent][stage], of all forces together. */
  readonly forceSeconds: number[][];
  readonly #pace: PiecePace;

  constructor(
    private readonly communicator: Communicator,
    private readonly plan: AgentPlan,
  ) {
    this.counts = plan.populations.map(() => communicator.agents.map(() => 0));
    this.nextIds = plan.populations.map(({ count }) => count);
    this.forceSeconds = communicator.agents.map(() => STAGES.map(() => 0));
    this.#pace = new PiecePace(communicator);
  }

  /** Gives each agent its share of so many. Those are consecutive stretches, and it returns their ends. */
  #dealOut(population: number, count: number, nextId: number): number[] {
    const { weights } = this.communicator;
    const ends = weights.map((_, agent) =>
      Math.round(count * (sum(weights.slice(0, agent + 1)) / sum(weights))),
    );
    this.counts[population] = ends.map((end, agent) => end - (ends[agent - 1] ?? 0));
    this.nextIds[population] = nextId;
    return ends;
  }

  /** Makes the replicas of step 0, which have no values yet. The first step takes them to their regions. */
  async populate(population: number): Promise<void> {
    const { count } = this.plan.populations[population];
    const ends = this.#dealOut(population, count, count);
    await this.communicator.scatter(POPULATE, (agent) => ({
      population,
      first: ends[agent - 1] ?? 0,
      end: ends[agent],
      expected: 0,
      nextId: count,
    }));
  }

  /** Replaces a population by these replicas, which are `count` in all. */
  async replace(
    population: number,
    { count, nextId }: { count: number; nextId: number },
    columns: Uint32Array,
    pieces: Iterable<Rows>,
  ): Promise<void> {
    const ends = this.#dealOut(population, count, nextId);
    await this.communicator.scatter(POPULATE, (agent) => ({
      population,
      first: 0,
      end: 0,
      expected: this.counts[population][agent],
      nextId,
    }));
    let added = 0;
    for (const rows of pieces) {
      for (let first = 0; first < rows.ids.length;) {
        const agent = ends.findIndex((end) => added < end);
        const length = Math.min(
          ends[agent] - added,
          rows.ids.length - first,
          Math.ceil(this.#pace.sizeFor(agent) / (columns.length + 1)),
        );
        const some = picked(rows, counting(first, first + length));
        await this.#pace.ask(
          agent,
          ADD_ROWS,
          { population, columns, ...some },
          () => some.values.length + length,
        );
        [first, added] = [first + length, added + length];
      }
    }
  }

  /** From the agents' answers to a round. */
  learn(replies: readonly ReplyOf<typeof ROUND>[]): void {
    const populations = roamersOf(this.plan);
    replies.forEach(({ crowds = [], forceSeconds }, agent) => {
      this.forceSeconds[agent] = this.forceSeconds[agent].map(
        (seconds, stage) => seconds + (forceSeconds?.at(stage) ?? 0),
      );
      this.communicator.expectLength(agent, crowds, populations.length);
      populations.forEach((population, rank) => {
        this.counts[population][agent] = crowds[rank].count;
        this.nextIds[population] = crowds[rank].nextId;
      });
    });
  }

  /** Of each agent. */
  #read(
    population: number,
    firstId: number,
    endId: number,
    columns: Uint32Array,
    isPast = false,
  ): Promise<Rows[]> {
    const { communicator } = this;
    return allDone(
      communicator.agents.map(async (_, agent) => {
        const request = { population, firstId, endId, columns, isPast };
        const rows = await this.#pace.ask(
          agent,
          READ_ROWS,
          request,
          ({ ids, values }) => (ids.length + values.length) * communicator.agents.length,
        );
        communicator.expectLength(agent, rows.values, rows.ids.length * columns.length);
        if (rows.ids.some((id) => id < firstId || id >= endId))
          throw communicator.distrust(agent, 'it has sent replicas that were not asked for');
        return rows;
      }),
    );
  }

  /** So many replicas make a piece. They are whole blocks. */
  #pieceLength(columnCount: number): number {
    const values = Math.min(...this.communicator.agents.map((_, agent) => this.#pace.sizeFor(agent)));
    return BLOCK_SIZE * Math.ceil(values / (BLOCK_SIZE * (columnCount + 1)));
  }

  /** Of the living from this id on. With `isPast`, of those that the last step began with. */
  async pieceFrom(
    population: number,
    firstId: number,
    {
      columns,
      mostIds = Infinity,
      isPast = false,
    }: { columns: Uint32Array; mostIds?: number; isPast?: boolean },
  ): Promise<StatePiece & Rows> {
    const [{ communicator }, length] = [this, this.#pieceLength(columns.length)];
    const isSparse = this.plan.populations[population].roaming?.life && mostIds > length;
    const ends = isSparse
      ? await communicator.broadcast(END_OF_ROWS, {
          population,
          firstId,
          isPast,
          most: Math.ceil(length / communicator.agents.length),
        })
      : [];
    const reached = Math.max(firstId + length, isSparse ? Math.min(...ends.map(({ endId }) => endId)) : 0);
    const endId = Math.max(firstId, Math.min(reached, firstId + mostIds, this.nextIds[population]));

    const parts = await this.#read(population, firstId, endId, columns, isPast);
    const ids = concatenated(
      Uint32Array,
      parts.map((part) => part.ids),
    );
    const byColumn = Array.from(columns, (_, column) =>
      parts.map((part) => part.values.subarray(column * part.ids.length, (column + 1) * part.ids.length)),
    );
    const rows = {
      ids,
      values: concatenated<FloatArray>(FLOAT_ARRAYS[this.plan.precision], byColumn.flat()),
    };
    return {
      firstId,
      endId,
      count: ids.length,
      ...(parts.length > 1 ? picked(rows, ascendingOrder(ids)) : rows),
    };
  }

  /** All the living, in the order of their ids. */
  async *pieces(population: number, columns: Uint32Array, isPast = false): AsyncGenerator<StatePiece & Rows> {
    for (let firstId = 0; firstId < this.nextIds[population];) {
      const piece = await this.pieceFrom(population, firstId, { columns, isPast });
      yield piece;
      firstId = piece.endId;
    }
  }

  /** They must be all the living from the first of their ids to the last. */
  async write(population: number, columns: Uint32Array, rows: Rows): Promise<void> {
    for (const { first, end } of slicesOf(
      { first: 0, end: rows.ids.length },
      this.#pieceLength(columns.length),
    )) {
      const held = await this.#read(population, rows.ids[first], rows.ids[end - 1] + 1, NO_COLUMNS);
      await allDone(
        held.map(async ({ ids }, agent) => {
          const own = picked(
            rows,
            ids.map((id) => countBelow(rows.ids, id)),
          );
          if (ids.length > 0)
            await this.#pace.ask(
              agent,
              WRITE_ROWS,
              { population, columns, ...own },
              () => (end - first) * (columns.length + 1),
            );
        }),
      );
    }
  }

  async summarize(population: number, wanted: Summarized): Promise<Summary[]> {
    const replies = await this.communicator.broadcast(SURVEY, { population, ...wanted });
    replies.forEach(({ rows }, agent) =>
      this.communicator.expectLength(agent, rows, wanted.columnCount * SURVEY_WIDTH),
    );
    return Array.from({ length: wanted.columnCount }, (_, column) =>
      summaryOf(replies.map(({ rows }) => rows.subarray(column * SURVEY_WIDTH))),
    );
  }

  /** Up to `most` from each agent. Each stands for so many replicas as its weight says. */
  async sampleOf(population: number, most: number): Promise<Point[]> {
    const axes = [...(this.plan.populations[population].roaming?.position.keys() ?? [])];
    const replies = axes.length > 0 ? await this.communicator.broadcast(SAMPLE, { population, most }) : [];
    const points = replies.flatMap(({ positions }, agent) => {
      const length = Math.floor(positions.length / axes.length);
      const weight = this.counts[population][agent] / length;
      return Array.from({ length }, (_, at) => ({
        position: axes.map((axis) => positions[axis * length + at]),
        weight,
      }));
    });
    return points.filter(({ position }) => position.every(Number.isFinite));
  }

  /** Of all populations that have a place. `workOf` gives that of one replica. */
  async sample(workOf: (population: number) => number): Promise<Point[]> {
    const most = Math.max(SAMPLE_SIZE.least, Math.ceil(SAMPLE_SIZE.most / this.communicator.agents.length));
    const points: Point[] = [];
    for (const population of this.plan.populations.keys()) {
      const work = workOf(population);
      for (const { position, weight } of await this.sampleOf(population, most))
        points.push({ position, weight: work * weight });
    }
    return points;
  }
}
