// How a shader reads the views of roaming replicas: their records, and the loops of a search.
import { readShader } from '../../../base/package.js';
import { realLiteral, wordLiteral as word, type Numerics } from '../../../devices/gpu/wgsl.js';
import type { Instruction } from '../../../kernel/kernel.js';
import type { SearchPlan } from '../../neighbours/plan.js';
import { fieldsIn, type View } from '../../roaming/plan.js';
import { CANDIDATES_IN_TURN, headerOf, quadsOf, ROW_THREADS } from './view-layout.js';

export const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

/** What a shader that reads views declares, and the functions that follow it. */
export const viewBindings = ({ cutsLoops }: Numerics): string[] => [
  `@group(0) @binding(8) var<storage, ${cutsLoops ? 'read_write' : 'read'}> index: array<u32>;`,
  '@group(0) @binding(9) var<storage, read> records: array<vec4u>;',
];

export const viewFunctions = ({ cutsLoops }: Numerics): string[] =>
  ['cells', ...(cutsLoops ? ['cut-loops'] : [])].map((name) => readShader(`roaming/${name}`));

export const loopCheck = ({ cutsLoops }: Numerics): string[] => (cutsLoops ? ['check_loops();'] : []);

/** What the lines below need of a view, read once. */
export const viewWords = (view: number, { axes }: View): string[] => [
  ...['starts', 'records', 'places', 'buckets'].map(
    (name) => `let ${name}_of_${view} = index[${word(headerOf(view))} + ${name.toUpperCase()}];`,
  ),
  ...axes.map((_, axis) => `let size_${axis}_of_${view} = index[${word(headerOf(view) + axis)} + SIZES];`),
];

export const viewLength = (view: number): string => `index[starts_of_${view} + buckets_of_${view}]`;

/** The value of `viewed` or `viewedId`. It reads the variable `quad`, which `load` declares. */
export function viewedValue(
  { op, slot, operands: [place] }: Instruction,
  views: readonly View[],
  { precision }: Numerics,
  isInView: boolean,
): { quad: string; load: string; text: string } {
  const { view, column } = op === 'viewed' ? fieldsIn(views)[slot] : ({ view: slot, column: 'id' } as const);
  const quads = quadsOf(views[view], precision);
  const rank = quads.findIndex((fields) => fields.includes(column));
  const [quad, at] = [
    `quad_${rank}_at_${place}`,
    quads[rank].indexOf(column) * (precision === 'f64' ? 2 : 1),
  ];
  const [low, high] = [at, at + 1].map((each) => `${quad}.${'xyzw'[each]}`);
  return {
    quad,
    load: `let ${quad} = records[records_of_${view} + ${rank}u * places_of_${view} + ${isInView ? 'link + ahead' : `min(v${place}, places_of_${view} - 1u)`}];`,
    text: column === 'id' ? low : `bitcast<real>(${precision === 'f64' ? `vec2u(${low}, ${high})` : low})`,
  };
}

/** What a loop does with its member `link`. In a view, that lies `ahead` places further on. */
export interface MemberLines {
  readonly tests: readonly string[];
  readonly guard: string;
  readonly body: readonly string[];
}

export const guarded = ({ tests, guard, body }: MemberLines): string[] => [
  ...tests,
  `if (${guard}) {`,
  ...indented(body),
  '}',
];

export const block = (head: string, lines: readonly string[]): string[] => [
  `${head} {`,
  ...indented(lines),
  '}',
];

/** In words. It fills the 16 KiB of workgroup memory that every device has. */
const QUEUE_WORDS = 4096;
/** An entry of the queue has a bit for each of so many candidates. */
const STRETCH = 32;
/** Longer tests are not worth writing out for several candidates. */
const MOST_REPEATED_LINES = 80;

/** The loops of one search. */
export class SearchWriter {
  constructor(
    private readonly search: SearchPlan,
    private readonly view: View,
    private readonly numerics: Numerics,
  ) {}

