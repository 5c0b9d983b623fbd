// What `explain` says of neighbours: who senses whom, what is published, and how large the halos and the ghosts are.
import { haloSizeOf, parcelCountOf, type HaloSize } from '../../../coordinator/numerical/halo-sizes.js';
import { listOf } from '../../base/suggest.js';
import {
  counted,
  formatBytes,
  formatCount,
  formatNumber,
  formatPercent,
  formatTable,
} from '../../base/words.js';
import { realBytesOf } from '../../kernel/precision.js';
import type { Plan } from '../../numerical/compiler/plan.js';
import type { Neighbourhood, NeighbourhoodOf } from '../../numerical/model/neighbourhoods.js';
import { columnName, formatExpression } from '../../numerical/model/spelling.js';
import type { Population, Swarm } from '../../numerical/model/swarm.js';
import { SensingCompiler } from '../../numerical/neighbours/compile.js';
import { reachesById } from '../../numerical/neighbours/id/reach.js';
import { mostMembersOf } from '../../numerical/neighbours/links/members.js';
import { planesIn, publishedOf } from '../../numerical/neighbours/plan.js';
import { viewsIn } from '../../numerical/roaming/plan.js';
import { forceLines } from './force-lines.js';
import { roamingLines } from './roaming-lines.js';

const AGENT_COUNTS = [2, 8, 64];

interface Reaching {
  /** Whether the members do. */
  readonly roams: boolean;
  /** How far from its agent's region a site can lie, if anything bounds that. */
  readonly band?: number;
}

function sentFor({ within }: NeighbourhoodOf<'at'>, own: Population, band?: number): string {
  if (band === 0) return 'so an agent is sent only the layers of its region';
  const radius = band ?? (own.grid && within);
  return radius === undefined
    ? 'which may be any, so every agent is sent all'
    : `so an agent is sent only the layers within ${formatNumber(radius)} of its ${own.grid ? 'sites' : 'region'}`;
}

function describe(near: Neighbourhood, own: Population, swarm: Swarm, { roams, band }: Reaching): string {
  const { name, count } = swarm.populations[near.of];
  if (near.kind === 'offsets') return `the sites of ${name} at ${counted(near.offsets.length, 'offset')}`;
  if (near.kind === 'links')
    return `replicas of ${name} by ${counted(near.links.members.length, 'link')}, up to ${formatCount(mostMembersOf(near.links))} for one${roams ? ', which roam, so every agent is sent all' : ''}`;
  if (near.kind === 'all') return `all replicas of ${name}, so every agent is sent all`;
  if (near.kind === 'at')
    return `the site of ${name} at [${near.point.map((each) => formatExpression(each, swarm, own)).join(', ')}], ${sentFor(near, own, band)}`;
  if (near.kind === 'inside') return `the replicas of ${name} in its cell`;
  if (near.kind === 'within' && near.nearest === 1)
    return `the nearest replica of ${name} within ${formatNumber(near.radius)}`;
  if (near.kind === 'within')
    return `the ${near.nearest ? `${near.nearest} nearest ` : ''}replicas of ${name} within ${formatNumber(near.radius)}`;
  const isAny =
    roams ||
    (count > 1 && reachesById(near.id, near.of, count).some(({ least, most }) => most - least + 1 >= count));
  return `the replica of ${name} with the id ${formatExpression(near.id, swarm, own)}${isAny ? ', which may be any, so every agent is sent all' : ''}`;
}

function haloLines(sizes: readonly HaloSize[], realBytes: number): string[] {
  const rows = sizes.map(({ values, peers, innerShare }, rank) => [
    String(AGENT_COUNTS[rank]),
    formatBytes(values * realBytes),
    formatCount(peers),
    formatPercent(innerShare),
  ]);
  return formatTable([['agents', "an agent's halo, each step", 'from peers', 'stepped meanwhile'], ...rows]);
}

function ghostLines(sizes: readonly HaloSize[], realBytes: number, parcels: number): string[] {
  const isKnown = sizes.every(({ ghosts }) => !Number.isNaN(ghosts));
  const rows = sizes.map(({ ghosts, ghostValues }, rank) => [
    String(AGENT_COUNTS[rank]),
    ...(isKnown
      ? [formatCount(Math.round(ghosts)), formatBytes(Math.round(ghostValues * realBytes))]
      : ['?', '?']),
    formatCount(parcels * (AGENT_COUNTS[rank] - 1)),
  ]);
  return [
    ...formatTable([['agents', "an agent's ghosts, each step", 'their bytes', 'parcels'], ...rows]),
    isKnown
      ? '  That is for the counts at the start, spread evenly over the space. Migrants come on top.'
      : '  The space has no size, so only a run can tell the ghosts: vesicle profile measures them.',
  ];
}

export function neighbourLines(swarm: Swarm, plan: Plan): string[] {
  const { populations, precision } = plan.agents;
  const [realBytes, compiler] = [realBytesOf(precision), new SensingCompiler(swarm, precision)];
  const [sizes, parcels] = [
    AGENT_COUNTS.map((agents) => haloSizeOf(plan, agents)),
    parcelCountOf(plan.agents),
  ];
  const [hasForces, hasGhosts] = [
    populations.some(({ forces }) => forces),
    viewsIn(populations).some(({ isSensed }) => isSensed),
  ];
  return [
    ...swarm.populations.flatMap((own, population) => {
      const published = publishedOf(populations, population).map((index) => columnName(own, index));
      const bands = compiler.bandsOf(population);
      return [
        ...(own.neighbourhoods ?? []).map(
          (near) =>
            `  ${own.name} senses as ${near.name} ${describe(near, own, swarm, { roams: !!populations[near.of].roaming, band: bands.get(near) })}.`,
        ),
        ...forceLines(swarm, plan, population),
        ...(published.length > 0
          ? [
              `  ${own.name} publishes ${listOf(published)}: ${formatBytes(published.length * realBytes)} a replica.`,
            ]
          : []),
        ...roamingLines(swarm, plan, population),
      ];
    }),
    ...((parcels === 0 && !hasForces) || planesIn(populations).length > 0 ? haloLines(sizes, realBytes) : []),
    ...(parcels > 0 && (hasGhosts || !hasForces) ? ghostLines(sizes, realBytes, parcels) : []),
    ...(hasForces
      ? [
          '  What agents exchange for a force depends on where its bodies are. A run with --agents reports it.',
        ]
      : []),
  ];
}
