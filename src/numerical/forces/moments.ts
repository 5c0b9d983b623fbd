// A node's centre, size and moments, on the host. shaders/forces/moments.wgsl has the same arithmetic.
import type { FloatArray } from '../../kernel/precision.js';
import { degreeOf } from './expansion.js';
import { ROOT_BITS, type Method } from './method.js';
import { BODY_WIDTH, LINK, MASS, NODE, type Tree } from './tree.js';

export class Moments {
  readonly #sums: Float64Array;
  readonly #terms: Float64Array;
  readonly #degrees: Uint8Array;
  readonly #arm = new Float64Array(3);

  constructor(private readonly method: Method) {
    const { moments } = method.expansion;
    [this.#sums, this.#terms] = [new Float64Array(moments.length), new Float64Array(moments.length)];
    this.#degrees = Uint8Array.from(moments, ({ powers }) => degreeOf(powers));
  }

  /** Stores the moments and the reaches of a node that has all else. */
  #complete(nodes: FloatArray, at: number): void {
    const { round, heaviest, expansion } = this.method;
    const { plainCount, addends, factors } = expansion;
    const sums = this.#sums;
    for (let rank = plainCount, from = 0; rank < sums.length; rank++, from += 3)
      sums[rank] = round(round(sums[addends[from]] + sums[addends[from + 1]]) + sums[addends[from + 2]]);
    for (let rank = 0; rank < sums.length; rank++)
      nodes[at + NODE.moments + rank] = sums[rank] * round(factors[rank]);
    const radius = nodes[at + NODE.radius];
    const root = round(Math.sqrt(nodes[at + NODE.spread]));
    // The test also fails for NaN, which a mass that is not finite leaves everywhere.
    const isGroup = nodes[at + NODE.weight] <= heaviest && root < Infinity;
    nodes[at + NODE.reach] = isGroup ? this.#reachOf(radius, round(root / radius)) : Infinity;
    nodes[at + NODE.potentialReach] = this.#reachOf(radius, round(root / round(Math.sqrt(radius))));
  }

