// The statements that compute the values of a kernel that senses, for one replica. They read its `id`, and column n as cn.
import { readShader } from '../../../base/package.js';
import { sum } from '../../../base/sum.js';
import {
  realLiteral,
  renderOperator,
  wordLiteral as word,
  type Numerics,
} from '../../../devices/gpu/wgsl.js';
import {
  instructionsOf,
  isSense,
  NOWHERE,
  REDUCTIONS,
  type Instruction,
  type Kernel,
  type Op,
  type Value,
} from '../../../kernel/kernel.js';
import { courseOf, isRanking, withRanked, type Loop } from '../../../kernel/loops.js';
import type { Operator } from '../../../kernel/operators.js';
import { workOfOp } from '../../../kernel/work.js';
import type { AgentPlan } from '../../compiler/plan.js';
import {
  planesIn,
  searchOf,
  touchedBy,
  type Plane,
  type SearchPlan,
  type SensingPlan,
} from '../../neighbours/plan.js';
import { viewsIn, type View } from '../../roaming/plan.js';
import { headerOf } from './view-layout.js';
import { EVERYONE_BINDINGS, loopOverEveryone, valueOfEveryone } from './wgsl-everyone.js';
import { SearchWriter } from './wgsl-search.js';
import { valueRenderer } from './wgsl-values.js';
import {
  block,
  CANDIDATE,
  guarded,
  indented,
  loopCheck,
  viewBindings,
  viewedValue,
  viewFunctions,
  viewLength,
  viewWords,
} from './wgsl-views.js';

/** In additions. A lighter body costs less than queueing its members would. */
const LEAST_QUEUED_WORK = 30;
const RANKING_WORK = 6;

export class CourseWriter {
  readonly instructions: readonly Instruction[];
  readonly planes: readonly Plane[];
  readonly #sensing: SensingPlan | undefined;
  readonly #views: readonly View[];
  readonly #render: (value: Value) => string;

  constructor(
    private readonly plan: AgentPlan,
    private readonly population: number,
    private readonly kernel: Kernel,
    private readonly numerics: Numerics,
    /** Whether its frame has one, and calls the replica's `row`. */
    private readonly hasQueue = false,
    /** In a batch, the planes and the views of the replica's own run begin at `planes_at` and `run_at`. */
    private readonly isInBatch = false,
  ) {
    this.#render = valueRenderer(kernel, numerics);
    [this.instructions, this.planes, this.#views] = [
      instructionsOf(kernel),
      planesIn(plan.populations),
      viewsIn(plan.populations),
    ];
    this.#sensing = plan.populations[population].sensing;
  }

  slotsOf(wanted: Op): number[] {
    return [...new Set(this.instructions.flatMap(({ op, slot }) => (op === wanted ? slot : [])))];
  }

