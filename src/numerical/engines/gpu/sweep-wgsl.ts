// Renders the step of a population that senses or is sensed, inside the frame of shaders/neighbours/sweep.wgsl.
import { readShader } from '../../../base/package.js';
import {
  constantsOf,
  fillFrame,
  realLiteral,
  renderLibrary,
  wordLiteral as word,
  type Numerics,
} from '../../../devices/gpu/wgsl.js';
import { OPS, storesOf, type Kernel, type Value } from '../../../kernel/kernel.js';
import type { AgentPlan, PopulationPlan } from '../../compiler/plan.js';
import { strideOf } from '../../model/neighbourhoods.js';
import { listCountOf, type Plane } from '../../neighbours/plan.js';
import { BLOCK_SIZE } from '../blocks.js';
import { CourseWriter } from './wgsl-course.js';
import { IDENTITIES } from './wgsl.js';

/** A step this short waits for memory, and one load for each thread does not keep that busy. */
const LIGHT_STEP = { instructions: 200, sites: 4, shortestRow: 1024 };

/** What a workgroup steps: so many blocks, `pitch` blocks apart. A thread takes as many replicas. */
interface Tile {
  readonly blocks: number;
  readonly pitch: number;
}

/** Blocks that lie a row apart share their neighbours in the nearest cache. Sums need a workgroup for each block. */
function tileOf({ count, sensing }: PopulationPlan): Tile {
  const interior = sensing?.interior;
  const row = interior?.axes.at(0)?.sites;
  const isLight =
    interior?.step.outputs.length === 0 &&
    interior.step.codes.length <= LIGHT_STEP.instructions &&
    sensing &&
    listCountOf(sensing) === 0 &&
    (row ?? count) >= LIGHT_STEP.shortestRow;
  return isLight
    ? { blocks: LIGHT_STEP.sites, pitch: Math.round((row ?? BLOCK_SIZE) / BLOCK_SIZE) }
    : { blocks: 1, pitch: 1 };
}

export function workgroupsFor(population: PopulationPlan, blockCount: number): number {
  const { blocks, pitch } = tileOf(population);
  const band = blocks * pitch;
  return Math.floor(blockCount / band) * pitch + Math.min(pitch, blockCount % band);
}

const cellOf = (column: number): string => `state[home + (lane + ${column * BLOCK_SIZE}u)]`;

/** The statements of one kernel, for one replica. */
class BodyWriter {
  readonly course: CourseWriter;

  constructor(
    private readonly plan: AgentPlan,
    private readonly population: number,
    private readonly kernel: Kernel,
    numerics: Numerics,
  ) {
    this.course = new CourseWriter(plan, population, kernel, numerics);
  }

