// Renders the skin of a batch, with the sums that come up to it, inside the frame of shaders/batch/skins.wgsl.
import { MAX_COUNT } from '../../../../base/limits.js';
import { readShader } from '../../../../base/package.js';
import {
  constantsOf,
  fillFrame,
  realLiteral,
  wordLiteral as word,
  type Numerics,
} from '../../../../devices/gpu/wgsl.js';
import { instructionsOf, storesOf, type Kernel } from '../../../../kernel/kernel.js';
import { slotCountsOf } from '../../../batch/check-plan.js';
import { RUN_ENDINGS, type BatchPlan } from '../../../batch/messages.js';
import { MOST_BLOCKED_STEPS } from '../../../batch/runner.js';
import { COUNT_BASE } from '../../../compiler/exchange.js';
import { bucketCountOf } from '../../../roaming/tables.js';
import { talliedOutputs } from '../../../roaming/tally.js';
import { headerOf } from '../view-layout.js';
import { valueRenderer } from '../wgsl-values.js';
import { block, loopCheck } from '../wgsl-views.js';
import { RUN_WORDS, type RunShape } from './layout.js';
import { wholeShader } from './replica-wgsl.js';

const wordOf = (name: string, population: number): string =>
  `index[run_at + ${name} + ${word(population * RUN_WORDS.forPopulation)}]`;

const cellOf = (column: number): string => `skins[${word(column)} * launch.room + own_run]`;

class SkinWriter {
  readonly #plan: BatchPlan;
  /** How many values come up from a step. The observed ones follow those. */
  readonly #stepped: number;
  readonly #slotCount: number;

  constructor(
    private readonly shape: RunShape,
    private readonly numerics: Numerics,
  ) {
    const [stepped, observed] = slotCountsOf((this.#plan = shape.plan));
    [this.#stepped, this.#slotCount] = [stepped, stepped + observed];
  }

  #up(slot: number): string {
    return `given[own_run * ${word(this.#slotCount)} + ${word(slot)}]`;
  }

  #send(slot: number, value: string): string {
    return `down[own_run * ${word(this.#plan.agents.givenCount)} + ${word(slot)}] = Narrow(${value});`;
  }

  /** The settings are read where they lie. */
  #column(column: number): string {
    const { skin, valueCount, keyCount, series } = this.#plan;
    const [rank, keysAt] = [
      column - skin.columnCount,
      series.reduce((all, { values }) => all + values.length, 0),
    ];
    if (rank < 0) return cellOf(column);
    return rank < valueCount
      ? `settings[own_setting * ${word(valueCount)} + ${word(rank)}]`
      : `data[own_seed * ${word(keyCount)} + ${word(keysAt + rank - valueCount)}]`;
  }

