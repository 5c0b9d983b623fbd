// An agent's roaming populations, and the stages of their step: migrate, sort, step, bear children, settle.
import type { PhaseTimer } from '../../base/timing/phases.js';
import type { RequestOf } from '../../wire/calls.js';
import type { Peers } from '../../wire/peers.js';
import type { Launch, PartitionSetup } from '../engines/engine.js';
import { bearChildren } from './births.js';
import { Crowd } from './crowd.js';
import type { CrowdEngine, Moment } from './engine.js';
import type { REGIONS } from './messages.js';
import { Border, migrate } from './migration.js';
import type { Mesh } from './parcels.js';
import { TableFitter } from './table-fitter.js';
import { emptyTallies, tallyOffsetsOf, totalOf } from './tally.js';

export class Crowds {
  readonly all: readonly Crowd[];
  readonly #fitter: TableFitter;
  /** Where there are other agents. */
  #regions: { readonly mesh: Mesh; readonly borders: readonly Border[] } | undefined;

  constructor(
    private readonly engine: CrowdEngine,
    setup: PartitionSetup,
    private readonly timer: PhaseTimer,
  ) {
    const { populations, precision } = setup.plan;
    this.all = populations.flatMap(({ roaming, ...plan }, population) =>
      roaming ? new Crowd(engine, population, { ...plan, roaming }, precision) : [],
    );
    this.#fitter = new TableFitter(setup, this.all);
  }

  get mesh(): Mesh | undefined {
    return this.#regions?.mesh;
  }

  of(population: number): Crowd {
    const crowd = this.all.find((each) => each.population === population);
    if (!crowd) throw new Error(`population ${population} does not roam`);
    return crowd;
  }

  /** They hold from the next step on. */
  setRegions({ rank, agentCount, maps }: RequestOf<typeof REGIONS>, peers: Peers): void {
    const borders = this.all.map((crowd, index) => new Border(crowd, rank, maps[index]));
    if (rank >= agentCount || borders.some((border) => border.agentCount !== agentCount))
      throw new Error('the regions are malformed');
    this.#regions = agentCount > 1 ? { mesh: { peers, rank, agentCount }, borders } : undefined;
    this.#fitter.forget();
  }

  /** Any task but `step`. A kernel gives its tallies, once the engine has finished. */
  async run({ population, task, firstStep }: Launch, given: Float64Array): Promise<Float64Array> {
    const crowd = this.of(population);
    if (task === 'trace') return crowd.trace();
    if (task === 'initialize') this.#fitter.forget();
    const tallies = emptyTallies(crowd.plan[task].outputs);
    if (task === 'initialize' || tallies.length > 0)
      await this.engine.run(population, task, { step: firstStep, given, side: 0 }, tallies);
    return tallies;
  }

  async migrate(step: number): Promise<void> {
    const [{ timer }, regions] = [this, this.#regions];
    if (regions?.borders.length) {
      // The last step's work is compute, and must not wait to be done in the name of the next transfer.
      await this.engine.finish();
      timer.enter('transfer');
      await migrate(regions.mesh, regions.borders, step, () => timer.enter('transfer'));
    }
    timer.enter('compute');
  }

  /** Brings the views up to date, for the fixed replicas too. */
  async sort(): Promise<void> {
    if (this.all.length === 0) return;
    await this.engine.sort(await this.#fitter.tables());
    for (const crowd of this.all) crowd.forgetRows();
  }

  /** `talliesOf` gives a population's for this step. */
  async step(moment: Moment, talliesOf: (population: number) => Float64Array): Promise<void> {
    const { all, engine, timer } = this;
    timer.enter('compute');
    for (const { population } of all) await engine.run(population, 'step', moment, talliesOf(population));
    const dividing = all.filter(({ plan }) => plan.roaming.life?.divides);
    if (dividing.length > 0)
      await bearChildren(dividing, moment.step, this.mesh, () => timer.enter('compute'));
    for (const { population, plan } of all)
      if (plan.roaming.life) await engine.run(population, 'settle', moment, talliesOf(population));
  }

  /** `talliesOf` gives those of the last step, if there was one. */
  async finish(talliesOf?: (population: number) => Float64Array): Promise<void> {
    await this.engine.finish();
    for (const crowd of this.all) {
      const [{ step, roaming }, tallies] = [crowd.plan, talliesOf?.(crowd.population)];
      if (roaming.life && tallies)
        crowd.count = totalOf(
          [tallies.subarray(tallyOffsetsOf(step.outputs)[roaming.life.countOutput])],
          'sum',
        );
    }
  }
}
