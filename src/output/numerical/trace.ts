// `--trace`. The values are the backend's own, and a replay of the step says which programs led there.
import { Recollection } from '../../../coordinator/numerical/recollection.js';
import type { SwarmState } from '../../../coordinator/numerical/state.js';
import { gatherValues } from '../../../coordinator/numerical/values.js';
import { wrapped } from '../../base/tables.js';
import { counted, formatNumber, printable } from '../../base/words.js';
import { wholeSwarmOf, type SwarmJob } from '../../formats/numerical/load.js';
import { roundingIn, type Precision } from '../../kernel/precision.js';
import type { Expression } from '../../numerical/model/expression.js';
import { columnName, formatExpression, formatProgram } from '../../numerical/model/spelling.js';
import { idCountOf, type Compartment, type Swarm } from '../../numerical/model/swarm.js';
import { Replay, skinAtStart, type Replayed } from '../../numerical/replay.js';
import { TracedSteps, type Tracing } from '../trace-choice.js';
import { divisionTestOf, type DivisionTest } from './division-test.js';
import { followedIn, readFollowed, withForces, type Followed, type Seen } from './traced-replicas.js';

const format = (value: number): string => formatNumber(value, 9);

/** What is traced, after a step. Lists are by population. */
interface Sight {
  readonly step: number;
  readonly skin: Float64Array;
  readonly carried: Float64Array;
  readonly seen: readonly Seen[];
  readonly counts: readonly number[];
  readonly nextIds: readonly number[];
}

/** One replica's step. */
interface Stepped {
  readonly before: Float64Array;
  readonly replayed: Replayed;
  /** With the skin's shares, and before it dies or divides. */
  readonly fated: Float64Array;
  readonly hasDivided: boolean;
}

export class Tracer {
  readonly #skin: Replay;
  readonly #populations: readonly ({ replay: Replay; divides: DivisionTest } | undefined)[];
  readonly #recollection: Recollection;
  #last: Sight | undefined;

