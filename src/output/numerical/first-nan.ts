// `--stop-on-nan`: says which input, program or division made the first value that is not finite, and from what.
import type { FirstNan } from '../../../coordinator/numerical/nan-search.js';
import { RunError, type Place } from '../../base/errors.js';
import { listOf } from '../../base/suggest.js';
import { formatNumber } from '../../base/words.js';
import { wholeSwarmOf, type SwarmJob } from '../../formats/numerical/load.js';
import { roundingIn, type Precision } from '../../kernel/precision.js';
import { rememberedBy } from '../../numerical/compiler/life.js';
import { markColumnOf, roleMarked, watchingForFirst } from '../../numerical/compiler/nan-watch.js';
import {
  constantValue,
  operandsOf,
  type Aggregate,
  type Expression,
} from '../../numerical/model/expression.js';
import { readsOf } from '../../numerical/model/reads.js';
import { columnName, formatExpression, formatProgram } from '../../numerical/model/spelling.js';
import {
  idCountOf,
  type Compartment,
  type Population,
  type Role,
  type Swarm,
} from '../../numerical/model/swarm.js';
import {
  beforeAndAfter,
  catchingUp,
  Replay,
  skinAtStart,
  type Moment,
  type Replayed,
  type ReplaySenses,
} from '../../numerical/replay.js';

const LONGEST_FORMULA = 200;

const format = (value: number): string => formatNumber(value, 9);

const shortened = (text: string): string =>
  text.length > LONGEST_FORMULA ? `${text.slice(0, LONGEST_FORMULA)}...` : text;

/** What an expression reads. An aggregate counts as one value. */
const leavesOf = (expression: Expression): Expression[] =>
  ['variable', 'old', 'skin', 'aggregate', 'living', 'sensed', 'force'].includes(expression.kind)
    ? [expression]
    : operandsOf(expression).flatMap(leavesOf);

/** Why a value that is sensed may not be finite. */
function sensingHint(origin: Expression, value: number): string {
  if (origin.kind === 'force')
    return ' It is so where a source stands at the same point and there is no softening, or where a mass or their sum is not finite.';
  if (origin.kind !== 'sensed') return '';
  if (origin.reduction === 'only')
    return Number.isNaN(value) ? ' It is so where there is no such neighbour, which count(...) tells.' : '';
  return origin.reduction === 'sum' || Number.isNaN(value)
    ? ''
    : ' It is so where there are no members, which count(...) tells.';
}

function aggregateHint({ population, reduction }: Aggregate, { populations }: Swarm): string {
  const { name, life } = populations[population];
  const ofNobody =
    life && reduction !== 'sum' ? ` It is so once no replica lives, which count(${name}) tells.` : '';
  return `${ofNobody} To find the replica, make its operand an input of the population.`;
}

/** The skin, or one replica, in the step. */
class Suspect {
  readonly replayed: Replayed;
  readonly #replay: Replay;
  readonly #isBad: (value: number) => boolean;

