// A swarm in a profile. For the cost model, one agent runs it at other sizes.
import { MAX_COUNT } from '../../../src/base/limits.js';
import { counted } from '../../../src/base/words.js';
import type { SwarmJob } from '../../../src/formats/numerical/load.js';
import { hasRegions, type Plan } from '../../../src/numerical/compiler/plan.js';
import { BLOCK_SIZE } from '../../../src/numerical/engines/blocks.js';
import { UNLOAD } from '../../../src/wire/messages.js';
import { WARM_UP_MS } from '../../profile/measure.js';
import {
  trialDriver,
  type Profiling,
  type Runs,
  type Sampled,
  type Subject,
  type UseAgents,
} from '../../profile/subject.js';
import { swarmDynamics } from '../dynamics.js';
import { Pacer } from '../pacer.js';
import { splitByWeight } from '../split.js';
import { assumptionsOf, withBoundedSpace } from './assumptions.js';
import { shapeOf, sizeAgainst } from './shapes.js';
import { largerSize, leastSize, replicasOf, smallerSizes } from './sizes.js';
import { swarmTrials } from './trials.js';

const SAMPLE_MS = 200;
/** A step that computes for this long is past all fixed costs, so larger swarms can be worked out from it. */
const LONG_STEP_SECONDS = 0.002;

interface Sized extends Runs {
  readonly plan: Plan;
}

const sized = (plan: Plan, agents = 1): Sized => ({ plan, agents, stepping: [] });

export function swarmSubject(job: SwarmJob, plan: Plan, profiling: Profiling): Subject {
  const { communicator, agentCounts, mostSteps } = profiling;
  const exchanges = agentCounts.slice(0, 2).map((agents) => sized(leastSize(plan, agents), agents));
  const roams = hasRegions(plan.agents);
  // Another count in the same space is another density, so roaming replicas are timed only as they are.
  const others = (roams ? [leastSize(plan, 1)] : smallerSizes(plan, agentCounts[0])).map((each) =>
    sized(each),
  );
  let hasGrown = roams;
  let bounded: Plan | undefined;

  /** Where one agent is not asked for, it may not be able to hold the swarm. */
  function sizesWith(fewest: Runs): Sized[] {
    const whole = fewest.agents === 1 ? [{ ...fewest, plan }] : [];
    return [...whole, ...others].sort((a, b) => replicasOf(b.plan) - replicasOf(a.plan));
  }

  function samplesWith(fewest: Runs): Sampled[] {
    const shareOf = (size: Sized): number => sizeAgainst(size.plan.agents, plan.agents);
    if (!roams) return sizesWith(fewest).map((each) => ({ ...each, share: shareOf(each) }));
    const [{ stepping: least }, { agents, stepping }] = [others[0], fewest];
    return [
      { share: 1 / agents, stepping, roundTrips: agents > 1 ? least : undefined },
      { share: 0, stepping: least },
    ];
  }

  async function run(use: UseAgents, size: Sized, steps = mostSteps, stepsPerRound?: number): Promise<void> {
    use(size.agents, counted(replicasOf(size.plan), 'replica'));
    // The tables have no rows for a swarm of another size.
    const bare = { swarm: { skin: job.swarm.skin, populations: [] } };
    const trials = swarmTrials(
      await trialDriver(profiling, swarmDynamics(bare, size.plan), stepsPerRound),
      true,
    );
    await trials.step(steps, WARM_UP_MS);
    size.stepping.push(await trials.step(steps, SAMPLE_MS));
    await communicator.broadcast(UNLOAD, {});
  }

  /** A small swarm's time is all fixed costs, and says nothing of the size at which a second node pays. */
  async function runAbove(use: UseAgents, size: Sized): Promise<void> {
    const [{ agents, steps }] = size.stepping;
    const larger = agents[0].compute / steps < LONG_STEP_SECONDS ? largerSize(size.plan) : undefined;
    if (!larger) return;
    const next = sized(larger);
    others.push(next);
    await run(use, next);
    await runAbove(use, next);
  }

  return {
    steps: profiling.steps,
    async load() {
      const driver = await trialDriver(profiling, swarmDynamics(job, plan));
      bounded ??= await withBoundedSpace(driver.state);
      return swarmTrials(driver);
    },
    async sample(use, fewest) {
      for (const each of exchanges) await run(use, each, MAX_COUNT, 1);
      for (const each of others) await run(use, each);
      if (!hasGrown) await runAbove(use, sizesWith(fewest)[0]);
      hasGrown = true;
    },
    remarkOn: (hasStopped, steps) =>
      hasStopped ? `the stop condition ended each timed run, after ${steps}` : undefined,
    scaling(fewest) {
      const { populations, precision } = plan.agents;
      const pacer = new Pacer(plan, splitByWeight(populations, [1]), Infinity);
      const [replicas, largest] = [replicasOf(plan), Math.max(...populations.map(({ count }) => count))];
      return {
        samples: samplesWith(fewest),
        exchanges,
        isAllToAll: roams,
        assumptions: assumptionsOf(plan),
        size: {
          count: replicas,
          unit: 'replica',
          description: `${counted(replicas, 'replica')} in ${precision}`,
          roams,
          fields: { replicas },
          paysFromFields: (count) => ({ secondNodePaysFromReplicas: count }),
        },
        // Two nodes need two blocks.
        sizes: replicas > 0 ? { least: (2 * BLOCK_SIZE) / largest, most: MAX_COUNT / largest } : undefined,
        shapeOf: (nodes, codec) => shapeOf(bounded ?? plan, nodes, codec),
        stepsPerRound: (stepSeconds) => {
          pacer.learn(1, 1000 * stepSeconds);
          return Math.min(mostSteps, pacer.steps);
        },
      };
    },
  };
}
