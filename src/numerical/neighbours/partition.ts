// The populations that sense each other, as one partition. All of them take a step before any takes the next.
import { checkHostMemory } from '../../base/host/host.js';
import { sum } from '../../base/sum.js';
import type { PhaseTimer } from '../../base/timing/phases.js';
import { FLOAT_ARRAYS, type FloatArray } from '../../kernel/precision.js';
import type { Peers } from '../../wire/peers.js';
import { idsAmong, sizeOf, type BlockRange } from '../engines/blocks.js';
import type { Launch, Partition, PartitionSetup, Summarized } from '../engines/engine.js';
import type { Fields } from '../forces/fields.js';
import { forcesIn } from '../forces/plan.js';
import { Crowds } from '../roaming/crowds.js';
import { emptyTallies } from '../roaming/tally.js';
import {
  otherSide,
  resultOffsetsOf,
  type PlaneIndices,
  type SensingEngine,
  type Side,
  type Sweep,
} from './engine.js';
import { HaloExchange } from './exchange.js';
import { publishedOf } from './plan.js';
import { copiesOf, valueCountOf, wantsOf, type Route, type Wants } from './routes.js';
import { indicesIn } from './sections.js';
import { innerAndOuter, spansOf, type Span } from './spans.js';

/** Bounds the dispatches that a GPU is handed at once. */
const MOST_SWEPT_STEPS = 512;

/** Its two indices, and the value in the halo and in a message. */
const ROUTED_VALUE_BYTES = 24;

export class SensingPartition implements Partition {
  readonly device: string;
  readonly wants: Wants;
  readonly crowds: Crowds | undefined;
  readonly #spans: readonly Span[];
  /** Without routes, there is nothing to wait for. */
  #routed: { exchange: HaloExchange; inner: readonly Span[]; outer: readonly Span[] } | undefined;
  /** The side that the next step reads, and whether it has the replicas' values yet. */
  #side: Side = 0;
  #isPublished = false;
  /** The side whose values the state has. Steps leave it behind, which saves writing each value twice. */
  #inState: Side | undefined = 0;
  #looksBack = false;

  constructor(
    private readonly engine: SensingEngine,
    private readonly setup: PartitionSetup,
    private readonly timer: PhaseTimer,
    readonly fields?: Fields,
  ) {
    this.device = engine.device;
    this.wants = wantsOf(engine.sections);
    this.#spans = spansOf(engine.sections);
    this.crowds = setup.bands && engine.crowds && new Crowds(engine.crowds, setup, timer);
  }

  /** It takes the engine over, and closes it. */
  static async open(
    engine: SensingEngine,
    setup: PartitionSetup,
    timer: PhaseTimer,
  ): Promise<SensingPartition> {
    try {
      const hasForces = setup.bands && forcesIn(setup.plan).length > 0;
      const fields = hasForces
        ? await (await import('../forces/fields.js')).Fields.open(engine, setup, timer)
        : undefined;
      return new SensingPartition(engine, setup, timer, fields);
    } catch (error) {
      engine.close();
      throw error;
    }
  }

  async route(routes: readonly Route[], peers: Peers): Promise<void> {
    const [{ plan }, { sections }] = [this.setup, this.engine];
    this.#routed = undefined;
    if (routes.length === 0) return;
    const valueCount = sum(
      routes.map(({ sent, received }) => valueCountOf(plan, sent) + valueCountOf(plan, received)),
    );
    checkHostMemory(this.setup, valueCount * ROUTED_VALUE_BYTES, 'its halos');
    await this.engine.route(
      copiesOf(plan, sections, routes, 'sent'),
      copiesOf(plan, sections, routes, 'received'),
    );
    this.#routed = { exchange: new HaloExchange(plan, routes, peers), ...innerAndOuter(plan, sections) };
  }

