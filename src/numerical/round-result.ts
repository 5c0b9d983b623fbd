// Puts the agents' answers to a round together, so that the split cannot show.
import type { UpwardSlots } from './compiler/exchange.js';
import type { Plan, SkinPlan } from './compiler/plan.js';
import type { TreeTop } from './engines/reduction.js';
import { tallyOffsetsOf, totalOf } from './roaming/tally.js';
import type { RoundOffsets } from './round-layout.js';

/** One agent's. Lists are by population. */
export interface Answer {
  readonly values: Float64Array;
  readonly offsets: readonly RoundOffsets[];
  readonly sizes: readonly Readonly<RoundOffsets>[];
}

export class RoundResult {
  readonly #parts: readonly Float64Array[];

  constructor(
    private readonly plan: Pick<Plan, 'agents'> & {
      readonly skin: Pick<SkinPlan, 'stepSlots' | 'observeSlots'>;
    },
    private readonly trees: readonly TreeTop[],
    private readonly answers: readonly Answer[],
  ) {
    this.#parts = answers.map(({ values }) => values);
  }

  /** Of each agent. */
  #slices(population: number, part: keyof RoundOffsets, rank: number): Float64Array[] {
    return this.answers.map(({ values, offsets, sizes }) => {
      const [start, size] = [offsets[population][part], sizes[population][part]];
      return values.subarray(start + rank * size, start + (rank + 1) * size);
    });
  }

  #reduce(kernel: 'step' | 'observe', slots: UpwardSlots, rank: number): number[] {
    const [values, part] = [new Array<number>(), kernel === 'step' ? 'stepped' : 'observed'] as const;
    this.plan.agents.populations.forEach(({ [kernel]: { outputs }, roaming }, population) => {
      if (roaming) {
        const [tallies, offsets] = [this.#slices(population, part, rank), tallyOffsetsOf(outputs)];
        return outputs.forEach(({ reduction }, output) => {
          values[slots[population][output]] = totalOf(
            tallies.map((each) => each.subarray(offsets[output])),
            reduction,
          );
        });
      }
      const starts = this.answers.map(({ offsets }) => offsets[population][part]);
      outputs.forEach(({ reduction }, output) => {
        values[slots[population][output]] = this.trees[population].reduce(
          this.#parts,
          rank * outputs.length + output,
          reduction,
          starts,
        );
      });
    });
    return values;
  }

  /** What came up from the round's step of this rank, in the skin's slots. */
  up(rank: number): number[] {
    return this.#reduce('step', this.plan.skin.stepSlots, rank);
  }

  /** Likewise for its observations. */
  observed(rank: number): number[] {
    return this.#reduce('observe', this.plan.skin.observeSlots, rank);
  }

  /** As a row of the records has them. */
  traced(rank: number): number[][] {
    return this.plan.agents.populations.map(({ trace: { replicas, columns }, roaming }, population) => {
      const slices = this.#slices(population, 'traced', rank);
      if (!roaming) return slices.flatMap((slice) => [...slice]);
      return replicas.flatMap((_, replica) => {
        const [first, flag] = [
          replica * (columns.length + 1),
          replica * (columns.length + 1) + columns.length,
        ];
        const holder = slices.find((slice) => slice[flag] === 1) ?? slices[0];
        return [...holder.subarray(first, roaming.life ? flag + 1 : flag)];
      });
    });
  }
}
