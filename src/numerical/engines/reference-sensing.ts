// Sensing on the `reference` backend. Every site is stepped by the one general kernel, and every member is found by its id.
import type { Senses } from '../../devices/interpreter.js';
import { FLOAT_ARRAYS, type FloatArray } from '../../kernel/precision.js';
import type { AgentPlan } from '../compiler/plan.js';
import {
  gatherPlanes,
  otherSide,
  pack,
  resultOffsetsOf,
  unpack,
  type Copies,
  type PlaneIndices,
  type SensingEngine,
  type Side,
  type Sweep,
} from '../neighbours/engine.js';
import { planesIn, type Plane } from '../neighbours/plan.js';
import { sectionsOf, slotOf, type Section } from '../neighbours/sections.js';
import { spansOf, type Span } from '../neighbours/spans.js';
import { plainSenses } from '../roaming/plain-views.js';
import { viewsIn } from '../roaming/plan.js';
import { BLOCK_SIZE } from './blocks.js';
import type { PartitionSetup } from './engine.js';
import { hostForces } from './host-forces.js';
import { ReferenceCrowds } from './reference-crowds.js';
import { ReferencePartition } from './reference-engine.js';

export class ReferenceSensing extends ReferencePartition implements SensingEngine {
  readonly sections: readonly [Section];
  readonly crowds: ReferenceCrowds;
  readonly openForce: SensingEngine['openForce'];
  readonly openSummer: SensingEngine['openSummer'];
  readonly #plan: AgentPlan;
  readonly #planes: readonly Plane[];
  readonly #sides: readonly FloatArray[];
  /** The side that the present step reads. */
  #before: Side = 0;
  #routes: Record<'outgoing' | 'incoming', Copies> = { outgoing: [], incoming: [] };

  constructor(setup: PartitionSetup) {
    const sensesOf = (population: number): Senses => ({
      ...plainSenses(
        setup.plan.populations[population].sensing,
        setup.links?.at(population) ?? [],
        viewsIn(setup.plan.populations),
        (view) => this.crowds.views[view],
      ),
      published: (plane, id) => this.#sides[this.#before][this.#indexOf(this.#planes[plane], id)],
    });
    super(setup, sensesOf);
    this.crowds = new ReferenceCrowds(setup, sensesOf, (side) => (this.#before = side));
    ({ openForce: this.openForce, openSummer: this.openSummer } = hostForces('reference', setup));
    const [section] = sectionsOf(setup);
    [this.sections, this.#plan, this.#planes] = [[section], setup.plan, planesIn(setup.plan.populations)];
    this.#sides = [0, 1].map(() => new FLOAT_ARRAYS[setup.plan.precision](section.planeLength));
  }

  #indexOf({ population, rank }: Plane, id: number): number {
    const window = this.sections[0].windows[population];
    return window.at + rank * window.stride + slotOf(window, id, this.#plan.populations[population].count);
  }

  #copy(direction: 'publish' | 'withdraw', side: Side, { population, first, end }: Span): void {
    for (const plane of this.#planes.filter((each) => each.population === population)) {
      for (let block = first; block < end; block++) {
        const [inState, at] = [
          this.column(population, block, plane.column),
          this.#indexOf(plane, block * BLOCK_SIZE),
        ];
        if (direction === 'publish') this.#sides[side].set(inState, at);
        else inState.set(this.#sides[side].subarray(at, at + inState.length));
      }
    }
  }

  copy(direction: 'publish' | 'withdraw', side: Side): Promise<void> {
    for (const span of spansOf(this.sections)) this.#copy(direction, side, span);
    return Promise.resolve();
  }

  route(outgoing: Copies, incoming: Copies): Promise<void> {
    this.#routes = { outgoing, incoming };
    return Promise.resolve();
  }

  pack(side: Side, length: number): Promise<FloatArray> {
    return Promise.resolve(
      pack([this.#sides[side]], this.#routes.outgoing, new FLOAT_ARRAYS[this.#plan.precision](length)),
    );
  }

  gatherPlanes(side: Side, parts: readonly PlaneIndices[]): Promise<FloatArray> {
    return Promise.resolve(gatherPlanes([this.#sides[side]], parts));
  }

  async sweep({ spans, side, firstStep, steps, given, halo }: Sweep): Promise<FloatArray> {
    const offsets = resultOffsetsOf(this.#plan, spans);
    const results = new FLOAT_ARRAYS[this.#plan.precision](steps * offsets[spans.length]);
    if (halo) unpack([this.#sides[side]], this.#routes.incoming, halo);
    this.#before = side;
    for (let turn = 0; turn < steps; turn++, this.#before = otherSide(this.#before)) {
      for (const [rank, span] of spans.entries()) {
        const launch = {
          ...span,
          firstStep: firstStep + turn,
          steps: 1,
          givenOffset: turn * this.#plan.givenCount,
        };
        this.#copy('withdraw', this.#before, span);
        results.set(
          await this.runBlocks('step', launch, span, given),
          turn * offsets[spans.length] + offsets[rank],
        );
        this.#copy('publish', otherSide(this.#before), span);
      }
    }
    return results;
  }
}
