// Forces on the `reference` backend: a plain descent of the tree, with the targets that have come so far as the interpreter's lanes.
import { checkHostMemory, type HostShare } from '../../base/host/host.js';
import { Breather } from '../../base/timing/clock.js';
import { Interpreter } from '../../devices/interpreter.js';
import { instructionsOf, NOWHERE, type Kernel } from '../../kernel/kernel.js';
import type { FloatArray } from '../../kernel/precision.js';
import { WAVE } from '../forces/ewald.js';
import type { Task, Walker } from '../forces/host-engine.js';
import { forceKernelsOf, type ForceKernels } from '../forces/kernels.js';
import type { Method } from '../forces/method.js';
import { Moments } from '../forces/moments.js';
import type { Arrays, Store } from '../forces/store.js';
import { BODY_WIDTH, LINK } from '../forces/tree.js';
import { BLOCK_SIZE, slicesOf } from './blocks.js';

/** One number for all lanes, or one for each. */
type Input = number | ArrayLike<number>;

/** Running sums, as [field][lane]. */
class Totals {
  readonly #sums = new Float64Array(BODY_WIDTH * BLOCK_SIZE);
  readonly #lost = new Float64Array(BODY_WIDTH * BLOCK_SIZE);

  constructor(
    private readonly round: Method['round'],
    private readonly isCompensated: boolean,
  ) {}

  add(lanes: readonly number[], terms: readonly ArrayLike<number>[]): void {
    const [sums, lost, { round }] = [this.#sums, this.#lost, this];
    terms.forEach((values, field) => {
      for (let rank = 0; rank < lanes.length; rank++) {
        const at = field * BLOCK_SIZE + lanes[rank];
        const total = round(sums[at] + values[rank]);
        if (this.isCompensated) lost[at] = round(lost[at] + round(values[rank] - round(total - sums[at])));
        sums[at] = total;
      }
    });
  }

  of(field: number): Float64Array {
    const at = field * BLOCK_SIZE;
    return this.#sums
      .subarray(at, at + BLOCK_SIZE)
      .map((value, lane) => this.round(value + this.#lost[at + lane]));
  }
}

/** Of the records at these ranks, as [field][record]. */
const fieldsOf = (
  records: FloatArray,
  width: number,
  first: number,
  ranks: readonly number[],
  count = width,
): number[][] =>
  Array.from({ length: count }, (_, field) => ranks.map((rank) => records[width * (first + rank) + field]));

const recordAt = (records: FloatArray, width: number, rank: number): number[] => [
  ...records.subarray(width * rank, width * (rank + 1)),
];

export class ReferenceWalker implements Walker {
  readonly start = 0;
  #bytes = new Uint8Array(0);
  readonly #kernels: ForceKernels;
  readonly #runs = new Map<Kernel, { interpreter: Interpreter; slots: number[]; columns: Float64Array }>();
  readonly #breather = new Breather();

  constructor(
    private readonly method: Method,
    private readonly share: HostShare,
  ) {
    this.#kernels = forceKernelsOf(method);
  }

  growTo(bytes: number): ArrayBuffer {
    const before = this.#bytes;
    checkHostMemory(this.share, 2 * bytes, 'the bodies of its force');
    if (bytes > before.length) (this.#bytes = new Uint8Array(bytes)).set(before);
    return this.#bytes.buffer;
  }

  /** Gives [output][lane]. */
  #evaluate(kernel: Kernel, count: number, inputs: readonly Input[]): number[][] {
    const run = this.#runs.get(kernel) ?? {
      interpreter: new Interpreter(kernel, this.method.precision, BLOCK_SIZE),
      slots: instructionsOf(kernel).flatMap(({ op, slot }) => (op === 'column' ? slot : [])),
      columns: new Float64Array(inputs.length * BLOCK_SIZE),
    };
    this.#runs.set(kernel, run);
    const { interpreter, slots, columns } = run;
    for (const slot of slots) {
      const input = inputs[slot];
      for (let lane = 0; lane < count; lane++)
        columns[slot * count + lane] = typeof input === 'number' ? input : input[lane];
    }
    interpreter.run({ firstId: 0, count, columns }, 0);
    return kernel.outputs.map(({ value }) => {
      const values: number[] = [];
      for (let lane = 0; lane < count; lane++) values.push(interpreter.valueAt(value, lane));
      return values;
    });
  }

  async #breathe(): Promise<void> {
    if (this.#breather.isDue) await this.#breather.breathe();
  }

  async #walk(
    arrays: Arrays,
    { root, waveCount }: Extract<Task, { kind: 'walk' }>,
    first: number,
    all: readonly number[],
  ): Promise<void> {
    const [{ nodes, links, bodies, ids, targets, targetIds, strictness, waves, results }, kernels] = [
      arrays,
      this.#kernels,
    ];
    const { stride, round, isCompensated } = this.method;
    const [totals, hasMet] = [new Totals(round, isCompensated), new Uint8Array(BLOCK_SIZE)];
    const placesOf = (lanes: readonly number[]): number[][] => fieldsOf(targets, BODY_WIDTH, first, lanes, 3);
    const wayTo = (item: readonly number[], lanes: readonly number[], places = placesOf(lanes)): number[][] =>
      this.#evaluate(kernels.way, lanes.length, [...places, ...item]);
    const add = (
      kernel: Kernel,
      item: readonly number[],
      lanes: readonly number[],
      places?: number[][],
    ): void =>
      totals.add(lanes, this.#evaluate(kernel, lanes.length, [...wayTo(item, lanes, places), ...item]));

    const visit = async (node: number, lanes: readonly number[]): Promise<void> => {
      const [fields, [next, down, firstBody, endBody]] = [
        recordAt(nodes, stride, node),
        links.subarray(LINK.width * node),
      ];
      const levels = fieldsOf(strictness, 2, first, lanes);
      const [accepts] = this.#evaluate(kernels.accepts, lanes.length, [
        ...wayTo(fields, lanes),
        ...levels,
        ...fields,
      ]);
      const [far, near] = [1, 0].map((verdict) => lanes.filter((_, rank) => accepts[rank] === verdict));
      if (far.length > 0) add(kernels.ofNode, fields, far);
      if (near.length === 0) return;
      for (
        let child = down;
        down > 0 && child !== next && child !== NOWHERE;
        child = links[LINK.width * child]
      )
        await visit(child, near);
      const places = placesOf(near);
      for (let body = firstBody; down === 0 && body < endBody; body++) {
        const others = near.filter((lane) => targetIds[first + lane] !== ids[body] || !(hasMet[lane] = 1));
        add(
          kernels.ofBody,
          recordAt(bodies, BODY_WIDTH, body),
          others,
          others.length === near.length ? places : undefined,
        );
        if (this.#breather.isDue) await this.#breather.breathe();
      }
    };
    await visit(root, all);

    const inBox = kernels.waves && this.#evaluate(kernels.waves.place, all.length, placesOf(all));
    for (let wave = 0; kernels.waves && inBox && wave < waveCount; wave++) {
      totals.add(
        all,
        this.#evaluate(kernels.waves.ofWave, all.length, [...inBox, ...recordAt(waves, WAVE.width, wave)]),
      );
      await this.#breathe();
    }
    const inputs = [
      ...[0, 1, 2, 3].map((field) => totals.of(field)),
      ...fieldsOf(targets, BODY_WIDTH, first, all),
      hasMet,
    ];
    this.#evaluate(kernels.finish, all.length, inputs).forEach((values, field) =>
      values.forEach((value, lane) => (results[BODY_WIDTH * (first + lane) + field] = value)),
    );
  }

