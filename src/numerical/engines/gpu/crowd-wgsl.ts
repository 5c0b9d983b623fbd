// Renders the kernels of a roaming population and the sorting of its views, inside the frames of shaders/roaming.
import {
  constantsOf,
  fillFrame,
  realLiteral,
  wordLiteral as word,
  type Numerics,
} from '../../../devices/gpu/wgsl.js';
import { REDUCTIONS, storesOf, type Kernel } from '../../../kernel/kernel.js';
import type { AgentPlan, PopulationPlan } from '../../compiler/plan.js';
import { touchedBy } from '../../neighbours/plan.js';
import { FATES, ID_BASE, rowColumnsOf, type View } from '../../roaming/plan.js';
import { talliedOutputs } from '../../roaming/tally.js';
import { MERGE, quadsOf, queueWordsOf } from './view-layout.js';
import { CourseWriter } from './wgsl-course.js';
import { loopCheck, viewFunctions } from './wgsl-views.js';

const cellOf = (buffer: string, column: number, row: string): string =>
  `${buffer}[${column}u * launch.stride + ${row}]`;

export function renderRowMain(
  plan: AgentPlan,
  population: number,
  kernel: Kernel,
  numerics: Numerics,
): string {
  const own = plan.populations[population];
  const [course, { idHigh, idLow, fate }, isStep] = [
    new CourseWriter(plan, population, kernel, numerics, true),
    rowColumnsOf(own),
    kernel === own.step,
  ];
  const [source, stores] = [
    isStep ? 'past_rows' : 'rows',
    new Map(storesOf(kernel).map(({ column, value }) => [column, `v${value}`])),
  ];
  const copied = isStep
    ? Array.from({ length: own.columnCount }, (_, column) => column).filter((column) => !stores.has(column))
    : [];
  const fateIs = (row: string, each: number): string =>
    `whole_of(${cellOf(source, fate, row)}) == ${word(each)}`;
  const tallied = talliedOutputs(kernel).map((output, rank) => ({
    ...kernel.outputs[output],
    cell: cellOf('outputs', rank, 'row'),
  }));
  const stepBindings = [
    '@group(0) @binding(5) var<storage, read> past_rows: array<real>;',
    ...(touchedBy(plan.populations, population).length > 0
      ? ['@group(0) @binding(4) var<storage, read> before: array<real>;']
      : []),
    ...course.bindings(true),
  ];
  const main = fillFrame('roaming/step', {
    frame: isStep ? course.frame() : [],
    bindings: isStep ? stepBindings : [],
    queue: [`var<workgroup> queue: array<u32, ${queueWordsOf(numerics)}>;`],
    run: [
      ...[...new Set([idHigh, idLow, ...course.slotsOf('column'), ...copied])].map(
        (column) => `let c${column} = ${cellOf(source, column, 'source')};`,
      ),
      // These are out of the way before the loops need the registers.
      ...copied.map((column) => `${cellOf('rows', column, 'row')} = c${column};`),
      `let id = whole_of(c${idHigh}) * ${word(ID_BASE)} + whole_of(c${idLow});`,
      ...course.lines(),
      ...Array.from(stores, ([column, value]) => `${cellOf('rows', column, 'row')} = ${value};`),
      ...tallied.map(({ cell, value }) => `${cell} = v${value};`),
    ],
    leave_out: [
      `${cellOf('rows', fate, 'row')} = real(${word(FATES.gone)});`,
      ...tallied.map(
        ({ cell, reduction }) => `${cell} = ${realLiteral(REDUCTIONS[reduction].ofNone, numerics)};`,
      ),
    ],
    main: isStep
      ? [
          'if (row < index[index[launch.view + STARTS] + index[launch.view + BUCKETS]]) {',
          '  let source = index[launch.order + row];',
          `  if (${fateIs('source', FATES.lives)}) { run_kernel(row, source); return; }`,
          '}',
        ]
      : [`if (!(${fateIs('row', FATES.gone)})) { run_kernel(row, row); return; }`],
  });
  return [main, ...(isStep ? course.functions(true) : [])].join('\n');
}

/** `isRanked` if the rows of a bucket are to lie in the order of their ids. */
function fillSortFrame(
  own: PopulationPlan,
  isRanked: boolean,
  bucket: string[],
  record: string[],
  numerics: Numerics,
): string {
  const { idHigh, idLow, fate } = rowColumnsOf(own);
  const words = {
    ID_HIGH: idHigh,
    ID_LOW: idLow,
    FATE: fate,
    ID_BASE,
    GONE: FATES.gone,
    MERGED_RUNS: MERGE.runs,
    IS_RANKED: Number(isRanked),
  };
  const main = fillFrame('roaming/sort', {
    declarations: constantsOf(words),
    bucket,
    record: [...record, ...loopCheck(numerics)],
  });
  return [main, ...viewFunctions(numerics)].join('\n');
}

export function renderParentSortMain(own: PopulationPlan, numerics: Numerics): string {
  const bucket = [
    `if (whole_of(value_of(row, FATE)) != ${word(FATES.parent)}) { return NOWHERE; }`,
    'bucket = (max(id_of(row), launch.base) - launch.base) >> launch.shift;',
  ];
  return fillSortFrame(own, true, bucket, [], numerics);
}

/** The lines that find the `bucket` of a `row` in a view with axes, and those that write its record to a `place`. `header` is that of the view. */
export function sortingLines(
  { populations }: AgentPlan,
  view: View,
  numerics: Numerics,
  header: string,
): Record<'bucket' | 'record', string[]> {
  const [position, { precision }] = [populations[view.population].roaming?.position ?? [], numerics];
  const wordsOf = (field?: number | 'id'): string[] =>
    ['x', 'y']
      .slice(0, precision === 'f64' ? 2 : 1)
      .map((half) => (field === undefined ? '0u' : field === 'id' ? 'id' : `words_${field}.${half}`));
  const bucket = view.axes
    .map(({ origin, scale, period }, axis) => {
      const [at, size] = [`at_${axis}`, `index[${header} + SIZES + ${axis}u]`];
      const cell = `unbounded_cell(${at}, ${realLiteral(origin, numerics)}, ${realLiteral(scale, numerics)})`;
      return [
        `let ${at} = value_of(row, ${position[axis]}u);`,
        `if (!is_finite(${at})) { return NOWHERE; }`,
        `bucket = bucket * ${size} + cell_number(${cell}, ${word(period)}, ${realLiteral(1 / period, numerics)}) % ${size};`,
      ];
    })
    .reverse()
    .flat();
  const record = [
    ...view.columns.map(
      (column) => `let words_${column} = words_of(bitcast<Bits>(value_of(row, ${column}u)));`,
    ),
    ...quadsOf(view, precision).map((fields, rank) => {
      const all = [0, 1, 2, 3].flatMap((at) => wordsOf(fields.at(at))).slice(0, 4);
      return `records[index[${header} + RECORDS] + ${rank}u * index[${header} + PLACES] + place] = vec4u(${all.join(', ')});`;
    }),
  ];
  return { bucket, record };
}

export function renderSortMain(plan: AgentPlan, view: View, numerics: Numerics): string {
  const { bucket, record } = sortingLines(plan, view, numerics, 'launch.view');
  const lines = view.axes.length > 0 ? bucket : ['bucket = bucket_of_id(launch.view, id_of(row));'];
  return fillSortFrame(plan.populations[view.population], view.isSensed, lines, record, numerics);
}
