// A swarm in a profile. For the cost model, one agent runs it at other sizes.
import { MAX_COUNT } from '../../../src/base/limits.js';
import { counted } from '../../../src/base/words.js';
import type { SwarmJob } from '../../../src/formats/numerical/load.js';
import type { Plan } from '../../../src/numerical/compiler/plan.js';
import { BLOCK_SIZE } from '../../../src/numerical/engines/blocks.js';
import { UNLOAD } from '../../../src/wire/messages.js';
import { WARM_UP_MS } from '../../profile/measure.js';
import {
  trialDriver,
  type Profiling,
  type Runs,
  type Scaling,
  type Subject,
  type Trials,
  type UseAgents,
} from '../../profile/subject.js';
import { swarmDynamics } from '../dynamics.js';
import { Pacer } from '../pacer.js';
import { splitByWeight } from '../split.js';
import { shapeOf, sizeAgainst } from './shapes.js';
import { largerSize, replicasOf, resized, smallerSizes } from './sizes.js';
import { swarmTrials } from './trials.js';

const SAMPLE_MS = 200;
/** A step that computes for this long is past all fixed costs, so larger swarms can be worked out from it. */
const LONG_STEP_SECONDS = 0.002;

interface Sized extends Runs {
  readonly plan: Plan;
}

const sized = (plan: Plan, agents = 1): Sized => ({ plan, agents, stepping: [] });

export class SwarmSubject implements Subject {
  readonly steps?: number;
  /** With a block for each agent. */
  readonly #exchanges: readonly Sized[];
  readonly #others: Sized[];
  #hasGrown = false;

  constructor(
    private readonly job: SwarmJob,
    private readonly plan: Plan,
    private readonly profiling: Profiling,
  ) {
    const { agentCounts } = profiling;
    this.steps = profiling.steps;
    this.#exchanges = agentCounts.slice(0, 2).map((agents) =>
      sized(
        resized(plan, () => agents * BLOCK_SIZE),
        agents,
      ),
    );
    this.#others = smallerSizes(plan, agentCounts[0]).map((each) => sized(each));
  }

  async load(): Promise<Trials> {
    return swarmTrials(await trialDriver(this.profiling, swarmDynamics(this.job, this.plan)));
  }

  /** Where one agent is not asked for, it may not be able to hold the swarm. */
  #sizes(fewest: Runs): Sized[] {
    const whole = fewest.agents === 1 ? [{ ...fewest, plan: this.plan }] : [];
    return [...whole, ...this.#others].sort((a, b) => replicasOf(b.plan) - replicasOf(a.plan));
  }

  async sample(use: UseAgents, fewest: Runs): Promise<void> {
    for (const each of this.#exchanges) await this.#run(use, each, MAX_COUNT, 1);
    for (const each of this.#others) await this.#run(use, each);
    if (!this.#hasGrown) await this.#runAbove(use, this.#sizes(fewest)[0]);
    this.#hasGrown = true;
  }

  async #run(
    use: UseAgents,
    { plan, agents, stepping }: Sized,
    mostSteps = this.profiling.mostSteps,
    mostStepsPerRound?: number,
  ): Promise<void> {
    use(agents, counted(replicasOf(plan), 'replica'));
    // The tables have no rows for a swarm of another size.
    const dynamics = swarmDynamics(
      { swarm: { skin: this.job.swarm.skin, populations: [] }, csvFiles: [] },
      plan,
    );
    const trials = swarmTrials(await trialDriver(this.profiling, dynamics, mostStepsPerRound), true);
    await trials.step(mostSteps, WARM_UP_MS);
    stepping.push(await trials.step(mostSteps, SAMPLE_MS));
    await this.profiling.communicator.broadcast(UNLOAD, {});
  }

  /** A small swarm's time is all fixed costs, and says nothing of the size at which a second node pays. */
  async #runAbove(use: UseAgents, { plan, stepping: [{ agents, steps }] }: Sized): Promise<void> {
    const larger = agents[0].compute / steps < LONG_STEP_SECONDS ? largerSize(plan) : undefined;
    if (!larger) return;
    const next = sized(larger);
    this.#others.push(next);
    await this.#run(use, next);
    await this.#runAbove(use, next);
  }

  remarkOn(hasStopped: boolean, steps: string): string | undefined {
    return hasStopped ? `the stop condition ended each timed run, after ${steps}` : undefined;
  }

  scaling(fewest: Runs): Scaling {
    const { plan } = this;
    const { populations } = plan.agents;
    const pacer = new Pacer(plan, splitByWeight(populations, [1]), Infinity);
    const [replicas, largest] = [replicasOf(plan), Math.max(...populations.map(({ count }) => count))];
    return {
      samples: this.#sizes(fewest).map((each) => ({
        ...each,
        share: sizeAgainst(each.plan.agents, plan.agents),
      })),
      exchanges: this.#exchanges,
      size: {
        count: replicas,
        unit: 'replica',
        description: `${counted(replicas, 'replica')} in ${plan.agents.precision}`,
        fields: { replicas },
        paysFromFields: (count) => ({ secondNodePaysFromReplicas: count }),
      },
      // Two nodes need two blocks.
      sizes: replicas > 0 ? { least: (2 * BLOCK_SIZE) / largest, most: MAX_COUNT / largest } : undefined,
      shapeOf: (nodes, codec) => shapeOf(plan.agents, nodes, codec),
      stepsPerRound: (stepSeconds) => {
        pacer.learn(1, 1000 * stepSeconds);
        return Math.min(this.profiling.mostSteps, pacer.steps);
      },
    };
  }
}
