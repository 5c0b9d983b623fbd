// What is legal in a model, and seldom meant.
import { listOf } from '../formats/suggest.js';
import type { Notice } from '../model/errors.js';
import { constantValue, partsOf, variablesOf } from '../model/expression.js';
import { aggregatedIn, observedIn, readByPrograms, readsOf } from '../model/reads.js';
import {
  compartmentsOf,
  fullName,
  type Assignment,
  type Compartment,
  type Swarm,
  type WrittenProgram,
} from '../model/swarm.js';
import { ANY, isZero } from './intervals.js';
import { survey, type Findings } from './survey.js';

/** The skin or a population, and what is known of it. */
interface Subject extends Findings {
  readonly swarm: Swarm;
  readonly own: Compartment;
  readonly population?: number;
  readonly steps: number;
}

const namesOf = ({ own }: Subject, indices: Iterable<number>): string =>
  listOf([...new Set(indices)].map((index) => fullName(own.variables[index])));

function whyNever(subject: Subject, enzyme: number, { production, dialect }: WrittenProgram): string {
  const [reads, name] = [[...variablesOf(production)], namesOf(subject, [enzyme])];
  if (reads.length === 0)
    return `its production has no variable for the enzyme ${name} to exceed (PeP would always fire it)`;
  if (reads.join() === String(enzyme)) return `the enzyme ${name} would have to exceed itself`;
  return `the enzyme ${name} never exceeds ${dialect === 'simp' ? 'the absolute value of ' : ''}${reads.length > 1 ? 'any of ' : ''}${namesOf(subject, reads)}`;
}

function* activationTraps(subject: Subject): Generator<Notice> {
  for (const {
    program: { written },
    canFire,
    witness,
  } of subject.programs) {
    if (written?.enzyme === undefined) continue;
    const { enzyme, place, production } = written;
    if (!canFire)
      yield { message: `this program can never fire: ${whyNever(subject, enzyme, written)}`, place };
    else if (variablesOf(production).size === 0)
      yield {
        message:
          'with no variable in its production, this program always fires in PeP, and would never in SimP',
        place,
      };
    if (witness) {
      const message = `PeP and SimP may differ on whether this program fires: in step ${witness.step} ${namesOf(subject, [witness.index])} can be negative, and only SimP takes its absolute value`;
      yield { message, place };
    }
  }
}

/** By the inputs of its own compartment, or of any population if that is the skin. */
function readByInputs({ swarm, own, population }: Subject): Set<number> {
  const ofReplicas =
    population === undefined
      ? swarm.populations.flatMap(({ inputs }) => inputs.flatMap(({ value }) => partsOf(value)))
      : [];
  return new Set([
    ...own.inputs.flatMap(({ value }) => readsOf(value)),
    ...ofReplicas.flatMap((part) => (part.kind === 'skin' ? part.index : [])),
  ]);
}

/** A variable that is never refilled is a gain if it works on one that is, multiplies another, or is read by an input. */
function* consumedGains(subject: Subject): Generator<Notice> {
  const { own, fed, found, programs, steps } = subject;
  const [set, needed] = [new Set(own.inputs.map(({ index }) => index)), readByInputs(subject)];
  const isRefilled = (index: number): boolean =>
    fed.has(index) ||
    own.model?.variables[index]?.isInput ||
    (set.has(index) && !isZero(found.later[index] ?? ANY));
  const told = new Set<number>();
  for (const {
    program: { written, consumes, guard },
    canFire,
  } of steps > 1 ? programs : []) {
    if (!written || !canFire) continue;
    const factors = partsOf(written.production).flatMap((part) =>
      part.kind === 'apply' && part.operator === 'mul' && variablesOf(part).size > 1
        ? [...variablesOf(part)]
        : [],
    );
    const gains = consumes.filter(
      (index) =>
        !told.has(index) &&
        !isRefilled(index) &&
        !isZero(found.first[index]) &&
        (factors.includes(index) || needed.has(index) || consumes.some(isRefilled)),
    );
    if (gains.length === 0) continue;
    for (const index of gains) told.add(index);
    const [when, it] = [
      guard ? 'the first step in which this fires' : 'the first step',
      gains.length > 1 ? 'them' : 'it',
    ];
    const message = `${when} consumes ${namesOf(subject, gains)}, and nothing gives ${it} back; a scenario's "constants" would keep ${it}`;
    yield { message, place: written.place };
  }
}

function* zeroRecords(subject: Subject): Generator<Notice> {
  const {
    swarm: { record },
    population,
    afterSteps,
    programs,
  } = subject;
  const traced = record?.traces.find((trace) => trace.population === population)?.variables ?? [];
  const recorded = [
    ...(record?.values ?? []).map(({ value, place }) => ({
      place,
      indices: population === undefined ? readsOf(value) : aggregatedIn(value, population),
    })),
    ...traced.map(({ index, place }) => ({ place, indices: [index] })),
  ];
  for (const { place, indices } of recorded) {
    for (const index of new Set(indices)) {
      if (!afterSteps[index] || !isZero(afterSteps[index])) continue;
      const isConsumed = programs.some(({ program, canFire }) => canFire && program.consumes.includes(index));
      const why = isConsumed
        ? ', since the step consumes it: copy it to another variable under "inputs", and record that'
        : '';
      yield {
        message: `${namesOf(subject, [index])} is recorded, and is 0 in every row after step 0${why}`,
        place,
      };
    }
  }
}

function* overwrittenValues(subject: Subject): Generator<Notice> {
  const { swarm, own, population, fed } = subject;
  const [observed, readInStep] = [observedIn(swarm, population), readByPrograms(own)];
  const presets = population === undefined ? undefined : swarm.populations[population].presets;
  /** By variable: what it holds that nothing has read yet. */
  const unread = new Map(presets?.columns.map((index) => [index, 'value from the table']));
  function* assign({ index, value, place }: Assignment, by: string, holds?: string): Generator<Notice> {
    for (const read of readsOf(value)) unread.delete(read);
    const lost = unread.get(index);
    // A flag is meant to replace what the files say.
    if (lost && place && !place.source.isFlag)
      yield {
        message: `${by} overwrites ${namesOf(subject, [index])} before anything reads its ${lost}`,
        place,
      };
    if (holds) unread.set(index, holds);
    else unread.delete(index);
  }

  // A 0 only declares a variable, and a model file's numbers are there to be replaced.
  for (const each of own.initial)
    yield* assign(each, 'this', each.place && constantValue(each.value) !== 0 ? 'initial value' : undefined);
  // To set an output to a constant is how it is cleared for the next step.
  const cleared = new Set(
    own.inputs.flatMap(({ index, value }) => (constantValue(value) === undefined ? [] : index)),
  );
  for (const index of fed)
    if (readInStep.has(index) || !cleared.has(index)) unread.set(index, 'shares from programs');
  for (const index of observed) unread.delete(index);
  for (const each of own.inputs) yield* assign(each, 'this input', 'value from the series');
}

/** The swarm is not a folded one. */
export function trapsOf(swarm: Swarm, steps = Infinity): Notice[] {
  const findings = survey(swarm, { steps: Math.max(1, steps) });
  return compartmentsOf(swarm).flatMap((own, rank) => {
    const subject = { ...findings[rank], swarm, own, population: rank === 0 ? undefined : rank - 1, steps };
    return [activationTraps, consumedGains, zeroRecords, overwrittenValues].flatMap((find) => [
      ...find(subject),
    ]);
  });
}
