// Fills in the frames of shaders/forces, with a force's kernels as functions.
import { readShader } from '../../../../base/package.js';
import {
  constantsOf,
  fillFrame,
  realLiteral,
  renderLibrary,
  wordLiteral as word,
  type Numerics,
} from '../../../../devices/gpu/wgsl.js';
import { instructionsOf, NOWHERE, OPS, type Kernel } from '../../../../kernel/kernel.js';
import { realBytesOf } from '../../../../kernel/precision.js';
import type { PopulationPlan } from '../../../compiler/plan.js';
import { BUCKET_BITS, BUCKET_SHIFT } from '../../../forces/branches.js';
import { CELL, KEY_LEVELS } from '../../../forces/cells.js';
import { MOST_LEVELS } from '../../../forces/engine.js';
import { WAVE } from '../../../forces/ewald.js';
import { forceKernelsOf, type ForceKernels } from '../../../forces/kernels.js';
import { ROOT_BITS, type Method } from '../../../forces/method.js';
import { NODE } from '../../../forces/tree.js';
import { FATES, ID_BASE, rowColumnsOf } from '../../../roaming/plan.js';
import { LOOPS_WERE_CUT, WORD_BYTES } from '../view-layout.js';
import { valueRenderer } from '../wgsl-values.js';
import { loopCheck } from '../wgsl-views.js';

/** The threads that a card steps together. */
export const WARP = 32;

const PARTS = ['x', 'y', 'z', 'w'];
const FOUR = 'vec4<real>';

const partsOf = (four: string, count = 4): string[] => PARTS.slice(0, count).map((part) => `${four}.${part}`);

/** Of the record of this rank, which is a whole number of fours. */
const recordOf = (buffer: string, rank: string, width: number): string[] =>
  Array.from({ length: width / 4 }, (_, four) =>
    partsOf(`four_of_${buffer}(${rank} * ${word(width / 4)} + ${word(four)})`),
  ).flat();

/** `inputOf` gives a column. It ends with the expression of its first four outputs. */
function linesOf(
  kernel: Kernel,
  inputOf: (slot: number) => string,
  numerics: Numerics,
): [lines: string[], outputs: string] {
  const render = valueRenderer(kernel, numerics);
  const lines = instructionsOf(kernel).map(
    ({ op, slot }, value) => `let v${value} = ${op === 'column' ? inputOf(slot) : render(value)};`,
  );
  return [
    lines,
    `${FOUR}(${PARTS.map((_, rank) => (rank < kernel.outputs.length ? `v${kernel.outputs[rank].value}` : 'real()')).join(', ')})`,
  ];
}

export class ForceShaders {
  readonly #kernels: ForceKernels;

  constructor(
    private readonly method: Method,
    private readonly numerics: Numerics,
  ) {
    this.#kernels = forceKernelsOf(method);
  }