  /** In a scope of its own. `use` gives the lines for its outputs. */
  #kernel(
    kernel: Kernel,
    now: string,
    use: (outputs: string[]) => string[],
    { firstSlot = 0, stores = true } = {},
  ): string[] {
    const [instructions, render] = [instructionsOf(kernel), valueRenderer(kernel, this.numerics)];
    return block('if (true)', [
      `let now = ${now};`,
      'let id = 0u;',
      'let own_setting = launch.first_setting + index[run_at + NUMBER] / launch.seeds;',
      'let own_seed = index[run_at + NUMBER] % launch.seeds;',
      `let given_at = own_run * ${word(this.#slotCount)} + ${word(firstSlot)};`,
      ...instructions.map(
        ({ op, slot }, value) => `let v${value} = ${op === 'column' ? this.#column(slot) : render(value)};`,
      ),
      ...(stores ? storesOf(kernel) : []).map(({ column, value }) => `${cellOf(column)} = v${value};`),
      ...use(kernel.outputs.map(({ value }) => `v${value}`)),
    ]);
  }

  /** The varied values go down once, at the start, and the others in every step. */
  #begin(isStart: boolean): string[] {
    const { skin, exchange } = this.#plan;
    const send = (outputs: string[]): string[] =>
      outputs.flatMap((value, slot) =>
        (exchange.down[slot].kind === 'varied') === isStart ? this.#send(slot, value) : [],
      );
    return this.#kernel(skin.begin, 'launch.now + 1u', send, { stores: !isStart });
  }

  take(task: 'step' | 'observe'): string[] {
    const { agents, skin } = this.#plan;
    return agents.populations.flatMap(({ [task]: { outputs }, step, roaming }, population) => {
      const settled = roaming?.life ? talliedOutputs(roaming.life.settle) : [];
      return outputs.map(({ reduction }, output) => {
        const [rank, slot] =
          task === 'step'
            ? [output, skin.stepSlots[population][output]]
            : [step.outputs.length + output, this.#stepped + skin.observeSlots[population][output]];
        const first = `launch.outputs_${population} + (${word(rank)} * launch.room + own_run) * launch.capacity_${population}`;
        const values = `${first}, ${wordOf(task === 'step' && !settled.includes(output) ? 'PAST_LENGTH' : 'LENGTH', population)}`;
        const sum =
          roaming && this.numerics.isExact ? `exact_sum_of(${values}, run_at)` : `tree_sum_of(${values})`;
        return `${this.#up(slot)} = ${{ sum, min: `least_of(${values})`, max: `greatest_of(${values})` }[reduction]};`;
      });
    });
  }

  start(): string[] {
    const { agents, skin } = this.#plan;
    const headers = this.shape.views.flatMap(({ population, table, starts }, view) => {
      const words = [
        `run_at + ${word(starts)}`,
        `launch.records_${view} + own_run * launch.capacity_${population}`,
        `launch.room * launch.capacity_${population}`,
        ...[bucketCountOf(table), table.base, table.shift, ...table.sizes].map(word),
      ];
      return words.map((value, rank) => `index[run_at + ${word(headerOf(view) + rank)}] = ${value};`);
    });
    return [
      ...headers,
      ...agents.populations.flatMap(({ count }, population) =>
        ['LENGTH', 'PAST_LENGTH', 'NEXT_ID'].map((name) => `${wordOf(name, population)} = ${word(count)};`),
      ),
      ...Array.from({ length: skin.columnCount }, (_, column) => `${cellOf(column)} = real();`),
      ...this.#kernel(skin.initialize, '0u', () => []),
      ...this.#begin(true),
    ];
  }

  look(): string[] {
    return this.#plan.exchange.down.flatMap((item, slot) =>
      item.kind === 'living'
        ? this.#send(
            slot,
            `${wordOf('LENGTH', item.population)} ${item.part === 'high' ? '/' : '%'} ${word(COUNT_BASE)}`,
          )
        : item.kind === 'total'
          ? this.#send(slot, this.#up(this.#stepped + item.slot))
          : [],
    );
  }

  advance(): string[] {
    const { skin, steps, series } = this.#plan;
    const endIf = (condition: string, ending: number): string =>
      `if (${condition}) { end_run(run_at, ${word(ending)}); }`;
    const test = ([stops, isBlocked]: readonly (string | undefined)[]): string[] =>
      stops
        ? [
            `index[run_at + BLOCKED] = select(0u, index[run_at + BLOCKED] + 1u, truth_of(${isBlocked}));`,
            ...(steps === MAX_COUNT
              ? [endIf(`index[run_at + BLOCKED] == ${word(MOST_BLOCKED_STEPS)}`, RUN_ENDINGS.blocked)]
              : []),
            endIf(`truth_of(${stops})`, RUN_ENDINGS.stop),
          ]
        : [];
    let seriesAt = 0;
    const played = series.flatMap(({ firstColumn, cycle, columnCount, values: { length } }) => {
      const row = `${word((seriesAt += length) - length)} + launch.now / ${word(cycle)} % ${word(length / columnCount)} * ${word(columnCount)}`;
      return Array.from(
        { length: columnCount },
        (_, column) => `${cellOf(firstColumn + column)} = data[${row} + ${word(column)}];`,
      );
    });
    return [
      ...this.take('step'),
      ...(skin.lateSlots?.length ? ['take_observed(own_run, run_at);'] : []),
      ...(skin.lateSlots ?? []).map(
        ({ up, observed }) => `${this.#up(up)} = ${this.#up(this.#stepped + observed)};`,
      ),
      ...skin.astraySlots.flatMap((slot, population) =>
        slot === undefined ? [] : endIf(`is_finite(${this.#up(slot)})`, RUN_ENDINGS.astray + population),
      ),
      ...block('if (launch.now > 0u)', this.#kernel(skin.end, 'launch.now', test)),
      endIf(`launch.now == ${word(steps)}`, RUN_ENDINGS.steps),
      ...block('if (index[run_at + STATUS] == GOING)', [...played, ...this.#begin(false)]),
      ...loopCheck(this.numerics),
    ];
  }

  record(): string[] {
    const { skin } = this.#plan;
    const report = (outputs: string[]): string[] =>
      outputs.map((value, output) => `report(own_run, ${word(output)}, ${value});`);
    return [
      ...this.#kernel(skin.record, 'index[run_at + STEPS]', report, { firstSlot: this.#stepped }),
      ...skin.astraySlots.flatMap((slot, population) =>
        slot === undefined
          ? []
          : block(
              `if (index[run_at + ENDING] == ${word(RUN_ENDINGS.astray + population)})`,
              report([this.#up(slot)]),
            ),
      ),
      ...loopCheck(this.numerics),
    ];
  }
}

export const SKIN_ENTRIES = ['start', 'look', 'advance', 'record'] as const;

export function renderSkins(shape: RunShape, numerics: Numerics): string {
  const [writer, { agents, skin }] = [new SkinWriter(shape, numerics), shape.plan];
  const main = fillFrame('batch/skins', {
    frame: [
      ...agents.populations.map(
        (_, population) => `capacity_${population}: u32, outputs_${population}: u32,`,
      ),
      ...shape.views.map((_, view) => `records_${view}: u32,`),
    ],
    declarations: [
      ...constantsOf({ RECORDED: skin.record.outputs.length, LOOPS_WERE_CUT: 0 }),
      `fn infinity() -> real { return ${realLiteral(Infinity, numerics)}; }`,
    ],
    take_observed: writer.take('observe'),
    start: writer.start(),
    look: writer.look(),
    advance: writer.advance(),
    record: writer.record(),
  });
  const kernels = [skin.initialize, skin.begin, skin.end, skin.record];
  return wholeShader(shape, numerics, kernels, [
    main,
    ...(numerics.cutsLoops ? [readShader('roaming/cut-loops')] : []),
  ]);
}
