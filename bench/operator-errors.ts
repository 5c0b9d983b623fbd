// Runs each operator in f32 on a backend, over awkward and ordinary operands, against the reference.
import type { BackendName } from '../src/devices/backends.js';
import type { GpuApi } from '../src/devices/device-info.js';
import { OPERATORS, type Operator } from '../src/kernel/operators.js';
import type { Precision } from '../src/kernel/precision.js';
import { uniform } from '../src/numerical/model/draws.js';
import { apply, number, variable, type Expression } from '../src/numerical/model/expression.js';
import type { Swarm } from '../src/numerical/model/swarm.js';
import { Decisions } from '../src/numerical/model/variation.js';
import { runSwarm } from './runs.js';

const AWKWARD = [0, 1, 0.5, 2, 3, 7, 21, 2.5, 1000, 1e-20, 1e10, 3e30, Infinity]
  .flatMap((size) => [size, -size])
  .concat(NaN);
const ORDINARY_REPLICAS = 8192;

const [A, B] = [variable(0), variable(1)];
const ID: Expression = { kind: 'id' };

const FORMULAS: readonly (readonly [string, Expression])[] = [
  ...Object.entries(OPERATORS)
    .filter(([, { operands }]) => !operands.includes('whole'))
    .map(
      ([name, { operands }]) =>
        [name, apply(name as Operator, ...[A, B, number(5)].slice(0, operands.length))] as const,
    ),
  // Shapes that tempt a compiler to forget NaN.
  ['not lt', apply('not', apply('lt', A, B))],
  ['if lt', apply('select', apply('lt', A, B), A, B)],
  ['times 0', apply('mul', A, number(0))],
  ['minus itself', apply('sub', A, A)],
  ['ne itself', apply('ne', A, A)],
  ['if gt', apply('select', apply('gt', A, B), B, A)],
  ['guard', apply('or', apply('gt', number(4), apply('abs', A)), apply('gt', number(4), apply('abs', B)))],
  ['floor div', apply('floor', apply('div', apply('floor', apply('mul', A, number(100))), number(7)))],
];

/** The first replicas take every pair of awkward values, and the rest are drawn. */
function operand(position: 0 | 1): Expression {
  const pairs = AWKWARD.length ** 2;
  const rank =
    position === 0
      ? apply('mod', ID, number(AWKWARD.length))
      : apply('floor', apply('div', ID, number(AWKWARD.length)));
  // Scaled by a power of two, so that every backend draws the same bits.
  const drawn = apply(
    'mul',
    uniform([position], number(-1), number(1)),
    apply('select', apply('mod', ID, number(2)), number(1), number(16)),
  );
  const awkward = AWKWARD.reduce(
    (others, value, at) => apply('select', apply('eq', rank, number(at)), number(value), others),
    number(0),
  );
  return apply('select', apply('lt', ID, number(pairs)), awkward, drawn);
}

/** [a, b, then each formula][replica] */
export async function operatorValues(
  backend: BackendName,
  precision: Precision = 'f32',
  gpuApi?: GpuApi,
): Promise<number[][]> {
  const variables = ['a', 'b', ...FORMULAS.map(([name]) => name)].map((name) => ({
    membrane: 'operators',
    name,
  }));
  const empty = { variables: [], parameters: [], initial: [], inputs: [], programs: [] };
  const population = {
    ...empty,
    name: 'operators',
    count: AWKWARD.length ** 2 + ORDINARY_REPLICAS,
    variables,
    initial: variables.map((_, index) => ({
      index,
      value: index === 0 || index === 1 ? operand(index) : number(0),
    })),
    inputs: FORMULAS.map(([, value], rank) => ({ index: 2 + rank, value })),
  };
  const swarm: Swarm = { skin: empty, populations: [population] };
  const rebuilt = (): never => {
    throw new Error('the swarm has no files to be built from');
  };
  const columns = variables.map((): number[] => []);
  await runSwarm(
    {
      swarm,
      recorded: swarm,
      steps: 1,
      overrides: {},
      sources: [],
      csvFiles: [],
      images: new Map(),
      dataFiles: [],
      endsByItself: false,
      isExact: false,
      decisions: new Decisions(),
      rebuilt,
    },
    {
      backend,
      gpuApi,
      precision,
      async onFinished(reader) {
        for await (const { count, values } of reader.readState(0)) {
          values.forEach((value, at) => columns[Math.floor(at / count)].push(value));
        }
      },
    },
  );
  return columns;
}

export interface OperatorError {
  readonly name: string;
  /** Over the drawn operands, in units of the last place of f32. */
  readonly largestUlp: number;
  /** The awkward operands whose result is not even near. */
  readonly wrong: readonly { a: number; b: number; got: number; want: number }[];
}

const SMALLEST_NORMAL = 2 ** -126;

const ulpOf = (value: number): number =>
  2 ** (Math.floor(Math.log2(Math.max(Math.abs(value), SMALLEST_NORMAL))) - 23);

/** A GPU may flush subnormal numbers to zero. */
function ulpsBetween(got: number, want: number): number {
  if (Object.is(got, want) || Math.abs(got - want) < SMALLEST_NORMAL) return 0;
  return Number.isFinite(got) && Number.isFinite(want) ? Math.abs(got - want) / ulpOf(want) : Infinity;
}

export async function operatorErrors(backend: BackendName, gpuApi?: GpuApi): Promise<OperatorError[]> {
  const [a, b, ...wanted] = await operatorValues('reference');
  const [, , ...found] = await operatorValues(backend, 'f32', gpuApi);
  const pairs = AWKWARD.length ** 2;
  return FORMULAS.map(([name], rank) => {
    const errors = wanted[rank].map((want, id) => ulpsBetween(found[rank][id], want));
    const wrong = errors
      .slice(0, pairs)
      .flatMap((error, id) =>
        error > 256 ? [{ a: a[id], b: b[id], got: found[rank][id], want: wanted[rank][id] }] : [],
      );
    return { name, largestUlp: Math.max(...errors.slice(pairs)), wrong };
  });
}
