// The halos and the ghosts that a split would have, worked out without any agents.
import { sum } from '../../src/base/sum.js';
import type { AgentPlan, Plan } from '../../src/numerical/compiler/plan.js';
import { blockCountIn, sizeOf } from '../../src/numerical/engines/blocks.js';
import { MOST_DIRECT } from '../../src/numerical/forces/method.js';
import { forcesIn } from '../../src/numerical/forces/plan.js';
import { valueCountOf, wantsOf } from '../../src/numerical/neighbours/routes.js';
import { sectionsOf } from '../../src/numerical/neighbours/sections.js';
import { innerAndOuter } from '../../src/numerical/neighbours/spans.js';
import { hasBirths, roamersOf } from '../../src/numerical/roaming/plan.js';
import { ghostCountsOf, ghostWidthOf } from './ghost-counts.js';
import { wantsByHolder } from './halos.js';
import { bandsOf, mapsOf, terrainOf } from './roaming/maps.js';
import { regionsFor } from './roaming/regions.js';
import { rangesOf, splitByWeight } from './split.js';

export interface HaloSize {
  /** Of fixed replicas, that an agent is sent in each step. */
  readonly values: number;
  readonly peers: number;
  /** The share of its blocks that it steps while those travel. */
  readonly innerShare: number;
  /** Of all populations that roam, and their values. Both are NaN in a space without a size. */
  readonly ghosts: number;
  readonly ghostValues: number;
}

/** The parcels of a force, as forces/field.ts sends them: with a tree, for two rounds of probes. A box takes one more. */
const FORCE_PARCELS = { direct: 2, tree: 9 };

/** How many an agent sends each other one in a step: migrants and ghosts, the ids of parents, and those of forces. */
export const parcelCountOf = (plan: AgentPlan): number =>
  Number(roamersOf(plan).length > 0) +
  Number(hasBirths(plan)) +
  sum(
    forcesIn(plan).map(({ sourceCount, box }) =>
      sourceCount <= MOST_DIRECT ? FORCE_PARCELS.direct : FORCE_PARCELS.tree + Number(!!box),
    ),
  );

/** Few enough to be quick, and enough that one region lies away from every edge. */
const MOST_COMPARED_REGIONS = 64;

/** Of the largest among some of so many equal agents, but for those that hold nothing. */
export function haloSizeOf(whole: Plan, agents: number): HaloSize {
  const [{ agents: plan, links: lists }, weights] = [whole, new Array<number>(agents).fill(1)];
  const split = splitByWeight(plan.populations, weights);
  const links = lists.map((own) => own.map((list) => ({ ...list, firstId: 0 })));
  const widths = plan.populations.flatMap(({ roaming }) => (roaming ? ghostWidthOf(roaming) : []));
  const regions = widths.length > 0 ? regionsFor(weights, terrainOf(whole)) : undefined;
  const holders = [...weights.keys()].filter((agent) => regions ?? blockCountIn(rangesOf(split, agent)) > 0);

  const halos = Array.from(
    new Set([0, holders.length >> 1, holders.length - 1].map((rank) => holders[rank])),
    (agent) => {
      const [ranges, bands] = [rangesOf(split, agent), regions && bandsOf(whole, regions.boxes[agent])];
      const sections = sectionsOf({ plan, ranges, links, bands, agentsOnHost: 1 });
      const [wants, { inner, outer }] = [wantsOf(sections), innerAndOuter(plan, sections)];
      return {
        values: valueCountOf(plan, wants),
        peers: wantsByHolder(plan, split, wants)?.size ?? 0,
        innerShare: sum(inner.map(sizeOf)) / sum([...inner, ...outer].map(sizeOf)) || 0,
      };
    },
  );
  const maps = regions && mapsOf(whole, split, regions);
  const ghosts = holders.slice(0, maps ? MOST_COMPARED_REGIONS : 1).map((agent) => {
    const counts = maps ? ghostCountsOf(whole, maps, agent, agents) : [];
    return { ghosts: sum(counts), ghostValues: sum(counts.map((count, rank) => count * widths[rank])) };
  });
  return {
    ...halos.reduce((a, b) => (b.values > a.values ? b : a)),
    ...ghosts.reduce((a, b) => (b.ghostValues > a.ghostValues ? b : a)),
  };
}
