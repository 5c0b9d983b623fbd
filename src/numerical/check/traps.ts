// What is legal in a model, and seldom meant.
import type { Notice } from '../../base/errors.js';
import { partsOf, variablesOf } from '../model/expression.js';
import { ANY, isZero } from '../model/intervals.js';
import { aggregatedIn, readsOf, sensedVariables, weighedVariables } from '../model/reads.js';
import { assignmentsOfLife, compartmentsOf, conditionsOf, ROLES, type Swarm } from '../model/swarm.js';
import type { WrittenProgram } from '../model/written-program.js';
import {
  consumedIntegrals,
  idleSettings,
  integratingInputs,
  overwrittenValues,
  unusedVariables,
} from './lost-values.js';
import { namesOf, readByInputs, type Subject } from './subject.js';
import { survey, type Effort } from './survey.js';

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

/** A variable that is never refilled is a gain if it works on one that is, multiplies another, or is read by an input. */
function* consumedGains(subject: Subject): Generator<Notice> {
  const { own, fed, found, programs, steps } = subject;
  const [set, needed] = [new Set(own.inputs.map(({ index }) => index)), readByInputs(subject)];
  const setByDivision = new Set(assignmentsOfLife(own.life).map(({ index }) => index));
  const isRefilled = (index: number): boolean =>
    fed.has(index) ||
    setByDivision.has(index) ||
    own.model?.variables[index]?.isInput ||
    (set.has(index) && !isZero(found.later[index] ?? ANY));
  const [told, integrals] = [
    new Set<number>(),
    new Set(integratingInputs(subject).map(({ index }) => index)),
  ];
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
        !integrals.has(index) &&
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

function* consumedSensed(subject: Subject): Generator<Notice> {
  const { swarm, population, afterSteps, programs, steps } = subject;
  if (population === undefined || steps < 2) return;
  const sensed = sensedVariables(swarm)[population];
  for (const index of new Set([...sensed, ...weighedVariables(swarm, population)])) {
    const consumer = programs.find(({ program, canFire }) => canFire && program.consumes.includes(index));
    if (!consumer || !isZero(afterSteps[index] ?? ANY)) continue;
    yield {
      message: `this consumes ${namesOf(subject, [index])} in every step, so ${sensed.includes(index) ? 'its neighbours sense' : 'the mass of a force reads'} 0 after the first: copy it to another variable under "inputs", and sense that`,
      place: consumer.program.written?.place,
    };
  }
}

function* consumedBeforeFate(subject: Subject): Generator<Notice> {
  const {
    own: { life },
    afterPrograms,
    programs,
  } = subject;
  const isConsumed = (index: number): boolean =>
    isZero(afterPrograms[index] ?? ANY) &&
    programs.some(({ program, canFire }) => canFire && program.consumes.includes(index));
  const readers = [
    ...conditionsOf(life).map(({ key, value, place }) => ({ key, place, reads: readsOf(value) })),
    ...ROLES.flatMap((key) =>
      (life?.divides?.[key] ?? []).map(({ value, place }, rank, all) => ({
        key,
        place,
        reads: readsOf(value).filter((read) => !all.slice(0, rank).some(({ index }) => index === read)),
      })),
    ),
  ];
  for (const { key, place, reads } of readers)
    for (const index of new Set(reads.filter(isConsumed)))
      yield {
        message: `"${key}" reads ${namesOf(subject, [index])} after the programs have consumed it, so it is always 0 here: copy it to another variable under "inputs", and read that`,
        place,
      };
}

const SEARCHES = [
  activationTraps,
  consumedGains,
  consumedIntegrals,
  zeroRecords,
  consumedSensed,
  consumedBeforeFate,
  overwrittenValues,
  idleSettings,
  unusedVariables,
];

/** The swarm is not a folded one. */
export function trapsOf(swarm: Swarm, steps = Infinity, effort?: Effort): Notice[] {
  const findings = survey(swarm, { steps: Math.max(1, steps), effort });
  return compartmentsOf(swarm).flatMap((own, rank) => {
    const subject = { ...findings[rank], swarm, own, population: rank === 0 ? undefined : rank - 1, steps };
    return SEARCHES.flatMap((find) => [...find(subject)]);
  });
}
