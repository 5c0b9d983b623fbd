// The agents' partitions, seen as one swarm: what they send is put together so that the split cannot show.
import { isDeepStrictEqual } from 'node:util';
import { CapacityError, RunError } from '../../src/base/errors.js';
import { sum } from '../../src/base/sum.js';
import { hasRegions, type Plan } from '../../src/numerical/compiler/plan.js';
import type { Summarized } from '../../src/numerical/engines/engine.js';
import { subtreesOf, TreeTop } from '../../src/numerical/engines/reduction.js';
import { SUMMARY_FIELDS, type Summary } from '../../src/numerical/engines/summary.js';
import { LOAD, ROUND, SETTLE, STAGE, SUMMARIZE } from '../../src/numerical/messages.js';
import { hasSensing } from '../../src/numerical/neighbours/plan.js';
import { REGIONS } from '../../src/numerical/roaming/messages.js';
import { RoundLayout } from '../../src/numerical/round-layout.js';
import { RoundResult } from '../../src/numerical/round-result.js';
import type { RequestOf } from '../../src/wire/calls.js';
import { allDone, type Communicator } from '../../src/wire/communicator.js';
import { placeOfAgent, type Placement } from '../placement.js';
import { Bulk } from './bulk.js';
import { routeHalos, sendLinks } from './halos.js';
import { bandsOf, mapsOf, terrainOf } from './roaming/maps.js';
import { regionsFor, type Regions } from './roaming/regions.js';
import { Roamers } from './roaming/roamers.js';
import { Sampler } from './sampler.js';
import { rangesOf, splitByWeight, type Split } from './split.js';

/** Where the replicas are. Only a swarm that has roaming ones has regions, and only once the agents hold those. */
export interface Layout {
  readonly split: Split;
  readonly regions?: Regions;
}

const heldBy = (plan: Plan, { split, regions }: Layout, agent: number): RequestOf<typeof STAGE> => ({
  ranges: rangesOf(split, agent),
  ...(regions && { bands: bandsOf(plan, regions.boxes[agent]) }),
});

/** Births may use up an agent's memory, which is no fault of that agent. */
const GROWING_ROUND = { ...ROUND, mayBeRefused: true };

export class Partitions {
  readonly bulk: Bulk;
  readonly sampler: Sampler;
  readonly split: Split;
  /** For each agent. */
  readonly #layouts: readonly RoundLayout[];
  readonly #trees: readonly TreeTop[];

  private constructor(
    readonly communicator: Communicator,
    private readonly plan: Plan,
    readonly roamers: Roamers,
    readonly layout: Layout,
    /** For each agent. */
    readonly devices: readonly string[],
    /** Whether agents wait for each other in a round. */
    private readonly hasHalos = false,
  ) {
    const split = (this.split = layout.split);
    this.bulk = new Bulk(communicator, plan.agents, split, roamers);
    this.sampler = new Sampler(communicator, split);
    this.#layouts = devices.map((_, agent) => new RoundLayout(plan.agents, rangesOf(split, agent)));
    this.#trees = split.map((ranges) => new TreeTop(ranges));
  }

  /** Splits the swarm by weight, over the agents that are in the run. The replicas have no values yet. */
  static async load(communicator: Communicator, plan: Plan, placement: Placement): Promise<Partitions> {
    const { weights } = communicator;
    const split = splitByWeight(plan.agents.populations, weights);
    const layout = {
      split,
      regions: hasRegions(plan.agents) ? regionsFor(weights, terrainOf(plan)) : undefined,
    };
    // Links come in pieces, and before their blocks. So such a swarm begins empty, and is moved to its split.
    const isLinked = plan.links.some(({ length }) => length > 0);
    const first = isLinked
      ? { split: split.map((ranges) => ranges.map(() => ({ first: 0, end: 0 }))) }
      : layout;
    const replies = await communicator.scatter(LOAD, (agent) => ({
      ...placeOfAgent(communicator, placement, agent),
      plan: plan.agents,
      ...heldBy(plan, first, agent),
    }));
    const devices = replies.map(({ device }) => device);
    const loaded = new Partitions(communicator, plan, new Roamers(communicator, plan.agents), first, devices);
    return isLinked ? loaded.movedTo(layout) : loaded.#routed(layout, devices);
  }

