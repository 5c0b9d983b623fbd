// Renders what the replicas of a batch do, inside the frames of shaders/batch.
import {
  constantsOf,
  fillFrame,
  renderLibrary,
  wordLiteral as word,
  type Numerics,
} from '../../../../devices/gpu/wgsl.js';
import { OPS, storesOf, type Kernel } from '../../../../kernel/kernel.js';
import { RUN_ENDINGS } from '../../../batch/messages.js';
import { kernelsOf, type RowKernelName } from '../../../compiler/plan.js';
import { publishedOf, touchedBy } from '../../../neighbours/plan.js';
import { FATES, ID_BASE, rowColumnsOf } from '../../../roaming/plan.js';
import { bucketCountOf } from '../../../roaming/tables.js';
import { talliedOutputs } from '../../../roaming/tally.js';
import { sortingLines } from '../crowd-wgsl.js';
import { headerOf, queueWordsOf } from '../view-layout.js';
import { CourseWriter } from '../wgsl-course.js';
import { loopCheck, viewFunctions } from '../wgsl-views.js';
import { RUN_WORDS, type RunShape } from './layout.js';

/** With all that it calls. `kernels` are those whose values it computes. */
export function wholeShader(
  shape: RunShape,
  numerics: Numerics,
  kernels: readonly Kernel[],
  parts: readonly string[],
): string {
  const operators = kernels.flatMap(({ codes }) => Array.from(codes, (code) => OPS[code]));
  const layout = [
    ...constantsOf({ FIRST_WORD: shape.firstWord, OUTGROWN: RUN_ENDINGS.outgrown }),
    `alias Wide = ${shape.plan.skin.precision};`,
    `alias Narrow = ${shape.plan.agents.precision};`,
  ];
  return [renderLibrary(numerics, operators), fillFrame('batch/runs', { layout }), ...parts].join('\n');
}

const ownWords = (population: number): string[] => constantsOf({ OWN: population * RUN_WORDS.forPopulation });

const cellOf = (column: number): string => `rows[${word(column)} * launch.stride + row]`;

const planesAt = ({ planeLength }: RunShape): string => `let planes_at = own_run * ${word(planeLength)};`;

export function renderKernel(
  shape: RunShape,
  population: number,
  name: RowKernelName,
  numerics: Numerics,
): string {
  const { agents } = shape.plan;
  const own = agents.populations[population];
  const kernel = kernelsOf(own).get(name) ?? own.step;
  const [course, { idHigh, idLow }] = [
    new CourseWriter(agents, population, kernel, numerics, true, true),
    rowColumnsOf(own),
  ];
  const stores = new Map(storesOf(kernel).map(({ column, value }) => [column, `v${value}`]));
  const source = {
    initialize: (column: number) => `first_rows[${word(column * own.count)} + own_row]`,
    settle: (column: number) => cellOf(own.columnCount + column),
    step: cellOf,
    observe: cellOf,
  }[name];
  const copied =
    source === cellOf
      ? []
      : Array.from({ length: own.columnCount }, (_, column) => column).filter(
          (column) => !stores.has(column),
        );
  const outputs = name === 'settle' ? talliedOutputs(kernel) : [...kernel.outputs.keys()];
  const senses = name === 'step' && touchedBy(agents.populations, population).length > 0;
  const main = fillFrame('batch/rows', {
    frame: name === 'step' ? course.frame() : [],
    bindings: [
      ...(senses ? ['@group(0) @binding(4) var<storage, read> before: array<real>;'] : []),
      ...(name === 'initialize'
        ? ['// [column][row]', '@group(0) @binding(5) var<storage, read> first_rows: array<real>;']
        : []),
      ...course.bindings(true),
    ],
    queue: [`var<workgroup> queue: array<u32, ${queueWordsOf(numerics)}>;`],
    run: [
      `let given_at = own_run * ${word(agents.givenCount)};`,
      planesAt(shape),
      ...[...new Set([...(own.roaming ? [idHigh, idLow] : []), ...course.slotsOf('column'), ...copied])].map(
        (column) => `let c${column} = ${source(column)};`,
      ),
      ...copied.map((column) => `${cellOf(column)} = c${column};`),
      `let id = ${own.roaming ? `whole_of(c${idHigh}) * ${word(ID_BASE)} + whole_of(c${idLow})` : 'own_row'};`,
      ...course.lines(),
      ...Array.from(stores, ([column, value]) => `${cellOf(column)} = ${value};`),
      ...outputs.map(
        (rank) =>
          `outputs[launch.outputs_at + ${word(rank)} * launch.stride + row] = Wide(v${kernel.outputs[rank].value});`,
      ),
    ],
  });
  return wholeShader(shape, numerics, [kernel], [...ownWords(population), main, ...course.functions(true)]);
}

/** Copies what others sense of a fixed population into its planes. */
export function renderPublishing(shape: RunShape, population: number, numerics: Numerics): string {
  const { at, stride } = shape.planes[population];
  const main = fillFrame('batch/rows', {
    frame: [],
    bindings: [
      '@group(0) @binding(4) var<storage, read_write> before: array<real>;',
      '@group(0) @binding(8) var<storage, read> index: array<u32>;',
    ],
    queue: [],
    run: [
      planesAt(shape),
      ...publishedOf(shape.plan.agents.populations, population).map(
        (column, rank) => `before[planes_at + ${word(at + rank * stride)} + own_row] = ${cellOf(column)};`,
      ),
    ],
  });
  return wholeShader(shape, numerics, [], [...ownWords(population), main]);
}

/** Without a view, it serves only for `bear`. */
export function renderCrowd(
  shape: RunShape,
  population: number,
  view: number | undefined,
  numerics: Numerics,
): string {
  const [own, sorted] = [
    shape.plan.agents.populations[population],
    view === undefined ? undefined : shape.views[view],
  ];
  const [{ idHigh, idLow, fate }, threads] = [
    rowColumnsOf(own),
    shape.capacitiesAt(1)[population] > 512 ? 256 : 64,
  ];
  const buckets = sorted ? bucketCountOf(sorted.table) : 1;
  const main = fillFrame('batch/crowd', {
    workgroup: [
      `var<workgroup> totals: array<u32, ${threads}>;`,
      `var<workgroup> counts: array<atomic<u32>, ${buckets}>;`,
    ],
    declarations: constantsOf({
      ...{
        THREADS: threads,
        BUCKET_COUNT: buckets,
        BUCKETS_EACH: Math.ceil(buckets / threads),
        HEADER: headerOf(view ?? 0),
      },
      ...{
        COLUMNS: own.columnCount,
        ID_HIGH: idHigh,
        ID_LOW: idLow,
        FATE: fate,
        ID_BASE,
        ID_COUNT: own.roaming?.idCount ?? 0,
      },
      ...{ GONE: FATES.gone, PARENT: FATES.parent, CHILD: FATES.child },
    }),
    ...(sorted ? sortingLines(shape.plan.agents, sorted, numerics, 'header') : { bucket: [], record: [] }),
    check: loopCheck(numerics),
  });
  return wholeShader(shape, numerics, [], [...ownWords(population), main, ...viewFunctions(numerics)]);
}