  #sizeOf(axis: number): string {
    return `size_${axis}_of_${this.search.view}`;
  }

  #advance(axis: number, by: string): string {
    return `cells_${axis} = cells_after(cells_${axis}, ${by}, ${word(this.view.axes[axis].period)}, ${this.#sizeOf(axis)});`;
  }

  /** Sets `link` and `end` to the next run of places, and moves the cells on as an odometer does. */
  #nextRun(): string[] {
    const { axes } = this.view;
    const bucket = axes.reduceRight(
      (outer, _, axis) => `(${outer}) * ${this.#sizeOf(axis)} + cells_${axis}.y`,
      '0u',
    );
    const carried = (axis: number): string[] =>
      axis === axes.length
        ? []
        : block(`if (cells_${axis - 1}.z == 0u)`, [
            `cells_${axis - 1} = around_${axis - 1};`,
            this.#advance(axis, '1u'),
            ...carried(axis + 1),
          ]);
    return [
      `let bucket = starts_of_${this.search.view} + ${bucket};`,
      `let run = run_of(cells_0, ${word(axes[0].period)}, ${this.#sizeOf(0)});`,
      'link = index[bucket];',
      'end = index[bucket + run];',
      this.#advance(0, 'run'),
      ...carried(1),
    ];
  }

  #cellsAround(point: readonly string[]): string[] {
    const real = (value: number): string => realLiteral(value, this.numerics);
    return this.view.axes.flatMap(({ origin, scale, period }, axis) => {
      const { reach, mostCells } = this.search.axes[axis];
      const operands = [
        point[axis],
        ...[reach, origin, scale].map(real),
        word(period),
        real(1 / period),
        word(mostCells),
        this.#sizeOf(axis),
      ];
      return [
        `let around_${axis} = ${mostCells > period ? `vec3u(0u, 0u, ${word(period)})` : `cells_around(${operands.join(', ')})`};`,
        `var cells_${axis} = around_${axis};`,
      ];
    });
  }

  /** Tests the next stretch of a run, and queues its last place with a bit for each member, counted back from there. */
  #gather({ tests, guard }: MemberLines): string[] {
    const length = tests.length <= MOST_REPEATED_LINES ? CANDIDATES_IN_TURN : 1;
    // Without a branch between them, the loads of a turn overlap. The last turn may read past the stretch.
    const turn = Array.from({ length }, (_, ahead) =>
      block('if (true)', [
        `let ahead = ${word(ahead)};`,
        ...tests,
        `passed = select(passed, passed | ${word(2 ** (length - 1 - ahead))}, ${guard});`,
      ]),
    );
    return [
      `let last = min(end, link + ${word(STRETCH)});`,
      'var passed = 0u;',
      ...block(`for (; link < last; link += ${word(length)})`, [
        `passed <<= ${word(length)};`,
        ...turn.flat(),
      ]),
      'passed >>= link - last;',
      'link = last;',
      ...block('if (passed != 0u)', [
        'queue[queued] = last - 1u;',
        `queue[queued + ${word(ROW_THREADS)}] = passed;`,
        `queued += ${word(2 * ROW_THREADS)};`,
      ]),
    ];
  }

  /**
   * Threads step together, so each would wait out the body of any other's member, and most candidates are none. So all
   * first gather members, and then take them in side by side.
   */
  #queued(hasMore: string, member: MemberLines): string[] {
    const slot = `row % ${word(ROW_THREADS)}`;
    return block(`for (; ${hasMore};)`, [
      `var queued = ${slot};`,
      ...block(`for (; (queued < ${word(QUEUE_WORDS)}) & (${hasMore});)`, [
        ...block('if (link == end)', this.#nextRun()),
        ...this.#gather(member),
      ]),
      'var last = 0u;',
      'var passed = 0u;',
      ...block(`for (var turn = ${slot}; (passed != 0u) | (turn < queued);)`, [
        ...block('if (passed == 0u)', [
          'last = queue[turn];',
          `passed = queue[turn + ${word(ROW_THREADS)}];`,
          `turn += ${word(2 * ROW_THREADS)};`,
        ]),
        'let bit = firstLeadingBit(passed);',
        'passed ^= 1u << bit;',
        'let link = last - bit;',
        ...member.tests,
        ...member.body,
      ]),
    ]);
  }

  lines(point: readonly string[], member: MemberLines, isQueued: boolean): string[] {
    const { length: axisCount } = this.view.axes;
    const hasCells = `cells_${axisCount - 1}.z > 0u`;
    const overRun = block('for (; link < end; link++)', guarded(member));
    const start = (end: string): string[] => ['let ahead = 0u;', 'var link = 0u;', `var end = ${end};`];
    if (axisCount === 0) return block('if (true)', [...start(viewLength(this.search.view)), ...overRun]);
    return block('if (true)', [
      ...this.#cellsAround(point),
      ...start('0u'),
      ...(isQueued
        ? this.#queued(`(${hasCells}) | (link < end)`, member)
        : block(`for (; ${hasCells};)`, [...this.#nextRun(), ...overRun])),
    ]);
  }
}
