// One force on one agent, and the stages of its step: count, sample, build, share the top, calibrate, exchange, sum.
import { ascendingOrder } from '../../base/ascending.js';
import { concatenated, takenFrom } from '../../base/collections.js';
import { addedUp, sum } from '../../base/sum.js';
import type { FloatArray } from '../../kernel/precision.js';
import { mix } from '../../math/mix.js';
import type { Box } from '../roaming/boxes.js';
import type { Moment } from '../roaming/engine.js';
import { calibrate, probeCountOf, typicalSizesOf, type Sizes } from './calibration.js';
import { CELL, cellOf, cellsOf, sampledShareOf, type Cells } from './cells.js';
import type { Built, Census, ForceEngine } from './engine.js';
import { excerptFor, graftOf, type Grown } from './essential.js';
import { bodiesOf, noBodies, type Exchange } from './exchange.js';
import { AXES } from './expansion.js';
import { MOST_DIRECT, type Method } from './method.js';
import { ROLES, type Role } from './plan.js';
import type { StageTimer } from './stages.js';
import { topOf } from './top.js';
import {
  bodiesAt,
  BODY_WIDTH,
  joinedBodies,
  LAX,
  leafOf,
  LINK,
  NODE,
  type Bodies,
  type Strictness,
} from './tree.js';
import { waveSumsOf } from './wave-sums.js';

/** About so many targets are checked against a direct sum. The first of them are the probes. */
const CHECKED_COUNT = 256;

const LARGEST_HASH = 2 ** 32 - 1;

/** Bodies from all agents, in an order that their ids decide. */
export interface Sample extends Bodies {
  /** The agent that has each. */
  readonly holders: Uint32Array;
}

/** What the last step leaves for the measuring of its error. */
export interface Summed {
  readonly checked: Sample;
  readonly rank: number;
  readonly strictness: Strictness;
  readonly typical: Sizes;
  /** All the sources, where they were summed directly. */
  readonly direct?: Bodies;
}

const boundsAround = (boxes: readonly Box[]): Box =>
  boxes[0].map((_, face) => (face % 2 === 0 ? Math.min : Math.max)(...boxes.map((box) => box[face])));

export const ranksHeldBy = (holders: Uint32Array, agent: number): number[] =>
  [...holders.keys()].filter((rank) => holders[rank] === agent);

/** [first, end] of the bodies of each branch that has any. */
function spansOf({ links }: Built): Uint32Array {
  const spans: number[] = [];
  for (let at = 0; at < links.length; at += LINK.width)
    if (links[at + LINK.end] > 0) spans.push(links[at + LINK.first], links[at + LINK.end]);
  return new Uint32Array(spans);
}

export class Field {
  last: Summed | undefined;

  constructor(
    readonly method: Method,
    readonly engine: ForceEngine,
    private readonly timer: StageTimer,
  ) {}

