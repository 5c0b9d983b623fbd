// Gives each replica that divides its child. The children take the next ids, in the order of their parents' ids.
import { ascendingOrder } from '../../base/ascending.js';
import { concatenated, counting } from '../../base/collections.js';
import { OverflowError } from '../../base/errors.js';
import type { Crowd } from './crowd.js';
import type { Picked } from './engine.js';
import { swapParcels, type Mesh } from './parcels.js';
import { FATES } from './plan.js';

function takeIds(crowd: Crowd, count: number): void {
  const { idCount } = crowd.plan.roaming;
  if (crowd.nextId + count > idCount) throw new OverflowError(crowd.population, idCount);
  crowd.nextId += count;
}

/** `others` are the parents on the other agents. */
async function bear(crowd: Crowd, parents: Picked, others: readonly Uint32Array[]): Promise<void> {
  const { engine, population, nextId } = crowd;
  const order = ascendingOrder(concatenated(Uint32Array, [parents.ids, ...others]));
  takeIds(crowd, order.length);
  const ids = new Uint32Array(parents.ids.length);
  for (let rank = 0; rank < order.length; rank++)
    if (order[rank] < ids.length) ids[order[rank]] = nextId + rank;
  const first = engine.lengthOf(population);
  await engine.duplicate(population, parents.rows);
  await engine.write(
    population,
    counting(first, first + ids.length),
    crowd.rowColumns,
    crowd.rowValuesOf(ids, FATES.child),
  );
}

/** There must be a crowd. */
export async function bearChildren(
  crowds: readonly Crowd[],
  step: number,
  mesh: Mesh | undefined,
  onArrival: () => void,
): Promise<void> {
  const [{ engine }] = crowds;
  if (!mesh && engine.bear) {
    for (const crowd of crowds)
      await engine.bear(crowd.population, {
        base: crowd.baseId,
        next: crowd.nextId,
        take: (count) => takeIds(crowd, count),
      });
    return;
  }
  const parents: Picked[] = [];
  for (const { population } of crowds) parents.push(await engine.pick(population, { fate: FATES.parent }));
  const parcels = { step, Kind: Uint32Array, widths: crowds.map(() => 1) };
  const others = mesh
    ? await swapParcels<Uint32Array>(mesh, parcels, () => parents.map(({ ids }) => ids))
    : [];
  onArrival();
  for (const [rank, crowd] of crowds.entries())
    await bear(
      crowd,
      parents[rank],
      others.map((lists) => lists[rank]),
    );
}
