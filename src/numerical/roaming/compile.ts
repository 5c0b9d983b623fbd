// Decides which populations roam, and gives them the views that their neighbours need.
import type { Precision } from '../../kernel/precision.js';
import { extentsOf, safeReach } from '../model/geometry.js';
import { isSearched, spacingOf, type Neighbourhood } from '../model/neighbourhoods.js';
import { isInField, sensedVariables, usedNeighbourhoods } from '../model/reads.js';
import type { Population, Swarm } from '../model/swarm.js';
import type { SearchPlan } from '../neighbours/plan.js';
import { cellsForRadius, cellsForSites, searchAlong } from './cells.js';
import { fieldsIn, viewsIn, type RoamingPlan, type View, type ViewPlan } from './plan.js';

/** Radii that differ by no more share a view. */
const MOST_SHARED_RATIO = 2;

/** Where the space has no size, a search is guessed to meet so many. */
const GUESSED_MEMBERS = 30;

export interface Use {
  readonly own: Population;
  readonly near: Neighbourhood;
}

/** How far from a replica its members can stand, if anything says so. */
export const radiusOf = (near: Neighbourhood): number | undefined =>
  near.kind === 'within' ? near.radius : near.kind === 'at' ? near.within : undefined;

export class RoamingCompiler {
  readonly uses: readonly Use[];
  /** By population. */
  readonly plans: readonly (Pick<RoamingPlan, 'position' | 'views'> | undefined)[];
  readonly views: readonly View[];
  /** Each has its view's rank among those of the members' population. */
  readonly #searches = new Map<Neighbourhood, SearchPlan>();

  constructor(
    private readonly swarm: Pick<Swarm, 'populations'>,
    private readonly precision: Precision,
  ) {
    const [{ populations }, sensed] = [swarm, sensedVariables(swarm)];
    this.uses = populations.flatMap((own) => usedNeighbourhoods(own).map((near) => ({ own, near })));
    this.plans = populations.map((own, population) => this.#planOf(own, population, sensed[population]));
    this.views = viewsIn(this.plans.map((roaming) => ({ roaming })));
  }

  #planOf(own: Population, population: number, sensed: readonly number[]): RoamingCompiler['plans'][number] {
    const ofIt = this.uses.filter(({ near }) => near.of === population);
    const radii = this.uses.flatMap((use) => (use.own === own ? (radiusOf(use.near) ?? []) : []));
    const isPlaced =
      own.motion &&
      (radii.length > 0 || ofIt.some(({ near }) => isSearched(near)) || isInField(this.swarm, population));
    if (!isPlaced && !own.life) return undefined;
    const position = isPlaced ? own.motion.position : [];
    const views: ViewPlan[] = [];
    const columns = [...new Set([...position, ...sensed])];

    for (const uses of this.#sharing(ofIt.filter(({ near }) => isSearched(near))))
      views.push({ axes: this.#axesFor(own, uses, views.length), columns, isSensed: true });
    if (isPlaced && views.length === 0 && radii.length > 0) {
      const cells = cellsForRadius(own.motion.axes, Math.max(...radii), own.count, this.precision);
      views.push({ axes: cells.map((each) => ({ ...each, mostCells: 1 })), columns: [], isSensed: false });
    }
    const byId = ofIt.filter(({ near }) => !isSearched(near));
    for (const { near } of byId)
      this.#searches.set(near, { view: views.length, axes: [], meanMembers: own.count });
    if (byId.length > 0 || views.length === 0)
      views.push({ axes: [], columns: byId.length > 0 ? sensed : [], isSensed: byId.length > 0 });
    return { position, views };
  }

  /** Groups searches by the cells that suit them. In each group the widest comes first. */
  #sharing(uses: readonly Use[]): Use[][] {
    const groups: Use[][] = [];
    const widthOf = ({ near }: Use): number => radiusOf(near) ?? -1;
    for (const use of uses.toSorted((a, b) => widthOf(b) - widthOf(a))) {
      const group = groups.find(([first]) =>
        use.near.kind === 'inside'
          ? first.near.kind === 'inside' && first.own === use.own
          : widthOf(first) <= MOST_SHARED_RATIO * widthOf(use),
      );
      if (group) group.push(use);
      else groups.push([use]);
    }
    return groups;
  }

  #axesFor(members: Population, uses: readonly Use[], view: number): ViewPlan['axes'] {
    const [{ precision }, extents, [widest]] = [this, extentsOf(members) ?? [], uses];
    const sites = widest.near.kind === 'inside' ? widest.own.grid?.axes : undefined;
    const cells = sites
      ? cellsForSites(sites, precision)
      : cellsForRadius(extents, radiusOf(widest.near) ?? 0, members.count, precision);
    const searches = uses.map(({ near }): SearchPlan => {
      const radii = sites?.map((axis) => spacingOf(axis) / 2) ?? extents.map(() => radiusOf(near) ?? 0);
      const areInSpace = extents.map(({ wraps }) => wraps || !!sites);
      const radius = Math.max(
        ...extents.map((extent, axis) =>
          safeReach(sites ? Math.hypot(...radii) : radii[0], 'f32', areInSpace[axis] ? extent : undefined),
        ),
      );
      const share = extents.reduce((all, { size }, axis) => all * Math.min(1, (2 * radii[axis]) / size), 1);
      const search = {
        view,
        axes: extents.map((extent, axis) =>
          searchAlong(cells[axis], extent, radii[axis], precision, areInSpace[axis]),
        ),
        radius: radius < Infinity ? radius : undefined,
        meanMembers:
          extents[0].size === Infinity
            ? Math.min(members.count, GUESSED_MEMBERS)
            : 1 + members.count * (share || 0),
      };
      this.#searches.set(near, search);
      return search;
    });
    return cells.map((each, axis) => ({
      ...each,
      mostCells: Math.max(...searches.map(({ axes }) => axes[axis].mostCells)),
    }));
  }

  /** Nothing, unless its members roam. */
  searchOf(near: Neighbourhood): SearchPlan | undefined {
    const search = this.#searches.get(near);
    return (
      search && {
        ...search,
        view: this.views.findIndex(({ population }) => population === near.of) + search.view,
      }
    );
  }

  fieldOf(view: number, column: number): number {
    return fieldsIn(this.views).findIndex((each) => each.view === view && each.column === column);
  }

  roams(own: Population): boolean {
    return this.plans[this.swarm.populations.indexOf(own)] !== undefined;
  }
}