  #reachOf(radius: number, base: number): number {
    const { round, rootSteps } = this.method;
    let reach = round(radius * radius);
    for (let bit = ROOT_BITS - 1, root = base; bit >= 0; bit--) {
      root = round(Math.sqrt(root));
      if ((rootSteps >> bit) & 1) reach = round(reach * root);
    }
    return radius > 0 ? reach : 0;
  }

  /** From its bodies. */
  ofBodies({ nodes, links, bodies: { values } }: Tree, node: number): void {
    const { round, stride, fewestGrouped, expansion } = this.method;
    const { plainCount, lower, axis } = expansion;
    const sums = this.#sums.fill(0);
    const terms = this.#terms;
    const arm = this.#arm;
    const first = BODY_WIDTH * links[LINK.width * node + LINK.first];
    const end = BODY_WIDTH * links[LINK.width * node + LINK.end];
    // A running mean cannot overflow, and is exact for bodies at one point.
    let x = values[first];
    let y = values[first + 1];
    let z = values[first + 2];
    let weight = 0;
    for (let at = first; at < end; at += BODY_WIDTH) {
      weight = round(weight + Math.abs(values[at + MASS]));
      const share = round(Math.abs(values[at + MASS]) / weight);
      x = round(x + round(round(values[at] - x) * share));
      y = round(y + round(round(values[at + 1] - y) * share));
      z = round(z + round(round(values[at + 2] - z) * share));
    }
    let largest = 0;
    for (let at = first; at < end; at += BODY_WIDTH) {
      const square = squareOf(
        round(values[at] - x),
        round(values[at + 1] - y),
        round(values[at + 2] - z),
        round,
      );
      if (square > largest) largest = square;
    }
    const radius = round(Math.sqrt(largest));
    const scale = radius > 0 ? round(1 / radius) : 0;
    let spread = 0;
    let lost = 0;
    for (let at = first; at < end; at += BODY_WIDTH) {
      arm[0] = round(round(values[at] - x) * scale);
      arm[1] = round(round(values[at + 1] - y) * scale);
      arm[2] = round(round(values[at + 2] - z) * scale);
      const square = squareOf(arm[0], arm[1], arm[2], round);
      const mass = (terms[0] = values[at + MASS]);
      spread = round(spread + round(Math.abs(mass) * round(square * square)));
      // Equal masses would all round the same way.
      const total = round(sums[0] + mass);
      lost = round(lost + round(mass - round(total - sums[0])));
      sums[0] = total;
      for (let rank = 1; rank < plainCount; rank++)
        sums[rank] = round(sums[rank] + (terms[rank] = round(terms[lower[rank]] * arm[axis[rank]])));
    }
    sums[0] = round(sums[0] + lost);
    const at = stride * node;
    nodes[at] = x;
    nodes[at + 1] = y;
    nodes[at + 2] = z;
    nodes[at + NODE.radius] = radius;
    nodes[at + NODE.weight] = weight;
    nodes[at + NODE.spread] = spread;
    this.#complete(nodes, at);
    if (end - first < BODY_WIDTH * fewestGrouped) nodes[at + NODE.reach] = Infinity;
  }

  /** Adds a child's moments, about the centre of its parent and in units of that one's radius. */
  #takeIn(nodes: FloatArray, from: number, at: number, scale: number): void {
    const { plainCount, factors, shifts } = this.method.expansion;
    const terms = this.#terms;
    for (let rank = 0, size = 1; rank < plainCount; rank++) {
      if (rank > 0 && this.#degrees[rank] > this.#degrees[rank - 1])
        size *= nodes[from + NODE.radius] * scale;
      terms[rank] = (nodes[from + NODE.moments + rank] / factors[rank]) * size;
    }
    for (let axis = 0; axis < 3; axis++) {
      const pairs = shifts[axis];
      const shift = (nodes[from + axis] - nodes[at + axis]) * scale;
      for (let pair = 0; pair < pairs.length; pair += 2) terms[pairs[pair]] += shift * terms[pairs[pair + 1]];
    }
    for (let rank = 0; rank < plainCount; rank++) this.#sums[rank] += terms[rank];
  }

  /** From its children, in f64. Its radius is then a bound, and its spread a guess. All below it lie between it and `end`. */
  ofChildren(
    nodes: FloatArray,
    node: number,
    children: readonly number[],
    end: number,
    isBranch: (below: number) => boolean,
  ): void {
    const { stride } = this.method;
    const at = stride * node;
    let weight = 0;
    for (const child of children) weight += nodes[stride * child + NODE.weight];
    for (let axis = 0; axis < 3; axis++) {
      const base = nodes[stride * children[0] + axis];
      let mean = base;
      for (const child of children)
        mean += (nodes[stride * child + axis] - base) * (nodes[stride * child + NODE.weight] / weight);
      nodes[at + axis] = mean;
    }
    let radius = 0;
    // A bound from the children alone would grow looser with every level.
    for (let below = node + 1; below < end; below++)
      if (isBranch(below))
        radius = Math.max(
          radius,
          distanceOf(nodes, stride * below, at) + nodes[stride * below + NODE.radius],
        );
    nodes[at + NODE.radius] = radius;
    const scale = nodes[at + NODE.radius] > 0 ? 1 / nodes[at + NODE.radius] : 0;
    let spread = 0;
    this.#sums.fill(0);
    for (const child of children) {
      const from = stride * child;
      const ratio = nodes[from + NODE.radius] * scale;
      const distance = distanceOf(nodes, from, at) * scale;
      const square =
        distance * distance +
        (5 / 3) * ratio * ratio * Math.sqrt(nodes[from + NODE.spread] / nodes[from + NODE.weight]);
      spread += nodes[from + NODE.weight] * Math.min(1, square * square);
      this.#takeIn(nodes, from, at, scale);
    }
    nodes[at + NODE.weight] = weight;
    nodes[at + NODE.spread] = spread;
    this.#complete(nodes, at);
  }
}

function distanceOf(nodes: FloatArray, a: number, b: number): number {
  let square = 0;
  for (let axis = 0; axis < 3; axis++)
    square += (nodes[a + axis] - nodes[b + axis]) * (nodes[a + axis] - nodes[b + axis]);
  return Math.sqrt(square);
}

const squareOf = (x: number, y: number, z: number, round: Method['round']): number =>
  round(round(round(x * x) + round(y * y)) + round(z * z));
