// How a shader reads the views of roaming replicas: their tables and their records.
import { readShader } from '../../../base/package.js';
import { wordLiteral as word, type Numerics } from '../../../devices/gpu/wgsl.js';
import type { Instruction } from '../../../kernel/kernel.js';
import type { Precision } from '../../../kernel/precision.js';
import { fieldsIn, type View } from '../../roaming/plan.js';
import { quadsOf } from './view-layout.js';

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
export const viewWords = (view: number, { axes }: View, header: string): string[] => [
  ...['starts', 'records', 'places', 'buckets'].map(
    (name) => `let ${name}_of_${view} = index[${header} + ${name.toUpperCase()}];`,
  ),
  ...axes.map((_, axis) => `let size_${axis}_of_${view} = index[${header} + ${word(axis)} + SIZES];`),
];

export const viewLength = (view: number): string => `index[starts_of_${view} + buckets_of_${view}]`;

/** Those of the real of this rank. */
const wordsInQuad = (quad: string, rank: number, precision: Precision): string[] =>
  (precision === 'f64' ? [2 * rank, 2 * rank + 1] : [rank]).map((at) => `${quad}.${'xyzw'[at]}`);

export function realInQuad(quad: string, rank: number, precision: Precision): string {
  const words = wordsInQuad(quad, rank, precision).join(', ');
  return `bitcast<real>(${precision === 'f64' ? `vec2u(${words})` : words})`;
}

/** `text` reads the variable `quad`, which `load` declares. */
interface RecordValue {
  readonly quad: string;
  readonly load: string;
  readonly text: string;
}

/** `name` tells the place from others in the same scope. */
export function recordValue(
  slot: number,
  view: View,
  column: number | 'id',
  { precision }: Numerics,
  { name, place }: { name: string; place: string },
): RecordValue {
  const quads = quadsOf(view, precision);
  const rank = quads.findIndex((fields) => fields.includes(column));
  const [quad, at] = [`quad_${rank}_at_${name}`, quads[rank].indexOf(column)];
  return {
    quad,
    load: `let ${quad} = records[records_of_${slot} + ${rank}u * places_of_${slot} + ${place}];`,
    text: column === 'id' ? wordsInQuad(quad, at, precision)[0] : realInQuad(quad, at, precision),
  };
}

/** The place of a search's candidate. The constant `ahead` becomes an offset in the address. */
export const CANDIDATE = 'link + ahead';

/** The value of `viewed` or `viewedId`. */
export function viewedValue(
  { op, slot, operands: [value] }: Instruction,
  views: readonly View[],
  numerics: Numerics,
  isCandidate: boolean,
): RecordValue {
  const { view, column } = op === 'viewed' ? fieldsIn(views)[slot] : ({ view: slot, column: 'id' } as const);
  const place = isCandidate ? CANDIDATE : `min(v${value}, places_of_${view} - 1u)`;
  return recordValue(view, views[view], column, numerics, { name: String(value), place });
}

/** What a loop does with a candidate. */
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
