// Compiles a population's neighbourhoods: their members for its step, and the plan of what it must be sent.
import { NOWHERE, type Value } from '../../kernel/kernel.js';
import type { Precision } from '../../kernel/precision.js';
import type { Lowering, Surroundings } from '../compiler/lowering.js';
import { number } from '../model/expression.js';
import { extentsOf, ownCoordinate } from '../model/geometry.js';
import { MAX_AXES } from '../model/limits.js';
import type { Neighbourhood, NeighbourhoodOf } from '../model/neighbourhoods.js';
import { isInField, partsOfInputs, sensedVariables, usedNeighbourhoods } from '../model/reads.js';
import { idCountOf, type Population, type Swarm } from '../model/swarm.js';
import { radiusOf, RoamingCompiler } from '../roaming/compile.js';
import { everyMember } from './all/members.js';
import { memberAt } from './at/members.js';
import { memberById } from './id/members.js';
import { reachesById } from './id/reach.js';
import { membersInside } from './inside/members.js';
import { membersByLink, mostMembersOf } from './links/members.js';
import { viewedAt, type Member, type Members, type Sensing } from './members.js';
import { interiorOf, membersByOffset, reachesByOffset } from './offsets/members.js';
import { planesOf, reachOfAll, type Interior, type Plane, type Reach, type SensingPlan } from './plan.js';
import { membersWithin } from './within/members.js';
import { reachBetweenGrids, siteAround, siteCountWithin } from './within/sites.js';

/** In the order of the plan's lists. */
export const linkedBy = (own: Population): NeighbourhoodOf<'links'>[] =>
  usedNeighbourhoods(own).filter((each) => each.kind === 'links');

export class SensingCompiler {
  readonly planes: readonly Plane[];
  readonly roaming: RoamingCompiler;
  /** In planes, which a population that roams does not have. */
  readonly #published: readonly (readonly number[])[];

  constructor(
    private readonly swarm: Pick<Swarm, 'populations'>,
    private readonly precision: Precision,
  ) {
    this.roaming = new RoamingCompiler(swarm, precision);
    this.#published = sensedVariables(swarm).map((columns, population) =>
      this.roaming.plans[population] ? [] : columns,
    );
    this.planes = planesOf(this.#published);
  }