  /** A column that only ever changes to a literal, as the mark of NaN does, is written only then and need not be read. */
  #store(column: number, result: Value): string[] {
    const [cell, changes] = [cellOf(column), new Array<string>()];
    let { op, operands, slot } = this.course.instructions[result];
    while (op === 'select' && this.course.instructions[operands[1]].op === 'real') {
      changes.unshift(`if (v${operands[0]}) { ${cell} = v${operands[1]}; }`);
      ({ op, operands, slot } = this.course.instructions[operands[2]]);
    }
    return op === 'column' && slot === column ? changes : [`${cell} = v${result};`];
  }

  get #ownPlanes(): Plane[] {
    return this.course.planes.filter(({ population }) => population === this.population);
  }

  /** By name, the indices in the planes that follow from the id of a thread's first replica. */
  places(): [name: string, index: string][] {
    const least = this.plan.populations[this.population].sensing?.interior?.least ?? 0;
    return [
      ...this.#ownPlanes.map((plane): [string, string] => [
        `own_${plane.rank}`,
        this.course.indexOf(plane, 'id'),
      ]),
      ...this.course
        .slotsOf('shifted')
        .map((slot): [string, string] => [
          `shifted_${slot}`,
          this.course.indexOf(this.course.planes[slot], `id - ${word(-least)}`),
        ]),
    ];
  }

  lines(): string[] {
    const own = this.#ownPlanes;
    const isInState = (column: number): boolean => own.every((plane) => plane.column !== column);
    const stores = storesOf(this.kernel);
    return [
      'let id = first_id + lane;',
      'let now = launch.now;',
      'let given_at = launch.given_offset;',
      ...own.map(({ column, rank }) => `let c${column} = before[own_${rank} + lane];`),
      ...this.course
        .slotsOf('column')
        .filter(isInState)
        .map((column) => `let c${column} = ${cellOf(column)};`),
      ...this.course.lines(),
      ...own.map(({ column, rank }) => {
        const store = stores.find((each) => each.column === column);
        return `after[own_${rank} + lane] = ${store ? `v${store.value}` : `c${column}`};`;
      }),
      ...stores.flatMap(({ column, value }) => (isInState(column) ? this.#store(column, value) : [])),
      ...this.kernel.outputs.map(({ value }, output) => `output_${output} = v${value};`),
    ];
  }
}

function insideTest({ count, sensing }: PopulationPlan): string {
  if (!sensing?.interior) return 'false';
  const { axes, least, most } = sensing.interior;
  const along = axes.flatMap(({ sites, first, end }, axis) => {
    const site = `(id / ${word(strideOf(axes, axis))}) % ${word(sites)}`;
    return [`(${site} >= ${word(first)})`, `(${site} + ${axis === 0 ? 'span' : '0u'} < ${word(end)})`];
  });
  return [`(id >= ${word(-least)})`, `(id + span < ${word(Math.max(0, count - most))})`, ...along].join(
    ' & ',
  );
}

/** The generated part of the shader: the frame, filled in. */
export function renderSweepMain(plan: AgentPlan, population: number, numerics: Numerics): string {
  const own = plan.populations[population];
  const [{ outputs }, { blocks: sites, pitch }] = [own.step, tileOf(own)];
  const interior = own.sensing?.interior;
  const writerOf = (kernel: Kernel): BodyWriter => new BodyWriter(plan, population, kernel, numerics);
  const [places, { course }] = [writerOf(interior?.step ?? own.step).places(), writerOf(own.step)];
  const sizes = {
    COLUMNS: own.columnCount,
    LAST_ID: own.count - 1,
    SITES: sites,
    PITCH: pitch,
    APART: BLOCK_SIZE / sites,
  };
  const main = fillFrame('neighbours/sweep', {
    frame: course.frame(),
    bindings: course.bindings(),
    declarations: [
      ...constantsOf(sizes),
      ...places.map(([name]) => `var<private> ${name}: u32;`),
      ...outputs.map((_, output) => `var<private> output_${output}: real;`),
    ],
    places: places.map(([name, index]) => `${name} = ${index};`),
    is_inside: [`return ${insideTest(own)};`],
    step_inside: interior ? writerOf(interior.step).lines() : [],
    step_anywhere: writerOf(own.step).lines(),
    identities: outputs.map(
      ({ reduction }, output) => `output_${output} = ${realLiteral(IDENTITIES[reduction], numerics)};`,
    ),
    steps_inside: Array.from(
      { length: sites },
      (_, site) => `step_inside(id, home, ${site * sizes.APART}u);`,
    ),
    reductions: outputs.map(
      ({ reduction }, output) =>
        `reduce(${reduction.toUpperCase()}, output_${output}, thread, launch.result_offset + ${output}u * launch.blocks_in_span + rank);`,
    ),
  });
  return [main, ...course.functions(), ...(outputs.length > 0 ? [readShader('numerical/reduce')] : [])].join(
    '\n',
  );
}

export function renderSweep(plan: AgentPlan, population: number, numerics: Numerics): string {
  const operators = Array.from(plan.populations[population].step.codes, (code) => OPS[code]);
  return `${renderLibrary(numerics, operators)}\n${renderSweepMain(plan, population, numerics)}`;
}
