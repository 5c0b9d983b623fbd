// The agents' partitions, seen as one swarm: what they send is put together so that the split cannot show.
import { BLOCK_SIZE, replicasIn, slicesOf, type BlockRange } from '../src/backends/blocks.js';
import type { BackendName } from '../src/backends/partition.js';
import { TreeTop } from '../src/backends/reduction.js';
import { SUMMARY_FIELDS, type Summary } from '../src/backends/summary.js';
import type { Plan, UpwardSlots } from '../src/compiler/plan.js';
import { RunError } from '../src/model/errors.js';
import type { StatePiece } from '../src/model/result.js';
import type { Presets } from '../src/model/swarm.js';
import type { Communicator } from '../src/wire/communicator.js';
import type { RequestOf } from '../src/wire/messages.js';
import { RoundLayout } from '../src/wire/round-layout.js';
import { splitEvenly, type Split } from './split.js';

/** Bulk data moves in pieces of about this many values. */
const PIECE_VALUES = 2 ** 19;

export interface RoundResult {
  /** What came up from the round's step of this rank, in the skin's slots. */
  up(rank: number): number[];
  /** Likewise for its observations. */
  observed(rank: number): number[];
  /** For each population, [replica][column]. */
  traced(rank: number): number[][];
}

export class Partitions {
  readonly split: Split;
  readonly #communicator: Communicator;
  readonly #plan: Plan;
  /** For each agent. */
  readonly #layouts: readonly RoundLayout[];
  readonly #trees: readonly TreeTop[];

  constructor(communicator: Communicator, plan: Plan) {
    this.split = splitEvenly(
      plan.agents.populations.map(({ count }) => count),
      communicator.names.length,
    );
    this.#communicator = communicator;
    this.#plan = plan;
    this.#layouts = communicator.names.map((_, agent) => new RoundLayout(plan.agents, this.#rangesOf(agent)));
    this.#trees = this.split.map((ranges) => new TreeTop(ranges));
  }

  #rangesOf(agent: number): BlockRange[] {
    return this.split.map((ranges) => ranges[agent]);
  }

  /** Gives each agent's device. */
  async load(backend: BackendName, threads?: number): Promise<string[]> {
    const replies = await this.#communicator.scatter((agent) => ({
      kind: 'load' as const,
      backend,
      plan: this.#plan.agents,
      ranges: this.#rangesOf(agent),
      agentsOnHost: this.#communicator.names.length,
      threads,
    }));
    return replies.map(({ device }) => device);
  }

  /** Every agent gets its own rows, a piece at a time. */
  async preset(population: number, { columns, values }: Presets): Promise<void> {
    const { count } = this.#plan.agents.populations[population];
    const sendTo = async (own: BlockRange, agent: number): Promise<void> => {
      for (const range of this.#piecesOf(population, own)) {
        const replicas = replicasIn(range, count);
        const piece = new Float64Array(columns.length * replicas);
        for (const rank of columns.keys()) {
          const from = rank * count + range.first * BLOCK_SIZE;
          piece.set(values.subarray(from, from + replicas), rank * replicas);
        }
        await this.#communicator.ask(agent, { kind: 'preset', population, range, values: piece });
      }
    };
    await Promise.all(this.split[population].map(sendTo));
  }

  #piecesOf(population: number, range: BlockRange): BlockRange[] {
    const { columnCount } = this.#plan.agents.populations[population];
    return slicesOf(range, Math.ceil(PIECE_VALUES / (BLOCK_SIZE * Math.max(1, columnCount))));
  }

  async round(request: Omit<RequestOf<'round'>, 'kind'>): Promise<RoundResult> {
    const replies = await this.#communicator.broadcast({ kind: 'round', ...request });
    const { skin, agents } = this.#plan;
    const parts = replies.map(({ values }) => values);
    const offsets = this.#layouts.map((layout, agent) => {
      const { offsets, length } = layout.of(request.steps, request.observeAfter.length);
      if (parts[agent].length === length) return offsets;
      const { names, when } = this.#communicator;
      throw new RunError(`${names[agent]} failed ${when}: its answer has the wrong length`);
    });

    const reduce = (kernel: 'step' | 'observe', slots: UpwardSlots, rank: number): number[] => {
      const values: number[] = [];
      agents.populations.forEach((plan, population) => {
        const { outputs } = plan[kernel];
        const starts = offsets.map((each) =>
          kernel === 'step' ? each[population].stepped : each[population].observed,
        );
        outputs.forEach(({ reduction }, output) => {
          const row = rank * outputs.length + output;
          values[slots[population][output]] = this.#trees[population].reduce(parts, row, reduction, starts);
        });
      });
      return values;
    };
    const traced = (population: number, rank: number): number[] =>
      parts.flatMap((part, agent) => {
        const size = this.#layouts[agent].sizes[population].traced;
        const start = offsets[agent][population].traced + rank * size;
        return [...part.subarray(start, start + size)];
      });
    return {
      up: (rank) => reduce('step', skin.stepSlots, rank),
      observed: (rank) => reduce('observe', skin.observeSlots, rank),
      traced: (rank) => agents.populations.map((_, population) => traced(population, rank)),
    };
  }

  /** One for each variable. */
  async summarize(population: number, withHash: boolean): Promise<Summary[]> {
    const replies = await this.#communicator.broadcast({ kind: 'summarize', population, withHash });
    const parts = replies.map(({ rows }) => rows);
    const fields = Object.entries(SUMMARY_FIELDS);
    return Array.from({ length: this.#plan.agents.populations[population].variableCount }, (_, variable) => {
      const values = fields.map(([field, how], rank) => [
        field,
        this.#trees[population].reduce(parts, variable * fields.length + rank, how),
      ]);
      return Object.fromEntries(values) as Summary;
    });
  }

  /** The replicas' variables, in order of id. */
  async *read(population: number): AsyncGenerator<StatePiece> {
    const { count } = this.#plan.agents.populations[population];
    for (const [agent, own] of this.split[population].entries()) {
      for (const range of this.#piecesOf(population, own)) {
        const { values } = await this.#communicator.ask(agent, { kind: 'read', population, range });
        yield { firstId: range.first * BLOCK_SIZE, count: replicasIn(range, count), values };
      }
    }
  }
}
