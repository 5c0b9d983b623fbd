// The loops of a force as WebAssembly. A vector of targets walks the tree together: it goes down wherever any lane must,
// and each lane takes in only what its own walk would. So a target's bits do not depend on its company.
import {
  get,
  i32,
  increase,
  op,
  set,
  splat,
  sum,
  times,
  WatFunction,
} from '../../../devices/wasm/wat-function.js';
import { operatorRenderer, SHAPES, type ModuleContext } from '../../../devices/wasm/wat-operators.js';
import { instructionsOf, type Kernel } from '../../../kernel/kernel.js';
import { realBytesOf } from '../../../kernel/precision.js';
import { WAVE } from '../../forces/ewald.js';
import { forceKernelsOf, type ForceKernels } from '../../forces/kernels.js';
import type { Method } from '../../forces/method.js';
import { ARRAY_NAMES } from '../../forces/store.js';
import { BODY_WIDTH, LINK } from '../../forces/tree.js';
import { WORD_BYTES } from './crowd-arena.js';
import { lanesOf } from './vectors.js';
import { contextFor, moduleOf, type WatModule } from './wat-module.js';

/**
 * Both take the addresses of the store's arrays, and then four numbers. For `walk` those are its first target, their end, the
 * root and the number of waves. For `transform` they are a span, its first wave, their end, and the pair of results at which to begin.
 */
export type ForceFunction = (...words: number[]) => void;

const NO_NODE = i32(-1);
const ZERO = '(v128.const i32x4 0 0 0 0)';

const and = (a: string, b: string): string => op('v128.and', a, b);
const without = (a: string, b: string): string => op('v128.andnot', a, b);

class ForceWriter {
  readonly #body = new WatFunction();
  readonly #realBytes: number;
  readonly #lanes: readonly number[];

  constructor(
    private readonly method: Method,
    private readonly kernels: ForceKernels,
    private readonly context: ModuleContext,
  ) {
    this.#realBytes = realBytesOf(method.precision);
    this.#lanes = Array.from({ length: lanesOf(method.precision) }, (_, lane) => lane);
  }

