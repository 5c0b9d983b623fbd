// A profile of a job on agents that are already started.
import { hostname } from 'node:os';
import { meanOf } from '../../src/base/timing/breakdown.js';
import { counted } from '../../src/base/words.js';
import { isActive, type Job } from '../../src/formats/numerical/load.js';
import type { Precision } from '../../src/kernel/precision.js';
import { compile } from '../../src/numerical/compiler/compile.js';
import type { AgentLink } from '../../src/wire/channel.js';
import type { Communicator } from '../../src/wire/communicator.js';
import { demandsOf as activeDemands } from '../active/demands.js';
import { runOf } from '../active/family.js';
import { activeSubject } from '../active/profile.js';
import { demandsOf } from '../numerical/demands.js';
import { SwarmSubject } from '../numerical/profile/subject.js';
import { place, type Demands, type Placement, type PlacementOptions, type Seat } from '../placement.js';
import type { SteppingTime } from '../result.js';
import type { Network, Profile, Row, Timed, Transfer } from './findings.js';
import { forecast } from './forecast.js';
import { Measurer, type Combination, type MeasureOptions } from './measure.js';
import { medianBy, spreadOf } from './statistics.js';
import type { Moving, Subject } from './subject.js';

export interface ProfileOptions extends MeasureOptions, Omit<PlacementOptions, 'steps'> {
  readonly precision: Precision;
  /** For the predictions, in place of what was measured. */
  readonly network: Partial<Network>;
}

type Seats = readonly (readonly [AgentLink, Seat])[];

/** An agent has the same threads in every row, or more agents would only divide the same cores. */
function withFixedThreads(seats: Seats, asked?: number): Seats {
  return seats.map(([agent, seat]) => {
    const onHost = seats.filter(([, { host }]) => host === seat.host).length;
    return [
      agent,
      { ...seat, threads: asked ?? agent.threads ?? Math.max(1, Math.floor(seat.cores / onHost)) },
    ];
  });
}

export function sharedAmong(seats: Seats): Row['shared'] {
  const gpus = seats.flatMap(([{ adapter }, { backend, host }]) =>
    backend === 'gpu' ? [JSON.stringify([host, adapter])] : [],
  );
  const threadsOn = (wanted: string): number =>
    seats.reduce(
      (sum, [, { host, backend, threads = 1 }]) =>
        sum + (host !== wanted ? 0 : backend === 'cpu' ? threads : 1),
      0,
    );
  const isCrowded = seats.some(([, { host, cores }]) => threadsOn(host) > cores);
  return [
    ...(isCrowded ? ['cores' as const] : []),
    ...(new Set(gpus).size < gpus.length ? ['gpu' as const] : []),
  ];
}

const middleOf = <Time extends SteppingTime>(runs: readonly Time[]): Time =>
  medianBy(runs, ({ seconds }) => seconds);

function timedOf(runs: readonly SteppingTime[]): Timed {
  const { bytesUp, bytesDown, agents } = middleOf(runs);
  return {
    seconds: spreadOf(runs.map(({ seconds }) => seconds)),
    bytesUp,
    bytesDown,
    phases: meanOf(agents),
    perAgent: agents,
  };
}

const transferOf = (runs: readonly Moving[]): Transfer | undefined =>
  runs.length > 0 ? { values: runs[0].values, ...timedOf(runs) } : undefined;

function rowsOf(combinations: readonly Combination[], seats: Seats): Row[] {
  const stepSecondsOf = ({ stepping }: Combination): Row['stepSeconds'] =>
    spreadOf(stepping.map(({ seconds, steps }) => seconds / steps));
  return combinations.map((combination) => {
    const { agents, codec, stepping, scatter, gather } = combination;
    const [{ steps, rounds }, stepSeconds] = [middleOf(stepping), stepSecondsOf(combination)];
    const fewest = combinations.find((each) => each.codec === codec) ?? combination;
    const baseline = { agents: fewest.agents, stepSeconds: stepSecondsOf(fewest).median };
    return {
      agents,
      codec,
      shared: sharedAmong(seats.slice(0, agents)),
      steps,
      stepSeconds,
      speedUp: baseline.stepSeconds / stepSeconds.median,
      baseline,
      rounds,
      stepsPerRound: steps / rounds,
      ...timedOf(stepping),
      scatter: transferOf(scatter),
      gather: transferOf(gather),
    };
  });
}

/** What the job asks of its agents, and how it is measured on them. */
function subjectOf(
  communicator: Communicator,
  job: Job,
  options: ProfileOptions,
): { demands: Demands; on: (seating: Pick<Placement, 'seats'>) => Promise<Subject> } {
  if (isActive(job)) {
    const run = runOf(job);
    return {
      demands: activeDemands(run, options.mostSteps),
      on: (seating) => activeSubject(communicator, run, seating, options),
    };
  }
  const plan = compile(job.swarm, options.precision);
  return {
    demands: demandsOf(job.swarm, plan, options.mostSteps),
    on: (seating) => Promise.resolve(new SwarmSubject(communicator, job.swarm, plan, seating, options)),
  };
}

export async function profileOn(
  communicator: Communicator,
  job: Job,
  options: ProfileOptions,
): Promise<Profile> {
  const { precision, mostSteps, repeats, agentCounts } = options;
  const { demands, on } = subjectOf(communicator, job, options);
  const placement = await place(communicator, demands, { ...options, steps: mostSteps });
  const seats = withFixedThreads([...placement.seats].slice(0, Math.max(...agentCounts)), options.threads);
  const measured = await new Measurer(communicator, await on({ seats: new Map(seats) }), options).measure();
  const rows = rowsOf(measured.combinations, seats);
  const [[{ hasStopped }], steps] = [measured.combinations[0].stepping, counted(rows[0].steps, 'step')];
  if (hasStopped && !isActive(job))
    options.onNotice?.(`the stop condition ended each timed run, after ${steps}`);
  if (!hasStopped && isActive(job) && options.steps === undefined)
    options.onNotice?.(
      `each timed run ended after ${steps}, before the system halted; --steps sets another length`,
    );
  return {
    file: job.sources[0][0].name,
    backend: placement.backend ?? 'mixed',
    precision,
    ...measured.scaling.size,
    repeats,
    agents: seats.map(([{ name }, { hasTimestamps }], rank) => ({
      name,
      device: measured.devices[rank],
      gpuTimestamps: hasTimestamps,
    })),
    rows,
    messages: measured.messages,
    predicted: forecast(measured, rows, options.network, seats[0][1].host === hostname()),
  };
}