  constructor(
    private readonly swarm: Swarm,
    private readonly own: Compartment & Partial<Population>,
    precision: Precision,
    private readonly moment: Moment,
    senses?: ReplaySenses,
  ) {
    this.#replay = new Replay(
      own,
      precision,
      own.count === undefined ? 1 : idCountOf({ ...own, count: own.count }),
      senses,
    );
    this.replayed = this.#replay.step(moment);
    this.#isBad = watchingForFirst(swarm) === 'first' ? Number.isNaN : (value) => !Number.isFinite(value);
  }

  #error(what: string, value: number, place?: Place, detail?: string): RunError {
    const [{ step, id }, { name }] = [this.moment, this.own];
    const where = this.swarm.plain
      ? ''
      : name === undefined
        ? ' in the skin'
        : ` in replica ${id} of ${name}`;
    return new RunError(`the first ${value} is at step ${step}${where}, from ${what}`, detail, place);
  }

  #text(expression: Expression): string {
    return shortened(formatExpression(expression, this.swarm, this.own));
  }

  /** The innermost operation that went wrong, and all that the expression read. */
  #detail(expression: Expression, inputCount: number): string {
    const valuesOf = (parts: readonly Expression[]): number[] =>
      this.#replay.valuesOf(parts, this.moment, inputCount);
    const listed = (parts: readonly Expression[]): string[] => {
      const unknown = parts.filter((part) => constantValue(part) === undefined);
      return [
        ...new Set(valuesOf(unknown).map((value, rank) => `${this.#text(unknown[rank])} = ${format(value)}`)),
      ];
    };
    let origin = expression;
    while (origin.kind === 'apply') {
      const [{ operator, operands }, values] = [origin, valuesOf(origin.operands)];
      const next = operator === 'select' ? (values[0] ? 1 : 2) : values.findIndex(this.#isBad);
      if (next < 0) break;
      origin = operands[next];
    }
    const operands = listed(
      origin.kind === 'apply'
        ? origin.operands
        : origin.kind === 'draw' && origin.trial
          ? [origin.trial]
          : [],
    );
    const leaves = new Set(
      leavesOf(expression).filter((leaf) => leaf !== origin || !['sensed', 'force'].includes(origin.kind)),
    );
    const others = listed([...leaves]).filter((each) => !operands.includes(each));
    return [
      origin.kind === 'draw'
        ? 'The key of a draw is not a whole number up to 2^53'
        : `${this.#text(origin)} is ${format(valuesOf([origin])[0])}`,
      operands.length > 0 ? `, where ${operands.join(' and ')}.` : '.',
      origin.kind === 'aggregate' ? aggregateHint(origin, this.swarm) : '',
      sensingHint(origin, valuesOf([origin])[0]),
      others.length > 0 ? ` It also read ${listOf(others)}.` : '',
    ].join('');
  }

  /** Those before `firstRank` are not the scenario's. */
  inInputs(
    kind = this.moment.step === 0 ? 'initial value of' : 'input',
    firstRank = 0,
  ): RunError | undefined {
    const { own } = this;
    for (const [rank, { index, value, written = value, place }] of own.inputs.entries()) {
      const assigned = this.replayed.assigned[rank];
      if (rank >= firstRank && index < own.variables.length && this.#isBad(assigned))
        return this.#error(
          `the ${kind} ${columnName(own, index)}`,
          assigned,
          place,
          this.#detail(written, rank),
        );
    }
    return undefined;
  }

  inPrograms(): RunError | undefined {
    const { own, replayed } = this;
    const rank = replayed.programs.findIndex(({ isActive, produced }) => isActive && this.#isBad(produced));
    if (rank < 0) return undefined;
    const program = [...own.programs][rank];
    const what = `the program ${shortened(formatProgram(program, this.swarm, own))}`;
    const detail = this.#detail(program.production, own.inputs.length);
    return this.#error(what, replayed.programs[rank].produced, program.written?.place, detail);
  }

  /** No production is to blame, so it is what they add up to. */
  inSums(after = this.replayed.afterPrograms): RunError | undefined {
    const { own, replayed } = this;
    const index = own.variables.findIndex((_, each) => this.#isBad(after[each]));
    if (index < 0) return undefined;
    const name = columnName(own, index);
    if (this.moment.step === 0)
      return this.#error(
        `the initial value of ${name}`,
        after[index],
        undefined,
        'It is too large for the precision.',
      );
    const before = `Before it, ${name} = ${format(replayed.afterInputs[index])}.`;
    return this.#error(`the sum of the shares for ${name}`, after[index], undefined, before);
  }
}

/** Step 0 is replayed as inputs are. */
const atStep = <Own extends Compartment>(own: Own, step: number): Own =>
  step === 0 ? { ...own, inputs: own.initial, programs: [] } : own;

function startOf(own: Population, id: number, precision: Precision): Float64Array {
  const [columns, { presets }] = [new Float64Array(markColumnOf(own)), own];
  presets
    ?.load(id, 1)
    .forEach((value, rank) => (columns[presets.columns[rank]] = roundingIn(precision)(value)));
  return columns;
}