  /** During the work, the published columns read as they were when the last step began. */
  async lookingBack<T>(work: () => Promise<T>): Promise<T> {
    this.#looksBack = true;
    return work().finally(() => (this.#looksBack = false));
  }

  async #updateState(): Promise<void> {
    const side = this.#looksBack && this.#isPublished ? otherSide(this.#side) : this.#side;
    if (this.#inState !== side) await this.engine.copy('withdraw', side);
    this.#inState = side;
  }

  /** Every population has the same launches, so those of one rank are run together. */
  async run(launches: readonly Launch[], given: Float64Array): Promise<FloatArray[]> {
    const [counts, groups] = [this.setup.ranges.map(() => 0), new Array<Launch[]>()];
    for (const launch of launches) (groups[counts[launch.population]++] ??= []).push(launch);
    const results = new Map<Launch, FloatArray>();
    for (const group of groups) {
      const values = await (group[0].task === 'step'
        ? this.#step(group, given)
        : this.#runOnState(group, given));
      group.forEach((launch, rank) => results.set(launch, values[rank]));
    }
    return launches.flatMap((launch) => results.get(launch) ?? []);
  }

  async #runOnState(group: readonly Launch[], given: Float64Array): Promise<FloatArray[]> {
    const roams = ({ population }: Launch): boolean =>
      this.setup.plan.populations[population].roaming !== undefined;
    const hasBlocks = ({ population }: Launch): boolean => sizeOf(this.setup.ranges[population]) > 0;
    const [ofBlocks, results] = [
      await this.#runOnBlocks(group.filter(hasBlocks), given),
      new Array<FloatArray>(),
    ];
    for (const launch of group)
      results.push(
        ...(this.crowds && roams(launch)
          ? [await this.crowds.run(launch, given.subarray(0, this.setup.plan.givenCount))]
          : hasBlocks(launch)
            ? ofBlocks.splice(0, 1)
            : [new Float64Array(0)]),
      );
    await this.crowds?.finish();
    return results;
  }

  async #runOnBlocks(group: readonly Launch[], given: Float64Array): Promise<FloatArray[]> {
    const { populations } = this.setup.plan;
    const isIdle = ({ task, population }: Launch): boolean =>
      task === 'observe'
        ? populations[population].observe.outputs.length === 0
        : task === 'trace' && populations[population].trace.replicas.length === 0;
    if (group.every(isIdle)) return group.map(() => new Float64Array(0));
    await this.#updateState();
    if (group[0].task === 'initialize') this.#isPublished = false;
    return (await this.engine.run(group, given)).map((values) => values.slice());
  }

  async #step(group: readonly Launch[], allGiven: Float64Array): Promise<FloatArray[]> {
    const [{ plan, ranges }, [{ firstStep, steps, givenOffset }], routed] = [this.setup, group, this.#routed];
    if (!this.#isPublished) await this.engine.copy('publish', this.#side);
    [this.#isPublished, this.#inState] = [true, undefined];
    const results = plan.populations.map(
      ({ step }, population) =>
        new FLOAT_ARRAYS[plan.precision](steps * step.outputs.length * sizeOf(ranges[population])),
    );
    const [{ crowds }, tallies] = [
      this,
      plan.populations.map(({ step, roaming }) => roaming && emptyTallies(step.outputs, steps)),
    ];
    const talliesIn = (turn: number) => (population: number) => {
      const own = tallies[population] ?? new Float64Array(0);
      return own.subarray((turn * own.length) / steps, ((turn + 1) * own.length) / steps);
    };

    for (let done = 0; done < steps;) {
      const [some, from] = [
        routed || crowds ? 1 : Math.min(MOST_SWEPT_STEPS, steps - done),
        givenOffset + done * plan.givenCount,
      ];
      const given = allGiven.subarray(from, from + some * plan.givenCount);
      const sweep = { side: this.#side, firstStep: firstStep + done, steps: some, given };
      const moment = { step: sweep.firstStep, given, side: this.#side };
      await crowds?.migrate(moment.step);
      await this.fields?.sum(moment, crowds?.mesh);
      await crowds?.sort();
      if (routed) {
        const { exchange, inner, outer } = routed;
        this.timer.enter('transfer');
        await exchange.send(sweep.firstStep, await this.engine.pack(this.#side, exchange.sentLength));
        await this.#sweep({ ...sweep, spans: inner }, results, done);
        await this.#sweep(
          { ...sweep, spans: outer, halo: await exchange.receive(sweep.firstStep) },
          results,
          done,
        );
      } else await this.#sweep({ ...sweep, spans: this.#spans }, results, done);
      await crowds?.step(moment, talliesIn(done));
      if (some % 2 === 1) this.#side = otherSide(this.#side);
      done += some;
    }
    await crowds?.finish(talliesIn(steps - 1));
    return group.map(({ population }) => tallies[population] ?? results[population]);
  }

  /** Puts its results among those of each population, which are [step][output][block], after so many steps. */
  async #sweep(sweep: Sweep, results: readonly FloatArray[], earlierSteps: number): Promise<void> {
    const [{ plan, ranges }, { spans, steps }] = [this.setup, sweep];
    this.timer.enter('compute');
    if (spans.length === 0 && !sweep.halo?.length) return;
    const [swept, offsets] = [await this.engine.sweep(sweep), resultOffsetsOf(plan, spans)];
    spans.forEach((span, rank) => {
      const [{ outputs }, range] = [plan.populations[span.population].step, ranges[span.population]];
      for (let row = 0; row < steps * outputs.length; row++) {
        const from =
          Math.floor(row / outputs.length) * offsets[spans.length] +
          offsets[rank] +
          (row % outputs.length) * sizeOf(span);
        const to = (earlierSteps * outputs.length + row) * sizeOf(range) + span.first - range.first;
        results[span.population].set(swept.subarray(from, from + sizeOf(span)), to);
      }
    });
  }

  async summarize(population: number, range: BlockRange, wanted: Summarized): Promise<Float64Array> {
    await this.#updateState();
    return this.engine.summarize(population, range, wanted);
  }

  async read(population: number, range: BlockRange, columnCount: number): Promise<FloatArray> {
    await this.#updateState();
    return this.engine.read(population, range, columnCount);
  }

  /** It reads a published column where the steps left it, since to update the state would cost as much as a step. */
  async gather(population: number, ids: Uint32Array, columns: Uint32Array): Promise<FloatArray> {
    const [{ engine }, { precision, populations }] = [this, this.setup.plan];
    if (this.#inState === this.#side) return engine.gather(population, ids, columns);
    const published = publishedOf(populations, population);
    const inPlane = (plane: number): PlaneIndices[] =>
      engine.sections.map(({ ranges, windows }, section) => ({
        section,
        indices: indicesIn(
          windows[population],
          plane,
          idsAmong(ids, ranges[population]),
          populations[population].count,
        ),
      }));
    const values = new FLOAT_ARRAYS[precision](columns.length * ids.length);
    for (const [rank, column] of columns.entries())
      values.set(
        await (published.includes(column)
          ? engine.gatherPlanes(this.#side, inPlane(published.indexOf(column)))
          : engine.gather(population, ids, Uint32Array.of(column))),
        rank * ids.length,
      );
    return values;
  }

  async write(
    population: number,
    range: BlockRange,
    columns: Uint32Array,
    values: FloatArray,
  ): Promise<void> {
    await this.#updateState();
    this.#isPublished = false;
    return this.engine.write(population, range, columns, values);
  }

  close(): void {
    this.fields?.close();
    this.engine.close();
  }
}