  /** An input is an expression, or a part of one that is a four. Each four is read once, where it is first needed. */
  #function(signature: string, kernel: Kernel, inputs: readonly string[]): string[] {
    const [lines, outputs] = linesOf(kernel, (slot) => inputs[slot], this.numerics);
    const fours = new Map<string, string>();
    const loading = lines.flatMap((line) => {
      const [load] = /four_of_\w+\([^)]*\)/.exec(line) ?? [];
      if (!load) return line;
      const [isNew, name] = [!fours.has(load), fours.get(load) ?? `four_${fours.size}`];
      fours.set(load, name);
      return [...(isNew ? [`let ${name} = ${load};`] : []), line.replace(load, name)];
    });
    return [
      `fn ${signature} -> ${FOUR} {`,
      ...loading.map((line) => `  ${line}`),
      `  return ${outputs};`,
      '}',
    ];
  }

  /** The buffers are of `Pack`, which is the most that a device loads at once. */
  #withPacks(main: string, ...buffers: string[]): string {
    const { precision, isExact } = this.numerics;
    const readers = buffers.map((name) =>
      precision === 'f32'
        ? `fn four_of_${name}(at: u32) -> ${FOUR} { return ${name}[at]; }`
        : `fn four_of_${name}(at: u32) -> ${FOUR} { return ${FOUR}(${name}[2u * at], ${name}[2u * at + 1u]); }`,
    );
    // WebGPU's compilers would see that a compensation is 0, were it not for rounding.
    const kept = `fn kept(x: real) -> real { return ${isExact ? 'x' : 'hidden(x)'}; }`;
    return [
      renderLibrary(this.numerics),
      `alias Pack = ${precision === 'f32' ? 'vec4<f32>' : 'vec2<f64>'};`,
      main,
      ...readers,
      kept,
    ].join('\n');
  }

  collect(own: PopulationPlan, kernel: Kernel): string {
    const [{ idHigh, idLow, fate }, cellOf] = [
      rowColumnsOf(own),
      (column: number): string => `rows[${word(column)} * launch.stride + row]`,
    ];
    const [lines, outputs] = linesOf(kernel, cellOf, this.numerics);
    const body = [
      `let id = whole_of(${cellOf(idHigh)}) * ${word(ID_BASE)} + whole_of(${cellOf(idLow)});`,
      `let lives = whole_of(${cellOf(fate)}) == ${word(FATES.lives)};`,
      ...lines,
      `let body = ${outputs};`,
    ];
    const library = renderLibrary(
      this.numerics,
      Array.from(kernel.codes, (code) => OPS[code]),
    );
    return [library, readShader('forces/bodies'), fillFrame('forces/collect', { body })].join('\n');
  }

  sort(): string {
    const { children: CHILDREN, digit: DIGIT, branch: BRANCH, ownBranch: OWN_BRANCH } = CELL;
    const declarations = constantsOf({
      CHILDREN,
      DIGIT,
      BRANCH,
      OWN_BRANCH,
      BUCKET_BITS,
      BUCKET_SHIFT,
      KEY_SIDE: 2 ** KEY_LEVELS,
    });
    return [
      renderLibrary(this.numerics),
      readShader('common/mix'),
      readShader('forces/bodies'),
      fillFrame('forces/sort', { declarations }),
    ].join('\n');
  }

  link(): string {
    const { leafSize: LEAF_SIZE, stride, precision } = this.method;
    const NODE_WORDS = (stride * realBytesOf(precision)) / WORD_BYTES;
    return fillFrame('forces/link', {
      declarations: constantsOf({ NOWHERE, BUCKET_BITS, LEAF_SIZE, NODE_WORDS }),
    });
  }

  moments(): string {
    const [{ expansion, stride, rootSteps, fewestGrouped, heaviest }, { numerics }] = [this.method, this];
    const { plainCount, lower, axis, addends, factors } = expansion;
    const [all, { reach, potentialReach, radius, weight, spread }] = [[...factors.keys()], NODE];
    const [plain, traced] = [all.slice(0, plainCount), all.slice(plainCount)];
    const words = {
      STRIDE: stride,
      REACH: reach,
      POTENTIAL_REACH: potentialReach,
      RADIUS: radius,
      WEIGHT: weight,
      SPREAD: spread,
    };
    const main = fillFrame('forces/moments', {
      declarations: [
        ...constantsOf({ ...words, ROOT_BITS, ROOT_STEPS: rootSteps, FEWEST_GROUPED: fewestGrouped }),
        ...Object.entries({ heaviest, infinity: Infinity }).map(
          ([name, value]) => `fn ${name}() -> real { return ${realLiteral(value, numerics)}; }`,
        ),
      ],
      zeros: plain.map((rank) => `var sum_${rank} = real();`),
      terms: plain
        .slice(1)
        .map(
          (rank) =>
            `let term_${rank} = term_${lower[rank]} * arm.${PARTS[axis[rank]]}; sum_${rank} += term_${rank};`,
        ),
      moments: [
        ...traced.map(
          (rank, at) =>
            `let sum_${rank} = ${Array.from(addends.subarray(3 * at, 3 * at + 3), (each) => `sum_${each}`).join(' + ')};`,
        ),
        ...all.map(
          (rank) =>
            `nodes[at + ${word(NODE.moments + rank)}] = sum_${rank} * ${realLiteral(factors[rank], numerics)};`,
        ),
      ],
    });
    return this.#withPacks(main, 'bodies');
  }

  #totals(): string[] {
    return [
      ...constantsOf({ IS_COMPENSATED: Number(this.method.isCompensated) }),
      readShader('forces/totals'),
    ];
  }

  transform(): string | undefined {
    const { waves } = this.#kernels;
    if (!waves) return undefined;
    const transformed = this.#function(`transformed(body: ${FOUR}, turns: ${FOUR})`, waves.transform, [
      ...partsOf('body'),
      ...partsOf('turns'),
    ]);
    return this.#withPacks(
      fillFrame('forces/transform', { declarations: [...this.#totals(), ...transformed] }),
      'bodies',
      'waves',
    );
  }

  walk(): string {
    const [{ way, accepts, ofNode, ofBody, finish, waves }, { stride, isMutual }, { numerics }] = [
      this.#kernels,
      this.method,
      this,
    ];
    const [ways, node] = [partsOf('way'), recordOf('nodes', 'node', stride)];
    const declarations = [
      ...constantsOf({ WARP, NODE_FOURS: stride / 4, IS_MUTUAL: Number(isMutual), LOOPS_WERE_CUT }),
      ...this.#totals(),
      `fn any_opens(opens: bool) -> bool { return ${numerics.hasSubgroups ? 'subgroupAny(opens)' : 'opens'}; }`,
      ...this.#function(`way_to(here: ${FOUR}, there: ${FOUR})`, way, [
        ...partsOf('here', 3),
        ...partsOf('there'),
      ]),
      ...this.#function(`accepts(way: ${FOUR}, strictness: vec2<real>, node: u32)`, accepts, [
        ...ways,
        ...partsOf('strictness', 2),
        ...node,
      ]),
      ...this.#function(`pull_of_node(way: ${FOUR}, node: u32)`, ofNode, [...ways, ...node]),
      ...this.#function(`pull_of_body(way: ${FOUR}, body: ${FOUR})`, ofBody, [...ways, ...partsOf('body')]),
      ...this.#function(`finished(pull: ${FOUR}, here: ${FOUR}, has_met: real)`, finish, [
        ...partsOf('pull'),
        ...partsOf('here'),
        'has_met',
      ]),
      ...(waves ? this.#function(`in_box(here: ${FOUR})`, waves.place, partsOf('here')) : []),
      ...(waves
        ? this.#function(`pull_of_wave(place: ${FOUR}, wave: u32)`, waves.ofWave, [
            ...partsOf('place', 3),
            ...recordOf('waves', 'wave', WAVE.width),
          ])
        : []),
      ...(numerics.cutsLoops ? [readShader('roaming/cut-loops')] : []),
    ];
    const wordsOf = (level: number): string[] =>
      ['pull_low', 'pull_high', 'potential_low', 'potential_high'].map((name) => `${name}_${level}`);
    const levels = Array.from({ length: MOST_LEVELS }, (_, level) => wordsOf(level));
    const main = fillFrame('forces/walk', {
      levels: levels.flat().map((name) => `${name}: u32,`),
      strictness: levels.map(
        (names, level) =>
          `if (level == ${word(level)}) { words = vec4u(${names.map((name) => `launch.${name}`).join(', ')}); }`,
      ),
      declarations,
      waves: waves
        ? [
            'let place = in_box(here);',
            'for (var wave = 0u; wave < launch.wave_count; wave++) { take_in(pull_of_wave(place, wave)); }',
          ]
        : [],
      check: loopCheck(numerics),
    });
    // A vote among any of the threads is as good, so it does not matter whether they have parted.
    const directives =
      numerics.hasSubgroups && !numerics.isExact
        ? ['enable subgroups;', 'diagnostic(off, subgroup_uniformity);']
        : [];
    return [
      ...directives,
      this.#withPacks(`${readShader('forces/bodies')}\n${main}`, 'nodes', 'bodies', 'waves'),
    ].join('\n');
  }
}