  /** `swarm` is the one that runs, and `whole` is that without its folding. */
  private constructor(
    private readonly swarm: Swarm,
    private readonly whole: Swarm,
    private readonly followed: readonly Followed[],
    readonly steps: TracedSteps,
    private readonly precision: Precision,
  ) {
    this.#skin = new Replay(whole.skin, 'f64');
    this.#recollection = new Recollection(whole, precision);
    this.#populations = whole.populations.map((own, population) => {
      if (followed[population].most === 0) return undefined;
      const senses = this.#recollection.sensesOf(own);
      return {
        replay: new Replay(own, precision, idCountOf(own), senses),
        divides: divisionTestOf(own, precision, senses),
      };
    });
  }

  static async of(job: SwarmJob, precision: Precision, tracing: Tracing): Promise<Tracer> {
    // A folded model that is too large is refused before it is unfolded.
    followedIn(job.swarm, tracing.replicas);
    const whole = await wholeSwarmOf(job);
    return new Tracer(
      job.swarm,
      whole,
      followedIn(whole, tracing.replicas),
      new TracedSteps(tracing),
      precision,
    );
  }

  async #sightOf(state: SwarmState): Promise<Sight> {
    const { swarm, whole, followed } = this;
    const seen: Seen[] = [];
    for (const [population, own] of whole.populations.entries()) {
      seen.push(
        swarm === whole
          ? await readFollowed(state.partitions, population, own, followed[population])
          : { replicas: new Map([[0, await gatherValues(state, swarm)]]) },
      );
    }
    return {
      step: state.done,
      skin: state.skin.variables.slice(),
      carried: state.skin.carried,
      seen,
      counts: state.counts,
      nextIds: [...state.partitions.roamers.nextIds],
    };
  }

  #linesOf(own: Compartment, after: Float64Array, step?: Pick<Stepped, 'before' | 'replayed'>): string[] {
    const indices = [...own.variables.keys()];
    const list = (label: string, some: readonly number[], values: Float64Array): string[] =>
      wrapped(some.map((index) => `${columnName(own, index)}=${format(values[index])}`).join(' ')).map(
        (line, rank) => (rank === 0 ? label : '').padEnd(10) + line,
      );
    // Those of the skin are its series.
    const numbers = own === this.whole.skin ? [] : own.parameters.map((_, rank) => indices.length + rank);
    if (!step) return [...list('numbers', numbers, after), ...list('values', indices, after)];

    const { afterInputs, programs, sensed } = step.replayed;
    const fired = [...own.programs]
      .map((program, rank) => ({ program, ...programs[rank] }))
      .filter(({ isActive }) => isActive);
    const consumed = new Set(fired.flatMap(({ program }) => program.consumes));
    return [
      ...new Set(
        sensed.map(
          ({ part, value }) => `sensed    ${formatExpression(part, this.whole, own)} = ${format(value)}`,
        ),
      ),
      ...list(
        'inputs',
        indices.filter((index) => !Object.is(afterInputs[index], step.before[index])),
        afterInputs,
      ),
      ...fired.map(
        ({ program, produced }) =>
          `fired     ${formatProgram(program, this.whole, own)}   (produced ${format(produced)})`,
      ),
      ...(fired.length === 0 ? ['fired     nothing'] : []),
      ...list(
        'consumed',
        indices.filter((index) => consumed.has(index)),
        afterInputs,
      ),
      ...list('values', indices, after),
    ];
  }

  #section(title: string, lines: readonly string[]): string[] {
    return (this.whole.plain ? lines : [title, ...lines.map((line) => `  ${line}`)]).map(
      (line) => `  ${line}`,
    );
  }

  /** By id, of those that the step began with. */
  #stepsOf(population: number, { step, seen }: Sight, last: Sight, ofSkin: Replayed): Map<number, Stepped> {
    const [own, round, all] = [
      this.#populations[population],
      roundingIn(this.precision),
      new Map<number, Stepped>(),
    ];
    if (!own) return all;
    const isSummed = (step - 1) % (this.whole.populations[population].forces?.at(0)?.cycle ?? 1) === 0;
    for (const [id, before] of last.seen[population].replicas) {
      const moment = { step, id, columns: before, given: ofSkin.afterInputs, counts: last.counts };
      const whole = own.replay.step(moment);
      const replayed = {
        ...whole,
        sensed: whole.sensed.filter(({ part }) => part.kind !== 'force' || isSummed),
      };
      const fated = replayed.afterPrograms.slice();
      for (const { target, amount } of ofSkin.sent)
        if (target.kind === 'replicas' && target.population === population)
          fated[target.index] = round(fated[target.index] + round(amount));
      all.set(id, {
        before,
        replayed,
        fated,
        hasDivided: seen[population].replicas.has(id) && own.divides(moment, fated),
      });
    }
    return all;
  }

  #describePopulation(
    population: number,
    sight: Sight,
    earlier?: { last: Sight; ofSkin: Replayed },
  ): string[] {
    const [own, { replicas, isCut }] = [this.whole.populations[population], sight.seen[population]];
    const steps = earlier
      ? this.#stepsOf(population, sight, earlier.last, earlier.ofSkin)
      : new Map<number, Stepped>();
    const firstChild = (own.life && earlier?.last.nextIds[population]) ?? Infinity;
    // Children take the next ids in the order of their parents', so they can be paired where all parents are traced.
    const dividers = [...steps].flatMap(([id, { hasDivided }]) => (hasDivided ? id : []));
    const parents = dividers.length === sight.nextIds[population] - firstChild ? dividers : [];
    const children = new Map(parents.map((id, rank) => [id, firstChild + rank]));
    const text = (condition?: Expression): string =>
      condition ? formatExpression(condition, this.whole, own) : '';

    const linesOf = (id: number): string[] => {
      const [stepped, after, child] = [steps.get(id), replicas.get(id), children.get(id)];
      if (stepped && !after)
        return [...this.#linesOf(own, stepped.fated, stepped), `died      ${text(own.life?.dies)}`];
      const lines = after ? this.#linesOf(own, after, stepped) : [];
      if (id >= firstChild) {
        const parent = parents.at(id - firstChild);
        return [parent === undefined ? 'born' : `born      of ${own.name} ${parent}`, ...lines];
      }
      if (!stepped?.hasDivided) return lines;
      return [
        ...lines,
        `divided   ${text(own.life?.divides?.when)}${child === undefined ? '' : `   (child ${child})`}`,
      ];
    };
    const ids = [...new Set([...steps.keys(), ...replicas.keys()])].sort((a, b) => a - b);
    const cut = `  ${own.name}: only the lowest ${counted(replicas.size, 'id')} fit the trace; --trace-replicas picks others`;
    return [...ids.flatMap((id) => this.#section(`${own.name} ${id}`, linesOf(id))), ...(isCut ? [cut] : [])];
  }

  #describe(sight: Sight, last?: Sight): string[] {
    const [{ skin: own, populations }, { step, skin }] = [this.whole, sight];
    const earlier = last && {
      last,
      ofSkin: this.#skin.step({
        step,
        id: 0,
        columns: skinAtStart(own, last.skin, skin),
        given: last.carried,
      }),
    };
    const ofSkin = earlier && { before: earlier.last.skin, replayed: earlier.ofSkin };
    return [
      `step ${step}`,
      ...(own.variables.length + own.programs.length > 0
        ? this.#section('skin', this.#linesOf(own, skin, ofSkin))
        : []),
      ...populations.flatMap((_, population) => this.#describePopulation(population, sight, earlier)),
    ].map(printable);
  }

  async #asStepBegan({ partitions }: SwarmState, last: Sight, sight: Sight): Promise<Sight> {
    const seen: Seen[] = [];
    for (const [population, own] of this.whole.populations.entries())
      seen.push(
        await withForces(partitions, population, own, [last.seen[population], sight.seen[population]]),
      );
    return { ...last, seen };
  }

  /** A step that a recovery runs again is not shown again. */
  readonly watch = async (state: SwarmState): Promise<void> => {
    const [step, last] = [state.done, this.#last];
    if ((last && step <= last.step) || !this.steps.needs(step)) return;
    const sight = (this.#last = await this.#sightOf(state));
    if (!this.steps.has(step)) return;
    const before = last?.step === step - 1 ? await this.#asStepBegan(state, last, sight) : undefined;
    await this.steps.show(
      await this.#recollection.around(state.partitions, () => this.#describe(sight, before)),
    );
  };
}