  /** The neighbourhoods that a kernel loops over, but for links: those of fixed replicas, and those of a view. */
  #listsOf(own: Population): Record<'counted' | 'searched', Neighbourhood[]> {
    const listed = usedNeighbourhoods(own).filter(({ kind }) => ['all', 'within', 'inside'].includes(kind));
    return {
      counted: listed.filter((near) => !this.roaming.searchOf(near)),
      searched: listed.filter((near) => this.roaming.searchOf(near)),
    };
  }

  /** Those of the fixed replicas whose variables are read. */
  #readBy(own: Population): Neighbourhood[] {
    const parts = own.neighbourhoods ? partsOfInputs(own) : [];
    const read = new Set(
      parts.flatMap((part) =>
        part.kind === 'member' && part.part === 'variable' ? own.neighbourhoods?.[part.neighbourhood] : [],
      ),
    );
    return usedNeighbourhoods(own).filter(
      (near) => (read.has(near) || near.kind === 'within') && this.#published[near.of].length > 0,
    );
  }

  /** How far from its agent's region a replica senses each of some grids. */
  bandsOf(population: number): Map<Neighbourhood, number> {
    const [own, position] = [
      this.swarm.populations[population],
      this.roaming.plans[population]?.position.at(-1),
    ];
    return new Map(
      this.#readBy(own).flatMap((near): [Neighbourhood, number][] => {
        const last = near.kind === 'at' ? near.point.at(-1) : undefined;
        const radius = last?.kind === 'old' && last.index === position ? 0 : radiusOf(near);
        return position === undefined || radius === undefined ? [] : [[near, radius]];
      }),
    );
  }

  /** Nothing, for a population that neither senses, is sensed nor roams. */
  planOf(population: number): Omit<SensingPlan, 'interior'> | undefined {
    const [own, published] = [this.swarm.populations[population], this.#published[population]];
    const isAlone =
      usedNeighbourhoods(own).length + published.length === 0 && !isInField(this.swarm, population);
    if (isAlone && !this.roaming.roams(own)) return undefined;
    const [read, bands, { counted, searched }] = [
      this.#readBy(own),
      this.bandsOf(population),
      this.#listsOf(own),
    ];
    return {
      published,
      lists: linkedBy(own).map((each) => ({
        of: each.of,
        columnCount: each.columns.length,
        readsMembers: read.includes(each),
        meanMembers: each.links.members.length / own.count,
        mostMembers: mostMembersOf(each.links),
      })),
      everyone: counted.map((near) => {
        const { count, grid } = this.swarm.populations[near.of];
        return near.kind === 'within'
          ? siteCountWithin(grid?.axes ?? [], near.radius, this.precision)
          : count;
      }),
      searches: searched.flatMap((near) => this.roaming.searchOf(near) ?? []),
      banded: Array.from(bands.keys(), ({ of }) => of),
      reaches: read.flatMap((near) => (bands.has(near) ? [] : this.#reachesOf(own, near))),
    };
  }

  #reachesOf({ grid }: Population, near: Neighbourhood): Reach[] {
    const [{ of }, members, radius] = [near, this.swarm.populations[near.of], radiusOf(near)];
    if (near.kind === 'links') return [];
    if (near.kind === 'offsets') return reachesByOffset(grid?.axes ?? [], near.offsets, of);
    if (near.kind === 'id') return reachesById(near.id, of, members.count);
    return [
      grid && members.grid && radius !== undefined
        ? reachBetweenGrids(grid.axes, members.grid.axes, of, radius, this.precision)
        : reachOfAll(of, members.count),
    ];
  }

  interiorOf(population: number): Omit<Interior, 'step'> | undefined {
    const own = this.swarm.populations[population];
    const offsets = usedNeighbourhoods(own).flatMap((each) => (each.kind === 'offsets' ? each.offsets : []));
    return own.grid && interiorOf(own.grid.axes, offsets);
  }

  #viewedAt({ builder }: Pick<Sensing, 'builder'>, view: number, place: Value): Member {
    return viewedAt(builder, { view, fieldOf: (column) => this.roaming.fieldOf(view, column) }, place);
  }

  #sensingOf(near: Neighbourhood, lowering: Lowering): Sensing {
    const [{ builder }, view] = [lowering, this.roaming.searchOf(near)?.view];
    const among = idCountOf(this.swarm.populations[near.of]);
    const planeOf = (column: number): number =>
      this.planes.findIndex((each) => each.population === near.of && each.column === column);
    const withId = (id: Value): Member => {
      if (view === undefined)
        return {
          id,
          isThere: builder.literal('truth', 1),
          read: (_, column) => builder.sense('published', planeOf(column), id),
        };
      const place = builder.sense('placeOf', view, id);
      return {
        ...this.#viewedAt(lowering, view, place),
        id,
        isThere: builder.apply('wholeLess', place, builder.literal('whole', NOWHERE)),
      };
    };
    return {
      builder,
      among,
      planeOf,
      withId,
      lower: (expression, member) => lowering.valueWith(member && { ...member, among }, expression),
    };
  }

  #ofList(
    own: Population,
    neighbourhood: number,
    near: NeighbourhoodOf<'all' | 'within' | 'inside'>,
    sensing: Sensing,
  ): Members {
    const [{ builder, lower, withId }, theirs, search] = [
      sensing,
      this.swarm.populations[near.of],
      this.roaming.searchOf(near),
    ];
    const { counted, searched } = this.#listsOf(own);
    const list = [...linkedBy(own), ...counted, ...searched].indexOf(near);
    const point = (near.kind === 'all' ? [] : (extentsOf(own) ?? [])).map((_, axis) =>
      ownCoordinate(own, axis),
    );
    const padded = Array.from({ length: MAX_AXES }, (_, axis) => lower(point.at(axis) ?? number(0)));
    const candidate = search
      ? this.#viewedAt(sensing, search.view, builder.sense('nearby', list, ...padded))
      : near.kind === 'within'
        ? siteAround(sensing, list, theirs.grid?.axes ?? [], near.radius, point)
        : withId(builder.sense('member', list));
    if (near.kind === 'within')
      return membersWithin(sensing, list, candidate, near, { neighbourhood, own, theirs });
    if (near.kind === 'inside')
      return membersInside(sensing, list, candidate, { neighbourhood, axes: own.grid?.axes ?? [], theirs });
    const length = search ? builder.sense('degree', list) : builder.literal('whole', theirs.count);
    return everyMember(sensing, list, candidate, length, theirs === own && !near.withSelf);
  }

  /** With `interior`, they are those of a site in it. */
  membersOf(own: Population, interior?: Pick<Interior, 'least'>): Surroundings['members'] {
    const { neighbourhoods, grid } = own;
    if (!neighbourhoods) return undefined;
    return (index, lowering) => {
      const near = neighbourhoods[index];
      const sensing = this.#sensingOf(near, lowering);
      switch (near.kind) {
        case 'offsets':
          return membersByOffset(sensing, grid?.axes ?? [], near.offsets, interior);
        case 'id':
          return memberById(sensing, lowering.keyOf(near.id, 'replica'));
        case 'links':
          return membersByLink(sensing, linkedBy(own).indexOf(near), mostMembersOf(near.links));
        case 'at':
          return memberAt(sensing, near, this.swarm.populations[near.of].grid?.axes ?? [], own);
        case 'all':
        case 'within':
        case 'inside':
          return this.#ofList(own, index, near, sensing);
      }
    };
  }
}