  async #transform(
    arrays: Arrays,
    task: Extract<Task, { kind: 'transform' }>,
    first: number,
    lanes: readonly number[],
  ): Promise<void> {
    const [{ bodies, waves, spans, results }, { count, firstWave, endWave }] = [arrays, task];
    const [turns, kernel] = [fieldsOf(waves, WAVE.width, first, lanes, 3), this.#kernels.waves?.transform];
    for (let span = 0; kernel && span < count; span++) {
      const totals = new Totals(this.method.round, this.method.isCompensated);
      for (let body = spans[2 * span]; body < spans[2 * span + 1]; body++) {
        totals.add(
          lanes,
          this.#evaluate(kernel, lanes.length, [...recordAt(bodies, BODY_WIDTH, body), ...turns]),
        );
        await this.#breathe();
      }
      for (const part of [0, 1]) {
        const sums = totals.of(part);
        for (const lane of lanes)
          results[2 * (span * (endWave - firstWave) + first - firstWave + lane) + part] = sums[lane];
      }
    }
  }

  async run(task: Task, { arrays, tree }: Store): Promise<void> {
    const moments = new Moments(this.method);
    const items =
      task.kind === 'transform'
        ? { first: task.firstWave, end: task.endWave }
        : { first: 0, end: task.count };
    for (const { first, end } of slicesOf(items, BLOCK_SIZE)) {
      const lanes = Array.from({ length: end - first }, (_, lane) => lane);
      if (task.kind === 'walk') await this.#walk(arrays, task, first, lanes);
      else if (task.kind === 'transform') await this.#transform(arrays, task, first, lanes);
      else for (const lane of lanes) moments.ofBodies(tree, first + lane);
      await this.#breathe();
    }
  }

  close(): void {
    this.#bytes = new Uint8Array(0);
  }
}
