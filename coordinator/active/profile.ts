// Active membranes in a profile. Their steps differ too much for a few to stand for all, so a timed run is a whole one.
import { NONE } from '../../src/active/engines/engine.js';
import { sizeOfPiece, type Piece } from '../../src/active/model/pieces.js';
import { RuleBook } from '../../src/active/model/rule-book.js';
import type { Membrane, Multiset, Rule } from '../../src/active/model/system.js';
import { InputError } from '../../src/base/errors.js';
import type { Communicator } from '../../src/wire/communicator.js';
import type { Placement } from '../placement.js';
import { WARM_UP_MS, type MeasureOptions } from '../profile/measure.js';
import {
  BULK_VALUES,
  timeMoving,
  timeSteps,
  type Runs,
  type Scaling,
  type Stepping,
  type Subject,
  type Trials,
} from '../profile/subject.js';
import { Balancer } from './balancer.js';
import { apportion, Bulk } from './bulk.js';
import { Children, sum } from './children.js';
import { ActiveState, type ActiveRun } from './state.js';

/** Without --steps, a timed run ends where the first one had got to by then. */
const MOST_PILOT_MS = 5000;

/** What a first run finds. */
interface Course {
  readonly steps: number;
  readonly peakMembranes: number;
  /** The skin's children, in the mean over the steps. */
  readonly meanChildren: number;
  /** Some of them, from the step that has the most. */
  readonly pieces: readonly Piece[];
  readonly pieceCount: number;
}

function timeRun(
  state: ActiveState,
  steps: number,
  mostMs?: number,
  onProgress?: () => void,
): Promise<Stepping> {
  const { communicator } = state.children;
  // By weight, so that a row does not depend on what the balancer took the speeds to be.
  const options = { steps, clock: communicator.clock, balance: 'weight', loadSeconds: 0 } as const;
  return timeSteps(communicator, state, { steps, mostMs }, (stopwatch) => ({
    onProgress,
    duties: state.devices.length > 1 ? [new Balancer(state, { ...options, stopwatch })] : [],
  }));
}

async function courseOf(run: ActiveRun, children: Children, options: MeasureOptions): Promise<Course> {
  const pilot = await ActiveState.initial(run, children);
  if (pilot.hasStopped) throw new InputError('the system halts at once, so there is nothing to profile');
  let fullest = { step: 0, count: children.total };
  const { steps } = await timeRun(pilot, options.mostSteps, options.steps ? undefined : MOST_PILOT_MS, () => {
    if (children.total > fullest.count) fullest = { step: pilot.done, count: children.total };
  });

  const state = await ActiveState.initial(run, children);
  await timeRun(state, fullest.step);
  const pieces: Piece[] = [];
  let pieceCount = 0;
  while (pieceCount < children.total && sum(pieces.map(sizeOfPiece)) < BULK_VALUES) {
    const { piece, count } = await state.bulk.pieceFrom(pieceCount);
    pieces.push(piece);
    pieceCount += count;
  }
  return {
    steps,
    peakMembranes: pilot.peakMembranes,
    meanChildren: sum(pilot.stepped) / steps,
    pieces,
    pieceCount,
  };
}

function trialsOn(run: ActiveRun, children: Children, { pieces, pieceCount }: Course): Trials {
  const [{ communicator, devices }, bulk] = [children, new Bulk(children)];
  return {
    devices,
    step: async (steps, mostMs) => timeRun(await ActiveState.initial(run, children), steps, mostMs),
    async bulk() {
      if (pieceCount === 0) return undefined;
      const [counts, values] = [
        apportion(
          pieceCount,
          devices.map(() => 1),
        ),
        sum(pieces.map(sizeOfPiece)),
      ];
      const scatter = await timeMoving(communicator, () => bulk.scatter(pieces, counts).then(() => values));
      const gather = await timeMoving(communicator, async () => {
        let read = 0;
        for await (const piece of bulk.pieces()) read += sizeOfPiece(piece);
        return read;
      });
      return { gather, scatter };
    },
  };
}

/** One child for each agent, in which an object keeps turning into itself: a step that is all fixed costs. */
function idling(run: ActiveRun, agents: number): ActiveRun {
  const membrane = (label: number, objects: Multiset, children: Membrane[] = []): Membrane => ({
    label,
    charge: 0,
    objects,
    children,
  });
  const skin = membrane(
    0,
    new Map(),
    Array.from({ length: agents }, () => membrane(1, new Map([[0, 1]]))),
  );
  const rule: Rule = {
    type: 'evolution',
    label: 1,
    charge: 0,
    object: 0,
    outcomes: [{ charge: 0, products: [[0, 1]] }],
  };
  const system = { objects: ['a'], labels: ['1', '2'], skin, rules: [rule], places: [] };
  return { ...run, system, book: new RuleBook(system.rules) };
}

export async function activeSubject(
  communicator: Communicator,
  run: ActiveRun,
  placement: Pick<Placement, 'seats'>,
  options: MeasureOptions,
): Promise<Subject> {
  const load = ({ system, choice }: ActiveRun): Promise<Children> =>
    Children.load(communicator, system, placement, { isRandom: choice === 'random', timesKernels: true });
  const { agentCounts, codecs } = options;
  communicator.use(Math.max(...agentCounts), codecs[0]);
  options.onStatus?.('a first run');
  const course = await courseOf(run, await load(run), options);
  await communicator.broadcast({ kind: 'unload' });
  const { steps, peakMembranes, meanChildren } = course;
  const exchanges = [...new Set([1, ...agentCounts])]
    .slice(0, 2)
    .map((agents): Runs => ({ agents, stepping: [] }));

  return {
    steps,
    load: async () => trialsOn(run, await load(run), course),
    async sample(use) {
      for (const { agents, stepping } of exchanges) {
        use(agents, 'a membrane each');
        const idle = idling(run, agents);
        const trials = trialsOn(idle, await load(idle), course);
        await trials.step(Infinity, WARM_UP_MS);
        stepping.push(await trials.step(Infinity, WARM_UP_MS));
        await communicator.broadcast({ kind: 'unload' });
      }
    },
    scaling({ agents, stepping }): Scaling {
      const [{ rounds, bytesUp, bytesDown }] = stepping;
      const shareOf = (nodes: number): number => Math.min(1, Math.max(1 / nodes, 1 / meanChildren));
      return {
        samples: [
          { share: shareOf(agents), stepping },
          { share: 0, stepping: exchanges[0].stepping },
        ],
        exchanges,
        size: { replicas: 0, peakMembranes },
        sizes: meanChildren > 0 ? { least: 2 / meanChildren, most: NONE / peakMembranes } : undefined,
        shapeOf: (nodes) => ({
          nodes,
          share: shareOf(nodes),
          bytesPerStep: (nodes * (bytesUp + bytesDown)) / (agents * steps),
          bytesPerRound: 0,
          summingSecondsPerStep: 0,
        }),
        stepsPerRound: () => steps / rounds,
      };
    },
  };
}