  #render(name: string, numbers: readonly string[]): string {
    const parameters = [...ARRAY_NAMES, ...numbers].map((each) => `(param $${each} i32)`);
    return this.#body.render(`(export "${name}") ${parameters.join(' ')}`);
  }

  /** Gives its outputs. One that is 0 or 1 comes as a mask. */
  #inline(kernel: Kernel, inputs: readonly string[]): string[] {
    const [instructions, render, values] = [
      instructionsOf(kernel),
      operatorRenderer(this.context),
      new Array<string>(),
    ];
    for (const { op: name, operands, slot } of instructions) {
      if (name === 'real')
        values.push(this.context.pool.splat(this.method.precision, kernel.constants[slot]));
      else if (name === 'column') values.push(inputs[slot]);
      else if (name === 'realOfTruth') values.push(values[operands[0]]);
      else
        values.push(
          this.#body.keep(
            render(
              name,
              operands.map((each) => values[each]),
            ),
          ),
        );
    }
    return kernel.outputs.map(({ value }) => values[value]);
  }

  #addressOf(array: string, rank: string, width: number): string {
    return get(this.#body.scalar(sum(get(array), times(rank, width * this.#realBytes))));
  }

  /** The reals of one record, each in all lanes. */
  #shared(address: string, width: number): string[] {
    return Array.from({ length: width }, (_, field) =>
      op(`v128.load${8 * this.#realBytes}_splat offset=${field * this.#realBytes}`, address),
    );
  }

  /** The first reals of a record for each lane. */
  #gathered(address: string, width: number, count = width): string[] {
    const load = (field: number, vector: string, lane: number): string =>
      op(
        `v128.load${8 * this.#realBytes}_lane offset=${(lane * width + field) * this.#realBytes} ${lane}`,
        address,
        vector,
      );
    return Array.from({ length: count }, (_, field) =>
      this.#body.keep(this.#lanes.reduce((vector, lane) => load(field, vector, lane), ZERO)),
    );
  }

  /** Stores a record for each lane, as far as the lanes lie before the end. */
  #scatter(address: string, fields: readonly string[], rank: string, end: string): void {
    for (const lane of this.#lanes)
      this.#body.nest(`(if ${op('i32.lt_u', sum(rank, i32(lane)), end)} (then`, () =>
        fields.forEach((value, field) =>
          this.#body.add(
            op(
              `v128.store${8 * this.#realBytes}_lane offset=${(lane * fields.length + field) * this.#realBytes} ${lane}`,
              address,
              value,
            ),
          ),
        ),
      );
  }

  #totals(count: number): { add: (terms: readonly string[], mask?: string) => void; read: () => string[] } {
    const [body, { precision, isCompensated }] = [this.#body, this.method];
    const [plus, minus] = ['add', 'sub'].map(
      (name) => (a: string, b: string) => op(`${SHAPES[precision]}.${name}`, a, b),
    );
    const [sums, lost] = [count, isCompensated ? count : 0].map((length) =>
      Array.from({ length }, () => body.define(ZERO)),
    );
    return {
      add: (terms, mask) =>
        terms.forEach((each, field) => {
          const term = mask ? body.keep(and(each, mask)) : each;
          const total = body.keep(plus(get(sums[field]), term));
          if (isCompensated)
            body.add(set(lost[field], plus(get(lost[field]), minus(term, minus(total, get(sums[field]))))));
          body.add(set(sums[field], total));
        }),
      read: () =>
        sums.map((name, field) => (isCompensated ? body.keep(plus(get(name), get(lost[field]))) : get(name))),
    };
  }

  /** It counts a local up to an end. */
  #count(name: string, end: string, turn: () => void, by = 1): void {
    this.#body.nest(`(if ${op('i32.lt_u', get(name), end)} (then (loop $over_${name}`, () => {
      turn();
      this.#body.add(increase(name, by), op(`br_if $over_${name}`, op('i32.lt_u', get(name), end)));
    });
  }

  #ifAny(mask: string, then: () => void): void {
    this.#body.nest(`(if ${op('v128.any_true', mask)} (then`, then);
  }

  #walkOneVector(): void {
    const [body, { kernels }, { stride, isMutual }] = [this.#body, this, this.method];
    // In f64 a lane is two words, and whole numbers fill both.
    const perLane = (words: string): string =>
      this.#realBytes === WORD_BYTES
        ? words
        : op('i8x16.shuffle 0 1 2 3 0 1 2 3 4 5 6 7 4 5 6 7', words, ZERO);
    const target = this.#gathered(this.#addressOf('targets', get('target'), BODY_WIDTH), BODY_WIDTH);
    const ids = body.keep(perLane(op('v128.load', sum(get('targetIds'), times(get('target'), WORD_BYTES)))));
    const strictness = this.#gathered(this.#addressOf('strictness', get('target'), 2), 2);
    const isLive = op(
      'i32x4.lt_u',
      perLane('(v128.const i32x4 0 1 2 3)'),
      splat(op('i32.sub', get('end'), get('target'))),
    );
    // The node that each lane's own walk would visit next.
    const due = body.define(op('v128.bitselect', splat(get('root')), splat(NO_NODE), isLive));
    const [totals, hasMet] = [this.#totals(BODY_WIDTH), body.define(ZERO)];
    const [node, resume] = [body.scalar(get('root')), body.scalar(NO_NODE)];
    const wayTo = (item: readonly string[]): string[] =>
      this.#inline(kernels.way, [...target.slice(0, 3), ...item]);

    body.nest('(loop $visit', () => {
      const link = get(body.scalar(sum(get('links'), times(get(node), LINK.width * WORD_BYTES))));
      const wordOf = (word: number): string => body.scalar(op(`i32.load offset=${word * WORD_BYTES}`, link));
      const [next, fields] = [
        wordOf(LINK.next),
        this.#shared(this.#addressOf('nodes', get(node), stride), stride),
      ];
      body.add(
        set(resume, op('select', get(next), get(resume), op('i32.ge_u', get(node), get('root')))),
        set(next, op('select', get(resume), get(next), op('i32.eq', get(next), NO_NODE))),
      );
      const [isHere, way] = [body.keep(op('i32x4.eq', get(due), splat(get(node)))), wayTo(fields)];
      const [accepts] = this.#inline(kernels.accepts, [...way, ...strictness, ...fields]);
      const [takes, opens] = [and, without].map((combine) => body.keep(combine(isHere, accepts)));
      body.add(set(due, op('v128.bitselect', splat(get(next)), get(due), isHere)), set(node, get(next)));
      this.#ifAny(takes, () => totals.add(this.#inline(kernels.ofNode, [...way, ...fields]), takes));
      this.#ifAny(opens, () => {
        const down = get(wordOf(LINK.down));
        body.nest(`(if ${down} (then`, () =>
          body.add(
            set(due, op('v128.bitselect', splat(down), get(due), opens)),
            set(node, down),
            op('br $visit'),
          ),
        );
        const source = wordOf(LINK.first);
        this.#count(source, get(wordOf(LINK.end)), () => {
          const item = this.#shared(this.#addressOf('bodies', get(source), BODY_WIDTH), BODY_WIDTH);
          const isSelf =
            isMutual &&
            body.keep(
              op('i32x4.eq', ids, op('v128.load32_splat', sum(get('ids'), times(get(source), WORD_BYTES)))),
            );
          if (isSelf) body.add(set(hasMet, op('v128.or', get(hasMet), and(opens, isSelf))));
          totals.add(
            this.#inline(kernels.ofBody, [...wayTo(item), ...item]),
            isSelf ? body.keep(without(opens, isSelf)) : opens,
          );
        });
      });
      body.add(op('br_if $visit', op('i32.ne', get(node), NO_NODE)));
    });

    const { waves } = kernels;
    if (waves) {
      const [place, wave] = [this.#inline(waves.place, target), body.scalar(i32(0))];
      this.#count(wave, get('waveCount'), () =>
        totals.add(
          this.#inline(waves.ofWave, [
            ...place,
            ...this.#shared(this.#addressOf('waves', get(wave), WAVE.width), WAVE.width),
          ]),
        ),
      );
    }
    const met = body.keep(and(get(hasMet), this.context.pool.splat(this.method.precision, 1)));
    const pull = this.#inline(kernels.finish, [...totals.read(), ...target, met]);
    this.#scatter(this.#addressOf('results', get('target'), BODY_WIDTH), pull, get('target'), get('end'));
  }

  walk(): string {
    this.#count('target', get('end'), () => this.#walkOneVector(), this.#lanes.length);
    return this.#render('walk', ['target', 'end', 'root', 'waveCount']);
  }

  transform(kernel: Kernel): string {
    const body = this.#body;
    const span = get(body.scalar(sum(get('spans'), times(get('span'), 2 * WORD_BYTES))));
    const oneVector = (): void => {
      const [turns, totals] = [
        this.#gathered(this.#addressOf('waves', get('wave'), WAVE.width), WAVE.width, 3),
        this.#totals(2),
      ];
      const source = body.scalar(op('i32.load', span));
      this.#count(source, op(`i32.load offset=${WORD_BYTES}`, span), () =>
        totals.add(
          this.#inline(kernel, [
            ...this.#shared(this.#addressOf('bodies', get(source), BODY_WIDTH), BODY_WIDTH),
            ...turns,
          ]),
        ),
      );
      this.#scatter(this.#addressOf('results', get('result'), 2), totals.read(), get('wave'), get('end'));
      body.add(increase('result', this.#lanes.length));
    };
    this.#count('wave', get('end'), oneVector, this.#lanes.length);
    return this.#render('transform', ['span', 'wave', 'end', 'result']);
  }
}

export function renderForceWat(method: Method): WatModule {
  const [kernels, context] = [forceKernelsOf(method), contextFor(method.precision)];
  const writer = (): ForceWriter => new ForceWriter(method, kernels, context);
  return moduleOf(
    [writer().walk(), ...(kernels.waves ? [writer().transform(kernels.waves.transform)] : [])],
    context,
  );
}
