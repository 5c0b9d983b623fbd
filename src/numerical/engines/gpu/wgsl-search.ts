// The loops with which a shader searches a view of roaming replicas.
import { realLiteral, wordLiteral as word, type Numerics } from '../../../devices/gpu/wgsl.js';
import type { SearchPlan } from '../../neighbours/plan.js';
import type { View } from '../../roaming/plan.js';
import { CANDIDATES_IN_TURN, queueWordsOf, ROW_THREADS } from './view-layout.js';
import { block, CANDIDATE, guarded, recordValue, viewLength, type MemberLines } from './wgsl-views.js';

type Test = Omit<MemberLines, 'body'>;

/** Members are taken in as they are met, or are queued once they pass a quick test of their distance, or their own test. */
export type Gathering = 'none' | 'near' | 'members';

/** An entry of the queue has a bit for each of so many candidates. */
const STRETCH = 32;
/** Longer tests are not worth writing out for several candidates. */
const MOST_REPEATED_LINES = 40;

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

  /** It passes all members and few others, and may round as it likes. */
  #nearness(point: readonly string[], radius: number): Test {
    const { view, search, numerics } = this;
    const real = (value: number): string => realLiteral(value, numerics);
    const coordinates = view.axes.map((_, axis) =>
      recordValue(search.view, view, view.columns[axis], numerics, { name: 'hand', place: CANDIDATE }),
    );
    const ways = view.axes.map(({ seams }, axis) => {
      const way = `${coordinates[axis].text} - ${point[axis]}`;
      return `let way_${axis} = ${seams ? `min(abs(${way}), ${real(seams[1] - seams[0])} - abs(${way}))` : way};`;
    });
    const squared = ways
      .slice(1)
      .reduce((sum, _, rank) => `fma(way_${rank + 1}, way_${rank + 1}, ${sum})`, 'way_0 * way_0');
    return {
      tests: [...new Set(coordinates.map(({ load }) => load)), ...ways],
      guard: `${squared} <= ${real(radius * radius)}`,
    };
  }

  /** Tests the next stretch of a run, and queues its first place with a bit for each that passed. */
  #gather({ tests, guard }: Test): string[] {
    const length = tests.length <= MOST_REPEATED_LINES ? CANDIDATES_IN_TURN : 1;
    // Without a branch between them, the loads of a turn overlap. The last turn may read past the stretch.
    const turn = Array.from({ length }, (_, ahead) =>
      block('if (true)', [
        `let ahead = ${word(ahead)};`,
        ...tests,
        `bits = select(bits, bits + ${word(2 ** ahead)}, ${guard});`,
      ]),
    );
    return [
      'let first = link;',
      `let after = min(end, link + ${word(STRETCH)});`,
      'var passed = 0u;',
      ...block(`for (; link < after; link += ${word(length)})`, [
        'var bits = 0u;',
        ...turn.flat(),
        'passed |= bits << (link - first);',
      ]),
      'passed &= 0xffffffffu >> (first - after);',
      'link = after;',
      ...block('if (passed != 0u)', [
        'queue[queued] = first;',
        `queue[queued + ${word(ROW_THREADS)}] = passed;`,
        `queued += ${word(2 * ROW_THREADS)};`,
      ]),
    ];
  }

  /**
   * Threads step together, so each would wait out the body of any other's member, and most candidates are none. So all
   * first gather those that pass a test, and then take them in side by side.
   */
  #queued(hasMore: string, test: Test, takeIn: readonly string[]): string[] {
    const slot = `row % ${word(ROW_THREADS)}`;
    return block(`for (; ${hasMore};)`, [
      `var queued = ${slot};`,
      ...block(`for (; (queued < ${word(queueWordsOf(this.numerics))}) & (${hasMore});)`, [
        ...block('if (link == end)', this.#nextRun()),
        ...this.#gather(test),
      ]),
      'var first = 0u;',
      'var passed = 0u;',
      ...block(`for (var turn = ${slot}; (passed != 0u) | (turn < queued);)`, [
        ...block('if (passed == 0u)', [
          'first = queue[turn];',
          `passed = queue[turn + ${word(ROW_THREADS)}];`,
          `turn += ${word(2 * ROW_THREADS)};`,
        ]),
        // WebGPU makes a long sequence of firstTrailingBit.
        'let link = first + countOneBits(~passed & (passed - 1u));',
        'passed &= passed - 1u;',
        ...takeIn,
      ]),
    ]);
  }

  lines(point: readonly string[], member: MemberLines, gathering: Gathering): string[] {
    const [{ length: axisCount }, { view, radius }] = [this.view.axes, this.search];
    const hasCells = `cells_${axisCount - 1}.z > 0u`;
    const overRun = block('for (; link < end; link++)', guarded(member));
    const start = (end: string): string[] => ['let ahead = 0u;', 'var link = 0u;', `var end = ${end};`];
    if (axisCount === 0) return block('if (true)', [...start(viewLength(view)), ...overRun]);
    const hasMore = `(${hasCells}) | (link < end)`;
    const loop =
      gathering === 'none'
        ? block(`for (; ${hasCells};)`, [...this.#nextRun(), ...overRun])
        : gathering === 'near' && radius !== undefined
          ? this.#queued(hasMore, this.#nearness(point, radius), guarded(member))
          : this.#queued(hasMore, member, [...member.tests, ...member.body]);
    return block('if (true)', [...this.#cellsAround(point), ...start('0u'), ...loop]);
  }
}