  get #readViews(): number[] {
    return [
      ...new Set([...(this.#sensing?.searches.map(({ view }) => view) ?? []), ...this.slotsOf('placeOf')]),
    ];
  }

  /** The further words of the launch, as `frameOf` gives them. */
  frame(): string[] {
    return [
      ...touchedBy(this.plan.populations, this.population).map(
        (of) => `at_${of}: u32, start_${of}: u32, stride_${of}: u32,`,
      ),
      ...(this.#sensing?.lists ?? []).map(
        (_, list) => `starts_${list}: u32, members_${list}: u32, values_${list}: u32,`,
      ),
    ];
  }

  /** A device may allow few buffers, so only those that are read are declared. `hasIndex` is for a frame that reads that itself. */
  bindings(hasIndex = false): string[] {
    const links = [
      '// For each list its starts, and then its members.',
      '@group(0) @binding(6) var<storage, read> links: array<u32>;',
      '// [link][column]',
      '@group(0) @binding(7) var<storage, read> link_values: array<real>;',
    ];
    return [
      ...(this.#sensing?.lists.length ? links : []),
      ...(this.instructions.some((each) => this.#isOfEveryone(each)) ? EVERYONE_BINDINGS : []),
      ...(hasIndex || this.#readViews.length > 0 ? viewBindings(this.numerics) : []),
    ];
  }

  /** They follow the frame. */
  functions(hasIndex = false): string[] {
    return [
      readShader('neighbours/planes'),
      ...(hasIndex || this.#readViews.length > 0 ? viewFunctions(this.numerics) : []),
    ];
  }

  indexOf({ population: of, rank }: Plane, id: string): string {
    const slot = `slot_of(${id}, launch.start_${of}, launch.stride_${of}, ${word(this.plan.populations[of].count)})`;
    return `${this.#startOf({ population: of, rank })} + ${slot}`;
  }

  #startOf({ population: of, rank }: Pick<Plane, 'population' | 'rank'>): string {
    return `${this.isInBatch ? 'planes_at + ' : ''}launch.at_${of} + ${rank}u * launch.stride_${of}`;
  }

  #headerOf(view: number): string {
    return `${this.isInBatch ? 'run_at + ' : ''}${word(headerOf(view))}`;
  }

  /** The length of a list that counts from 0. Nothing, for any other. */
  #everyoneIn(list: number): number | undefined {
    const { lists = [], everyone = [] } = this.#sensing ?? {};
    return everyone[list - lists.length];
  }

  #searchOf(list: number): SearchPlan | undefined {
    return this.#sensing && searchOf(this.#sensing, list);
  }

  #isOfEveryone({ op, operands }: Instruction): boolean {
    const member = op === 'published' ? this.instructions[operands[0]] : undefined;
    return member?.op === 'member' && this.#everyoneIn(member.slot) !== undefined;
  }

  #sense(instruction: Instruction): string {
    const {
      op,
      slot,
      operands: [operand],
    } = instruction;
    const [operandSlot, search] = [this.instructions.at(operand)?.slot ?? 0, this.#searchOf(slot)];
    if (this.#isOfEveryone(instruction)) return valueOfEveryone(slot);
    if (op === 'published') return `before[${this.indexOf(this.planes[slot], `v${operand}`)}]`;
    if (op === 'shifted')
      return `before[shifted_${slot} + (lane + ${word(this.kernel.constants[operandSlot])})]`;
    if (op === 'degree')
      return search ? viewLength(search.view) : `links[first_${slot} + 1u] - links[first_${slot}]`;
    if (op === 'placeOf') return `place_of(${this.#headerOf(slot)}, v${operand})`;
    if (op === 'nearby') return CANDIDATE;
    if (op === 'member')
      return this.#everyoneIn(slot) === undefined ? `links[launch.members_${slot} + link]` : 'link';
    return `link_values[launch.values_${operandSlot} + link * ${this.#sensing?.lists[operandSlot].columnCount}u + ${slot}u]`;
  }

  /** `loaded` are the parts of records that are in scope. */
  #define(value: Value, loaded: Set<string>): string[] {
    const instruction = this.instructions[value];
    const { op, operands } = instruction;
    if (op !== 'viewed' && op !== 'viewedId')
      return [`let v${value} = ${isSense(op) ? this.#sense(instruction) : this.#render(value)};`];
    const { quad, load, text } = viewedValue(
      instruction,
      this.#views,
      this.numerics,
      this.instructions[operands[0]].op === 'nearby',
    );
    return [...(loaded.has(quad) ? [] : (loaded.add(quad), [load])), `let v${value} = ${text};`];
  }

  /** What comes before the loop, what it does for a member that is taken in, and what follows it. */
  #ranking({ guard, ranking }: Loop): [before: string[], each: string[], after: string[]] {
    if (!ranking) return [[], [], []];
    const least = Array.from({ length: ranking.rank }, (_, rank) => ({
      key: `key_${guard}_${rank}`,
      id: `id_${guard}_${rank}`,
    }));
    const each: string[] = [];
    const apply = (operator: Operator, ...operands: string[]): string =>
      `ranked_${each.push(`let ranked_${each.length} = ${renderOperator(operator, operands, this.numerics)};`) - 1}`;
    const next = withRanked(least, `v${guard}`, { key: `v${ranking.key}`, id: `v${ranking.id}` }, apply);
    const last = least[least.length - 1];
    each.push(...least.map(({ key, id }, rank) => `${key} = ${next[rank].key}; ${id} = ${next[rank].id};`));
    return [
      least.map(
        ({ key, id }) =>
          `var ${key} = ${realLiteral(Infinity, this.numerics)}; var ${id} = ${word(NOWHERE)};`,
      ),
      [`if (v${ranking.key} <= ${last.key}) {`, ...indented(each), '}'],
      ranking.results.map(({ value, part }) => `let v${value} = ${last[part]};`),
    ];
  }

  #loop(loop: Loop, outside: ReadonlySet<string>): string[] {
    const [{ list, guard, tests, body, folds }, loaded, { numerics }] = [loop, new Set(outside), this];
    const [[before, ranks, after], count, search] = [
      this.#ranking(loop),
      this.#everyoneIn(list),
      this.#searchOf(list),
    ];
    const [tested, computed] = [tests, body].map((values) =>
      values.flatMap((value) => this.#define(value, loaded)),
    );
    const next = ({ value, operand, reduction }: Loop['folds'][number]): string =>
      renderOperator(REDUCTIONS[reduction].operator, [`v${value}`, `v${operand}`], numerics);
    const member = {
      tests: tested,
      guard: `v${guard}`,
      body: [...computed, ...folds.map((fold) => `v${fold.value} = ${next(fold)};`), ...ranks],
    };
    const instructions = [...tests, ...body].map((value) => this.instructions[value]);
    const planes = new Map(
      instructions
        .filter((each) => this.#isOfEveryone(each))
        .map(({ slot }) => [
          slot,
          { start: this.#startOf(this.planes[slot]), of: this.planes[slot].population },
        ]),
    );
    const lines = (): string[] => {
      if (search) {
        const work =
          sum(body.map((value) => workOfOp(this.instructions[value].op))) +
          RANKING_WORK * (loop.ranking?.rank ?? 0);
        const point = instructions.find(({ op }) => op === 'nearby')?.operands ?? [];
        const takesFew = instructions.some(({ operands }) =>
          operands.some((value) => isRanking(this.instructions[value].op)),
        );
        return new SearchWriter(search, this.#views[search.view], numerics).lines(
          point.map((value) => `v${value}`),
          member,
          !this.hasQueue || work < LEAST_QUEUED_WORK ? 'none' : takesFew ? 'members' : 'near',
        );
      }
      if (count !== undefined && planes.size > 0) {
        // All but the replica itself are members, so a branch around the body would only cost.
        const kept = folds.map(
          (fold) => `v${fold.value} = select(v${fold.value}, ${next(fold)}, v${guard});`,
        );
        return loopOverEveryone(
          count,
          planes,
          [...tested, ...computed, ...kept, ...ranks],
          numerics.precision,
        );
      }
      const [first, end] =
        count === undefined ? [`links[first_${list}]`, `links[first_${list} + 1u]`] : ['0u', word(count)];
      return block(`for (var link = ${first}; link < ${end}; link++)`, guarded(member));
    };
    return [
      ...folds.map(
        ({ value, reduction }) => `var v${value} = ${realLiteral(REDUCTIONS[reduction].ofNone, numerics)};`,
      ),
      ...before,
      ...lines(),
      ...after,
    ];
  }

  lines(): string[] {
    const senses = this.instructions.some(({ op }) => isSense(op));
    const [loaded, views, lists] = [
      new Set<string>(),
      senses ? this.#readViews : [],
      senses ? (this.#sensing?.lists ?? []) : [],
    ];
    return [
      ...lists.map((_, list) => `let first_${list} = launch.starts_${list} + id;`),
      ...views.flatMap((view) => viewWords(view, this.#views[view], this.#headerOf(view))),
      ...courseOf(this.instructions).flatMap((part) =>
        typeof part === 'number' ? this.#define(part, loaded) : this.#loop(part, loaded),
      ),
      ...(views.length > 0 ? loopCheck(this.numerics) : []),
    ];
  }
}