  /** By agent. */
  async #census(moment: Moment, exchange: Exchange): Promise<Record<Role, Census[]>> {
    const own = await this.engine.collect(moment);
    const numbers = Float64Array.from(ROLES.flatMap((role) => [own[role].count, ...own[role].bounds]));
    const all = await this.timer.exchanging(() => exchange.share(numbers));
    const [sources, targets] = ROLES.map((_, role) =>
      all.map((each) => ({ count: each[7 * role], bounds: [...each.subarray(7 * role + 1, 7 * role + 7)] })),
    );
    return { sources, targets };
  }

  /** `shares` are those of the bodies that are to be in it. */
  async #samples(shares: Record<Role, number>, exchange: Exchange): Promise<Record<Role, Sample>> {
    const pick = (role: Role): Promise<Bodies> =>
      this.engine.pick(role, Math.floor(Math.min(1, shares[role]) * LARGEST_HASH));
    const [own, checked] = [await pick('sources'), await pick('targets')];
    const all = await this.timer.exchanging(() =>
      exchange.swap(() => [own.values, own.ids, checked.values, checked.ids]),
    );
    const joined = (parts: readonly Bodies[], keysOf: (ids: Uint32Array) => Uint32Array): Sample => {
      const bodies = joinedBodies(this.method.Reals, parts);
      const [order, holders] = [
        ascendingOrder(keysOf(bodies.ids)),
        concatenated(
          Uint32Array,
          parts.map(({ ids }, agent) => new Uint32Array(ids.length).fill(agent)),
        ),
      ];
      return { ...bodiesAt(bodies, order), holders: takenFrom(holders, order) };
    };
    return {
      sources: joined(
        all.map(([values, ids]) => bodiesOf(values, ids)),
        (ids) => ids,
      ),
      targets: joined(
        all.map(([, , values, ids]) => bodiesOf(values, ids)),
        (ids) => ids.map(mix),
      ),
    };
  }

  /** Each source goes to the agent that builds its branch. */
  async #arrivals(cells: Cells, exchange: Exchange): Promise<Bodies> {
    if (exchange.agentCount === 1) return noBodies(this.method.Reals);
    const [leavers, going] = [
      await this.engine.leavers(cells),
      Array.from({ length: exchange.agentCount }, (): number[] => []),
    ];
    for (let body = 0; body < leavers.ids.length; body++)
      going[cells.owners[cells.words[CELL.width * cellOf(cells, leavers, body) + CELL.branch]]].push(body);
    const all = await exchange.swap((agent) => {
      const { values, ids } = bodiesAt(leavers, new Uint32Array(going[agent]));
      return [values, ids];
    });
    return joinedBodies(
      this.method.Reals,
      all.map(([values, ids]) => bodiesOf(values, ids)),
    );
  }

  async #grow(sample: Sample, bounds: Box, exchange: Exchange): Promise<Grown> {
    const { method, engine, timer } = this;
    const cells = cellsOf(sample, sample.holders, bounds, method, exchange.rank);
    const built = await engine.build(cells, await timer.exchanging(() => this.#arrivals(cells, exchange)));
    const all = await timer.exchanging(() => exchange.swap(() => [built.nodes]));
    const [roots, taken] = [new method.Reals(method.stride * cells.owners.length), all.map(() => 0)];
    for (let branch = 0, at = 0; branch < cells.owners.length; branch++) {
      const owner = cells.owners[branch];
      const nodes = all[owner][0];
      for (let field = 0; field < method.stride; field++) roots[at++] = nodes[taken[owner] + field];
      taken[owner] += method.stride;
    }
    return { cells, built, top: topOf(cells, roots, method) };
  }

  /** `boxes` are by agent, and hold its targets. */
  async #fetch(
    boxes: readonly (readonly Box[])[],
    strictness: Strictness,
    grown: Grown,
    exchange: Exchange,
  ): Promise<void> {
    const { method, engine } = this;
    const own = await engine.branches();
    const all = await exchange.swap((agent) => {
      const { heads, nodes, links, bodies } = excerptFor(
        agent === exchange.rank ? [] : boxes[agent],
        strictness,
        own,
        grown,
        method,
      );
      return [heads, nodes, links, bodies.values, bodies.ids];
    });
    const excerpts = all.map(([heads, nodes, links, values, ids]) => ({
      heads,
      nodes,
      links,
      bodies: bodiesOf(values, ids),
    }));
    const { tree, root } = graftOf(excerpts, grown, method);
    await engine.graft(tree, root);
  }

  /** Gives [probe][level][pull]. Each probe is walked by the agent that has it. */
  async #probe(
    probes: Sample,
    levels: readonly Strictness[],
    grown: Grown,
    exchange: Exchange,
  ): Promise<Float64Array> {
    const [{ engine, timer }, holders] = [this, probes.holders];
    const held = Array.from({ length: exchange.agentCount }, (_, agent) => ranksHeldBy(holders, agent));
    const pointOf = (probe: number): Box =>
      AXES.flatMap((axis) => [0, 1].map(() => probes.values[BODY_WIDTH * probe + axis]));
    if (exchange.agentCount > 1)
      await timer.exchanging(() =>
        this.#fetch(
          held.map((own) => own.map(pointOf)),
          levels[levels.length - 1],
          grown,
          exchange,
        ),
      );
    const own = await engine.probe(bodiesAt(probes, held[exchange.rank]), levels);
    const [all, width] = [
      await timer.exchanging(() => exchange.swap((): [FloatArray] => [own])),
      BODY_WIDTH * levels.length,
    ];
    const pulls = new Float64Array(width * holders.length);
    all.forEach(([some], agent) =>
      held[agent].forEach((probe, rank) =>
        pulls.set(some.subarray(width * rank, width * (rank + 1)), width * probe),
      ),
    );
    return pulls;
  }

  /** `spans` are of this agent's share of the sources, and `weight` is that of them all. */
  async #tuneWaves(spans: Uint32Array, weight: number, exchange?: Exchange): Promise<void> {
    const [{ engine, timer }, { ewald }] = [this, this.method];
    if (!ewald) return;
    const own = await waveSumsOf(engine, ewald, spans, weight);
    const all = exchange ? await timer.exchanging(() => exchange.share(own)) : [own];
    await engine.setWaves(ewald.wavesOf(addedUp(all)));
  }

  /** Gives every target of this agent its pull. All agents call it together. */
  async sum(moment: Moment, exchange: Exchange): Promise<void> {
    const { method, engine, timer } = this;
    this.last = undefined;
    timer.enter('building');
    const census = await this.#census(moment, exchange);
    const [sourceCount, targetCount] = ROLES.map((role) => sum(census[role].map(({ count }) => count)));
    if (targetCount === 0) return;
    const isDirect = sourceCount <= MOST_DIRECT;
    const { sources, targets: checked } = await this.#samples(
      { sources: isDirect ? 1 : sampledShareOf(sourceCount), targets: CHECKED_COUNT / targetCount },
      exchange,
    );
    const everywhere = boundsAround([...census.sources, ...census.targets].map(({ bounds }) => bounds));
    const summed = {
      checked,
      rank: exchange.rank,
      typical: typicalSizesOf(sources, sourceCount, everywhere, method),
    };

    if (isDirect) {
      await engine.graft(leafOf(sources, method.stride), 0);
      await this.#tuneWaves(Uint32Array.of(0, sourceCount), 0);
      timer.enter('summing');
      await engine.sum(LAX);
      this.last = { ...summed, strictness: LAX, direct: sources };
      return;
    }

    const grown = await this.#grow(
      sources,
      boundsAround(census.sources.map(({ bounds }) => bounds)),
      exchange,
    );
    if (method.ewald) await this.#tuneWaves(spansOf(grown.built), grown.top.nodes[NODE.weight], exchange);
    if (exchange.agentCount === 1) {
      const { tree, root } = graftOf([], grown, method);
      await engine.graft(tree, root);
    }
    timer.enter('summing');
    const probes = { ...checked, holders: checked.holders.subarray(0, probeCountOf(targetCount)) };
    const strictness = await calibrate(method, summed.typical, (levels) =>
      this.#probe(probes, levels, grown, exchange),
    );
    const regions = census.targets.map(({ count, bounds }) => (count > 0 ? [bounds] : []));
    if (exchange.agentCount > 1)
      await timer.exchanging(() => this.#fetch(regions, strictness, grown, exchange));
    await engine.sum(strictness, grown.cells);
    this.last = { ...summed, strictness };
  }
}
