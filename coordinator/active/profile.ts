// Active membranes in a profile. Their steps differ too much for a few to stand for all, so a timed run is a whole one.
import { NONE } from '../../src/active/engines/engine.js';
import { sizeOfPiece, type Piece } from '../../src/active/model/pieces.js';
import { RuleBook } from '../../src/active/model/rule-book.js';
import type { Membrane, Multiset, Rule } from '../../src/active/model/system.js';
import { InputError } from '../../src/base/errors.js';
import { sum } from '../../src/base/sum.js';
import { counted } from '../../src/base/words.js';
import { UNLOAD } from '../../src/wire/messages.js';
import type { Driver } from '../driver.js';
import { WARM_UP_MS } from '../profile/measure.js';
import {
  BULK_VALUES,
  timeMoving,
  timeSteps,
  trialDriver,
  type Profiling,
  type Runs,
  type Scaling,
  type Subject,
  type Trials,
} from '../profile/subject.js';
import { apportion, Bulk } from './bulk.js';
import { activeDynamics } from './dynamics.js';
import type { ActiveRun, ActiveState } from './state.js';

/** Without --steps, a timed run ends where the first one had got to by then. */
const MOST_PILOT_MS = 5000;

/** What a first run finds. */
interface Pilot {
  readonly steps: number;
  readonly peakMembranes: number;
  /** The skin's children, in the mean over the steps. */
  readonly meanChildren: number;
  /** Some of them, from the step that has the most. */
  readonly pieces: readonly Piece[];
  readonly pieceCount: number;
}

async function pilotOn(driver: Driver<ActiveState>, profiling: Profiling): Promise<Pilot> {
  const { children, hasStopped } = driver.state;
  if (hasStopped) throw new InputError('the system halts at once, so there is nothing to profile');
  let fullest = { step: 0, count: children.total };
  const { steps } = await timeSteps(
    driver,
    profiling.mostSteps,
    profiling.steps ? undefined : MOST_PILOT_MS,
    ({ done }) => {
      if (children.total > fullest.count) fullest = { step: done, count: children.total };
    },
  );
  const pilot = driver.state;

  await timeSteps(driver, fullest.step);
  const pieces: Piece[] = [];
  let pieceCount = 0;
  while (pieceCount < children.total && sum(pieces.map(sizeOfPiece)) < BULK_VALUES) {
    const { piece, count } = await driver.state.bulk.pieceFrom(pieceCount);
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

function trialsOn(driver: Driver<ActiveState>, { pieces, pieceCount }: Pilot): Trials {
  const { children } = driver.state;
  const [{ communicator, devices }, bulk] = [children, new Bulk(children)];
  return {
    devices,
    step: (steps, mostMs) => timeSteps(driver, steps, mostMs),
    async bulk() {
      if (pieceCount === 0) return undefined;
      const counts = apportion(pieceCount, new Array<number>(devices.length).fill(1));
      const values = sum(pieces.map(sizeOfPiece));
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

export async function activeSubject(run: ActiveRun, profiling: Profiling): Promise<Subject> {
  const load = (own: ActiveRun): Promise<Driver<ActiveState>> => trialDriver(profiling, activeDynamics(own));
  const { communicator, agentCounts, codecs } = profiling;
  communicator.use(Math.max(...agentCounts), codecs[0]);
  profiling.onStatus?.('a first run');
  const pilot = await pilotOn(await load(run), profiling);
  await communicator.broadcast(UNLOAD, {});
  const { steps, peakMembranes, meanChildren } = pilot;
  const exchanges = [...new Set([1, ...agentCounts])]
    .slice(0, 2)
    .map((agents): Runs => ({ agents, stepping: [] }));

  return {
    steps,
    load: async () => trialsOn(await load(run), pilot),
    async sample(use) {
      for (const { agents, stepping } of exchanges) {
        use(agents, 'a membrane each');
        const trials = trialsOn(await load(idling(run, agents)), pilot);
        await trials.step(Infinity, WARM_UP_MS);
        stepping.push(await trials.step(Infinity, WARM_UP_MS));
        await communicator.broadcast(UNLOAD, {});
      }
    },
    remarkOn: (hasStopped, length) =>
      hasStopped || profiling.steps !== undefined
        ? undefined
        : `each timed run ended after ${length}, before the system halted; --steps sets another length`,
    scaling({ agents, stepping }): Scaling {
      const [{ rounds, bytesUp, bytesDown }] = stepping;
      const shareOf = (nodes: number): number => Math.min(1, Math.max(1 / nodes, 1 / meanChildren));
      return {
        samples: [
          { share: shareOf(agents), stepping },
          { share: 0, stepping: exchanges[0].stepping },
        ],
        exchanges,
        size: {
          count: peakMembranes,
          unit: 'membrane',
          description: `up to ${counted(peakMembranes, 'membrane')}`,
          fields: { replicas: 0, peakMembranes },
          paysFromFields: (count) => ({
            secondNodePaysFromReplicas: null,
            secondNodePaysFromMembranes: count,
          }),
        },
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
