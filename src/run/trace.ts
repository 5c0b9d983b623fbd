// `--trace`. The kernels themselves keep each guard and production, so it shows what the backend did.
import type { SwarmState } from '../../coordinator/swarm/state.js';
import { firstColumns } from '../backends/blocks.js';
import { InputError } from '../model/errors.js';
import { number, variable } from '../model/expression.js';
import { programCountOf, type Compartment, type Swarm } from '../model/swarm.js';
import { columnName, formatProgram } from '../report/expressions.js';
import { counted, formatCount, formatNumber, printable } from '../report/format.js';
import { wrapped } from '../report/tables.js';

const MOST_TRACED = 10_000;

/** The columns that are added to a compartment: each variable after the inputs, then each guard and production. */
function watched<Own extends Compartment>(own: Own): Own {
  const first = own.variables.length + own.parameters.length;
  const kept = [
    ...own.variables.map((_, index) => variable(index)),
    ...[...own.programs].flatMap(({ guard = number(1), production }) => [guard, production]),
  ];
  return {
    ...own,
    parameters: [...own.parameters, ...kept.map(() => 'trace')],
    inputs: [...own.inputs, ...kept.map((value, rank) => ({ index: first + rank, value }))],
  };
}

const format = (value: number): string => formatNumber(value, 9);

/** The skin or one replica, after a step. */
interface Lane {
  readonly title?: string;
  readonly own: Compartment;
  readonly columns: readonly number[];
}

export class Tracer {
  /** The one to run. */
  readonly swarm: Swarm;
  readonly #original: Swarm;
  #last: { step: number; lanes: readonly Lane[] } | undefined;

  constructor(
    swarm: Swarm,
    private readonly write: (text: string) => void,
  ) {
    const variables = swarm.populations.reduce(
      (sum, each) => sum + each.count * each.variables.length,
      swarm.skin.variables.length,
    );
    if (variables + programCountOf(swarm) > MOST_TRACED) {
      throw new InputError(
        `--trace is for up to ${formatCount(MOST_TRACED)} variables and programs, and this has ${counted(variables, 'variable')} and ${counted(programCountOf(swarm), 'program')}`,
        undefined,
        swarm.plain ? undefined : 'Trace a few with --replicas 3, or follow some under "record".',
      );
    }
    this.#original = swarm;
    this.swarm = { ...swarm, skin: watched(swarm.skin), populations: swarm.populations.map(watched) };
  }

  async #lanesOf({ skin, partitions }: SwarmState): Promise<Lane[]> {
    const { plain, skin: own, populations } = this.#original;
    const lanes: Lane[] =
      own.variables.length + own.programs.length > 0
        ? [{ title: 'skin', own, columns: [...skin.variables] }]
        : [];
    for (const [index, { name, count, variables, parameters }] of this.swarm.populations.entries()) {
      const columns = firstColumns(variables.length + parameters.length);
      const values = await partitions.bulk.gatherWhole(index, columns);
      for (let id = 0; id < count; id++) {
        lanes.push({
          title: plain ? undefined : `${name} ${id}`,
          own: populations[index],
          columns: Array.from(columns, (column) => values[column * count + id]),
        });
      }
    }
    return lanes;
  }

  #linesOf({ own, columns }: Lane, before?: Lane): string[] {
    const indices = [...own.variables.keys()];
    const first = own.variables.length + own.parameters.length;
    const list = (label: string, some: readonly number[], offset: number): string[] =>
      wrapped(
        some.map((index) => `${columnName(own, index)}=${format(columns[offset + index])}`).join(' '),
      ).map((line, rank) => (rank === 0 ? label : '').padEnd(10) + line);
    // Those of the skin are its series.
    const numbers = own === this.#original.skin ? [] : own.parameters.map((_, rank) => indices.length + rank);
    if (!before) return [...list('numbers', numbers, 0), ...list('values', indices, 0)];

    const outcomes = first + indices.length;
    const fired = [...own.programs]
      .map((program, rank) => ({
        program,
        isActive: columns[outcomes + 2 * rank],
        produced: columns[outcomes + 2 * rank + 1],
      }))
      .filter(({ isActive }) => isActive);
    const consumed = new Set(fired.flatMap(({ program }) => program.consumes));
    return [
      ...list(
        'inputs',
        indices.filter((index) => !Object.is(columns[first + index], before.columns[index])),
        first,
      ),
      ...fired.map(
        ({ program, produced }) =>
          `fired     ${formatProgram(program, this.#original, own)}   (produced ${format(produced)})`,
      ),
      ...(fired.length === 0 ? ['fired     nothing'] : []),
      ...list(
        'consumed',
        indices.filter((index) => consumed.has(index)),
        first,
      ),
      ...list('values', indices, 0),
    ];
  }

  /** A step that a recovery runs again is not shown again. */
  readonly watch = async (state: SwarmState): Promise<void> => {
    const [step, last] = [state.done, this.#last];
    if (last && step <= last.step) return;
    const lanes = await this.#lanesOf(state);
    const lines = lanes.flatMap((lane, rank) => {
      const own = this.#linesOf(lane, last?.lanes[rank]).map((line) => `  ${line}`);
      return lane.title ? [lane.title, ...own].map((line) => `  ${line}`) : own;
    });
    this.#last = { step, lanes };
    this.write(`${[`step ${step}`, ...lines].map(printable).join('\n')}\n\n`);
  };
}
