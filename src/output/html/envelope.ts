// A series of any length in bounded memory. Each stretch keeps its least and its greatest value, so no spike is lost.

const MOST_STRETCHES = 400;

type Point = readonly [step: number, value: number];

/** If a stretch has no finite point, both are one that is not finite. */
type Stretch = [least: Point, greatest: Point];

function widen(stretch: Stretch, point: Point): void {
  if (!Number.isFinite(point[1])) return;
  const isEmpty = !Number.isFinite(stretch[0][1]);
  if (isEmpty || point[1] < stretch[0][1]) stretch[0] = point;
  if (isEmpty || point[1] > stretch[1][1]) stretch[1] = point;
}

export class Envelope {
  nonFinite = 0;
  #stretches: Stretch[] = [];
  #pointsInAStretch = 1;
  #count = 0;
  #ends: Point[] = [];

  add(step: number, value: number): void {
    const point: Point = [step, value];
    if (!Number.isFinite(value)) this.nonFinite++;
    this.#ends[Math.min(1, this.#count)] = point;
    if (this.#count === MOST_STRETCHES * this.#pointsInAStretch) this.#halve();
    if (this.#count++ % this.#pointsInAStretch === 0) this.#stretches.push([point, point]);
    else widen(this.#stretches[this.#stretches.length - 1], point);
  }

  #halve(): void {
    const all = this.#stretches;
    this.#stretches = all.filter((_, rank) => rank % 2 === 0);
    this.#stretches.forEach((stretch, rank) => all[2 * rank + 1].forEach((point) => widen(stretch, point)));
    this.#pointsInAStretch *= 2;
  }

  /** The kept points in order of step, including the series' first and last. */
  get points(): Point[] {
    return [...new Set([...this.#ends, ...this.#stretches.flat()])].sort(([a], [b]) => a - b);
  }
}

/** Up to so many of them, evenly spaced, with the first and the last. */
export const evenlyFrom = <Item>(items: readonly Item[], most: number): readonly Item[] =>
  items.length <= most
    ? items
    : Array.from({ length: most }, (_, rank) => items[Math.round((rank * (items.length - 1)) / (most - 1))]);