/** The replica is as the programs left it. What its division reads through `old` follows its mark. */
function inDivision(
  swarm: Swarm,
  own: Population,
  role: Role,
  precision: Precision,
  moment: Moment,
  senses: ReplaySenses,
): RunError | undefined {
  const [after, before] = [moment.columns, moment.columns.slice()];
  rememberedBy(own.life).forEach((index, rank) => (before[index] = after[markColumnOf(own) + 1 + rank]));
  const inputs = [...catchingUp(own, before.length), ...(own.life?.divides?.[role] ?? [])];
  const columns = beforeAndAfter(before, after);
  return new Suspect(
    swarm,
    { ...own, inputs, programs: [] },
    precision,
    { ...moment, columns },
    senses,
  ).inInputs(`${role}'s`, own.variables.length);
}

function inSwarm(
  swarm: Swarm,
  precision: Precision,
  { step, skin, replicas, recollection }: FirstNan,
): RunError | undefined {
  const columns =
    step === 0 ? new Float64Array(skin.after.length) : skinAtStart(swarm.skin, skin.before, skin.after);
  const ofSkin = new Suspect(swarm, atStep(swarm.skin, step), 'f64', {
    step,
    id: 0,
    columns,
    given: skin.carried,
  });
  const [ofReplicas, ofDivisions] = [new Array<Suspect>(), new Array<RunError | undefined>()];
  for (const { population, id, mark, columns: own } of replicas) {
    const each = swarm.populations[population];
    const moment = {
      step,
      id,
      columns: step === 0 ? startOf(each, id, precision) : own,
      given: ofSkin.replayed.afterInputs,
      counts: skin.counts,
    };
    const [role, senses] = [roleMarked(mark), recollection.sensesOf(each)];
    if (role) ofDivisions.push(inDivision(swarm, each, role, precision, moment, senses));
    else ofReplicas.push(new Suspect(swarm, atStep(each, step), precision, moment, senses));
  }
  const all = [ofSkin, ...ofReplicas];
  return [
    ...all.map((each) => each.inInputs()),
    ...all.map((each) => each.inPrograms()),
    ...ofReplicas.map((each) => each.inSums()),
    ofSkin.inSums(skin.after),
    ...ofDivisions,
  ].find(Boolean);
}

/** It speaks of the file's own programs, however they were folded. */
function inFoldedModel(
  { plain }: Swarm,
  whole: Swarm,
  precision: Precision,
  found: FirstNan,
): RunError | undefined {
  const { step, skin, replicas, values = new Float64Array(0) } = found;
  const { inSkin = [], inReplicas = [] } = plain ?? {};
  const known = new Set([...inSkin, ...replicas.flatMap(({ population, id }) => inReplicas[population][id])]);
  const [model] = whole.populations;
  const programs = [];
  for (const program of model.programs)
    if ([program.guard, program.production].flatMap(readsOf).every((index) => known.has(index)))
      programs.push(program);
  const columns = values.map((value, index) => (known.has(index) ? value : 0));
  const suspect = new Suspect(whole, atStep({ ...model, programs }, step), precision, {
    step,
    id: 0,
    columns,
    given: [],
  });
  const after = suspect.replayed.afterPrograms.slice();
  inSkin.forEach((index, rank) => (after[index] = skin.after[rank]));
  return suspect.inInputs() ?? suspect.inPrograms() ?? suspect.inSums(after);
}

export async function explainFirstNan(
  job: SwarmJob,
  precision: Precision,
  found: FirstNan,
): Promise<RunError> {
  const [{ swarm }, whole] = [job, await wholeSwarmOf(job)];
  const [replica] = found.replicas;
  const where =
    replica && !swarm.plain
      ? ` in replica ${replica.id} of ${swarm.populations[replica.population].name}`
      : '';
  return (
    (whole === swarm ? inSwarm(swarm, precision, found) : inFoldedModel(swarm, whole, precision, found)) ??
    new RunError(
      `the first value that is not finite is at step ${found.step}${where}`,
      "None of its own inputs or programs gives it on the CPU. It comes of the skin's shares, or of a GPU's rounding.",
    )
  );
}
