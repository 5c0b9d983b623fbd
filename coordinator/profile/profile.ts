// A profile of a job on agents that are already started.
import { hostname } from 'node:os';
import { compile } from '../../src/compiler/compile.js';
import type { Job } from '../../src/formats/load.js';
import type { SteppingTime } from '../../src/model/result.js';
import type { Precision } from '../../src/model/swarm.js';
import type { Network, Profile, Row, Timed, Transfer } from '../../src/profile/profile.js';
import { medianBy, spreadOf } from '../../src/profile/statistics.js';
import { counted } from '../../src/report/format.js';
import { meanOf } from '../../src/timing/breakdown.js';
import type { AgentLink } from '../../src/wire/channel.js';
import type { Communicator } from '../../src/wire/communicator.js';
import { place, type PlacementOptions, type Seat } from '../placement.js';
import { forecast } from './forecast.js';
import { Measurer, type Combination, type MeasureOptions } from './measure.js';
import type { Moving } from './trials.js';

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
    return {
      agents,
      codec,
      shared: sharedAmong(seats.slice(0, agents)),
      steps,
      stepSeconds,
      speedUp: stepSecondsOf(fewest).median / stepSeconds.median,
      rounds,
      stepsPerRound: steps / rounds,
      ...timedOf(stepping),
      scatter: transferOf(scatter),
      gather: transferOf(gather),
    };
  });
}

export async function profileOn(
  communicator: Communicator,
  { swarm, sources }: Job,
  options: ProfileOptions,
): Promise<Profile> {
  const { precision, mostSteps, repeats, agentCounts } = options;
  const plan = compile(swarm, precision);
  const placement = await place(communicator, swarm, plan, { ...options, steps: mostSteps });
  const seats = withFixedThreads([...placement.seats].slice(0, Math.max(...agentCounts)), options.threads);
  const measured = await new Measurer(
    communicator,
    swarm,
    plan,
    { seats: new Map(seats) },
    options,
  ).measure();
  const rows = rowsOf(measured.combinations, seats);
  if (measured.combinations[0].stepping[0].hasStopped)
    options.onNotice?.(`the stop condition ended each timed run, after ${counted(rows[0].steps, 'step')}`);
  return {
    file: sources[0][0].name,
    backend: placement.backend ?? 'mixed',
    precision,
    replicas: swarm.populations.reduce((sum, { count }) => sum + count, 0),
    repeats,
    agents: seats.map(([{ name }, { hasTimestamps }], rank) => ({
      name,
      device: measured.devices[rank],
      gpuTimestamps: hasTimestamps,
    })),
    rows,
    messages: measured.messages,
    predicted: forecast(plan, mostSteps, measured, rows, options.network, seats[0][1].host === hostname()),
  };
}
