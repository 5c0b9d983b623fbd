// Keeps the views' tables fitted to where an agent's replicas are. That needs a look at them, and so is done only now and then.
import { replicasIn } from '../engines/blocks.js';
import type { PartitionSetup } from '../engines/engine.js';
import type { Crowd } from './crowd.js';
import { viewsIn } from './plan.js';
import { baseOfIds, tableOfCells, tableOfIds, type Table } from './tables.js';

const SAMPLE_SIZE = 512;
const MOST_STEPS_BETWEEN = 128;
/** A change in the number of rows by this factor calls for a new fit. */
const MOST_DRIFT = 1.5;
/** Fewer rows count as so many. */
const FEW_ROWS = 64;

export class TableFitter {
  #tables: readonly Table[] = [];
  /** For each crowd at the last fit: its rows, and the id up to which its tables reach. */
  #fitted: readonly { length: number; endId: number }[] = [];
  #steps = 0;
  #nextFit = 0;

  constructor(
    private readonly setup: PartitionSetup,
    private readonly crowds: readonly Crowd[],
  ) {}

  /** The replicas may now be anywhere, and may spread fast. */
  forget(): void {
    [this.#steps, this.#nextFit] = [0, 0];
  }

  #lengthOf({ engine, population }: Crowd): number {
    return Math.max(FEW_ROWS, engine.lengthOf(population));
  }

  #hasDrifted(crowd: Crowd, rank: number): boolean {
    const [{ length, endId }, now] = [this.#fitted[rank], this.#lengthOf(crowd)];
    return now > MOST_DRIFT * length || length > MOST_DRIFT * now || crowd.nextId > endId;
  }

  /** A sparse population in a small table would send its many searchers to cells that are far away. */
  #searcherCountOf(view: number): number {
    const { plan, ranges } = this.setup;
    return plan.populations.reduce((most, { count, sensing }, population) => {
      if (!sensing?.searches.some((search) => search.view === view)) return most;
      return Math.max(
        most,
        this.crowds.find((crowd) => crowd.population === population)?.count ??
          replicasIn(ranges[population], count),
      );
    }, 0);
  }

  /** For each view. It is called once in each step. */
  async tables(): Promise<readonly Table[]> {
    const { crowds } = this;
    if (this.#steps++ < this.#nextFit && !crowds.some((crowd, rank) => this.#hasDrifted(crowd, rank)))
      return this.#tables;
    this.#nextFit = this.#steps + Math.min(MOST_STEPS_BETWEEN, 3 * this.#steps);
    const [tables, fitted] = [new Array<Table>(), []] as [Table[], { length: number; endId: number }[]];
    for (const crowd of crowds) {
      const [{ ids, positions }, length, { nextId, plan }] = [
        await crowd.sample(SAMPLE_SIZE),
        this.#lengthOf(crowd),
        crowd,
      ];
      const base = plan.roaming.life ? (baseOfIds(ids, nextId, length) ?? nextId) : 0;
      const endId = Math.min(plan.roaming.idCount, nextId + Math.max(FEW_ROWS, nextId - base));
      crowd.baseId = base;
      fitted.push({ length, endId });
      for (const view of viewsIn([plan]))
        tables.push(
          view.axes.length > 0
            ? tableOfCells(view, positions, Math.max(length, this.#searcherCountOf(tables.length)))
            : tableOfIds(base, endId, length),
        );
    }
    this.#fitted = fitted;
    return (this.#tables = tables);
  }
}