  #with(layout: Layout, devices: readonly string[], hasHalos?: boolean): Partitions {
    return new Partitions(this.communicator, this.plan, this.roamers, layout, devices, hasHalos);
  }

  /** Once the agents hold that layout. `hasHalos` is for routes that still hold. */
  async #routed(layout: Layout, devices: readonly string[], hasHalos?: boolean): Promise<Partitions> {
    const [{ communicator, plan }, { split, regions }] = [this, layout];
    hasHalos ??= hasSensing(plan.agents) && (await routeHalos(communicator, plan.agents, split));
    const maps = regions && mapsOf(plan, split, regions);
    if (maps) await communicator.scatter(REGIONS, (rank) => ({ rank, agentCount: devices.length, maps }));
    return this.#with(layout, devices, hasHalos);
  }

  /** The agents that would have to open a new partition. */
  changedBy(layout: Layout): number[] {
    return [...this.devices.keys()].filter(
      (agent) => !isDeepStrictEqual(heldBy(this.plan, this.layout, agent), heldBy(this.plan, layout, agent)),
    );
  }

  /**
   * The same replicas under another layout. If an agent cannot hold both its parts, all stay as they were.
   * Roaming replicas go to their new regions by themselves, in the next step.
   */
  async movedTo(layout: Layout, isUndoing = false): Promise<Partitions> {
    const [{ communicator }, changed, devices] = [this, this.changedBy(layout), [...this.devices]];
    if (changed.length === 0) return this.#routed(layout, devices, this.hasHalos);
    const settle = (onStaged: boolean): Promise<unknown> =>
      allDone(
        changed.map(async (agent) => {
          devices[agent] = (await communicator.ask(agent, SETTLE, { onStaged })).device;
        }),
      );
    try {
      await allDone(
        changed.map(async (agent) => {
          const held = heldBy(this.plan, layout, agent);
          await sendLinks(communicator, this.plan, agent, held.ranges);
          await communicator.ask(agent, STAGE, held);
        }),
      );
    } catch (error) {
      if (error instanceof CapacityError) await settle(false);
      throw error;
    }
    await this.bulk.relay(layout.split);
    await settle(true);
    return this.#routed(layout, devices).catch(async (error: unknown) => {
      // Only now is it known what the halos take.
      if (!(error instanceof CapacityError) || isUndoing) throw error;
      await this.#with(layout, devices)
        .movedTo(this.layout, true)
        .catch((cause: unknown) => {
          throw cause instanceof CapacityError
            ? new RunError(`the agents cannot go back to their blocks: ${cause.message}`)
            : cause;
        });
      throw error;
    });
  }

  async round(request: RequestOf<typeof ROUND>): Promise<RoundResult> {
    const [{ communicator }, call] = [this, this.layout.regions ? GROWING_ROUND : ROUND];
    const replies = this.hasHalos
      ? (await communicator.together(call, () => request)).flatMap((reply) => reply ?? [])
      : await communicator.broadcast(call, request);
    const answers = this.#layouts.map((layout, agent) => {
      const [{ offsets, length }, { values }] = [
        layout.of(request.steps, request.observeAfter.length),
        replies[agent],
      ];
      communicator.expectLength(agent, values, length);
      return { values, offsets, sizes: layout.sizes };
    });
    if (this.layout.regions) this.roamers.learn(replies);
    return new RoundResult(this.plan, this.#trees, answers);
  }

  /** Of the living. */
  countOf(population: number): number {
    const { count, roaming } = this.plan.agents.populations[population];
    return roaming?.life ? sum(this.roamers.counts[population]) : count;
  }

  /** One for each column: by default, for each variable. */
  async summarize(
    population: number,
    {
      firstColumn = 0,
      columnCount = this.plan.agents.populations[population].variableCount,
      withHash = false,
    }: Partial<Summarized>,
  ): Promise<Summary[]> {
    if (this.plan.agents.populations[population].roaming)
      return this.roamers.summarize(population, { firstColumn, columnCount, withHash });
    const replies = await this.communicator.broadcast(SUMMARIZE, {
      population,
      firstColumn,
      columnCount,
      withHash,
    });
    const parts = replies.map(({ rows }) => rows);
    const fields = Object.entries(SUMMARY_FIELDS);
    this.split[population].forEach((range, agent) =>
      this.communicator.expectLength(
        agent,
        parts[agent],
        columnCount * fields.length * subtreesOf(range).length,
      ),
    );
    return Array.from({ length: columnCount }, (_, variable) => {
      const values = fields.map(([field, how], rank) => [
        field,
        this.#trees[population].reduce(parts, variable * fields.length + rank, how),
      ]);
      return Object.fromEntries(values) as Summary;
    });
  }
}
