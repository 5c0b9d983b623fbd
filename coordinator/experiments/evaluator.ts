// Runs the trials of an experiment. Each agent takes chunks of small runs for as long as there are any, and all then take
// the large runs together.
import { concatenated, counting } from '../../src/base/collections.js';
import { CapacityError, LostAgentError } from '../../src/base/errors.js';
import { withoutOpen } from '../../src/base/open-runs.js';
import { Breather } from '../../src/base/timing/clock.js';
import { stepsOf } from '../../src/formats/job.js';
import { HostBreeder, type Breeder, type Genetics } from '../../src/search/genetics.js';
import type { AgentLink } from '../../src/wire/channel.js';
import { allDone, type Communicator } from '../../src/wire/communicator.js';
import { place, type Placement } from '../placement.js';
import type { Settings } from '../settings.js';
import { AgentBreeder } from './agent-breeder.js';
import { cutsOf, type Cut } from './chunks.js';
import type { Grouper } from './groups.js';
import { runAlone } from './lone-run.js';
import { failedRuns, type Finished, type Outcomes } from './outcomes.js';
import type { Batch, Subject, Trial, Variant } from './subject.js';

/** The state of one call of `evaluate`. */
interface Work {
  readonly trial: Trial;
  readonly outcomes: Outcomes;
  readonly onFinished: (finished: Finished) => void;
  /** By run: 1 for those that are to run alone. */
  readonly isLone: Uint8Array;
}

export class Evaluator {
  /** The hardware that has had a part, in words, and the names of the agents that were lost. */
  readonly devices = new Set<string>();
  readonly lost: string[] = [];
  readonly #batches = new WeakMap<Variant, Batch>();
  readonly #loaded = new Map<AgentLink, Batch>();
  readonly #breather = new Breather();
  #width = 1;
  /** The ranks of the last trial's settings. */
  #all = counting(0, 0);
  #breeder: AgentBreeder | undefined;

  constructor(
    private readonly communicator: Communicator,
    private readonly placement: Placement,
    private readonly settings: Settings,
    private readonly subject: Subject,
    private readonly grouper: Grouper,
  ) {}

  get #isOver(): boolean {
    return this.settings.signal?.aborted ?? false;
  }

  /** Gives whether no agent was lost. It throws only if none is left. */
  readonly #survives = async (work: () => Promise<unknown>): Promise<boolean> => {
    const { communicator, settings } = this;
    try {
      await work();
      return true;
    } catch (error) {
      if (!(error instanceof LostAgentError)) throw error;
      const lost = communicator.regroup();
      if (communicator.agents.length === 0) throw error;
      for (const { message } of lost) settings.notify(`${message}; the other agents take over its runs`);
      this.lost.push(...lost.map(({ name }) => name));
      return false;
    }
  };

  #batchOf(variant: Variant): Batch | undefined {
    const batch = this.#batches.get(variant) ?? variant.batchOn?.(this.communicator, this.placement);
    if (batch) this.#batches.set(variant, batch);
    return batch;
  }

  async #load(agent: number, batch: Batch, runCount: number): Promise<void> {
    const link = this.communicator.agents[agent];
    if (this.#loaded.get(link) === batch) return;
    this.#loaded.delete(link);
    const { device, width } = await batch.load(agent, runCount);
    this.#loaded.set(link, batch);
    this.devices.add(device);
    this.#width = Math.max(this.#width, width);
  }

  /** The agents breed, unless the coordinator needs the candidates to compile for them. */
  async geneticBreeder(genetics: Genetics): Promise<Breeder> {
    const batch = this.grouper.universal && this.#batchOf(this.grouper.universal);
    if (!batch) return new HostBreeder(genetics);
    const loadAll = (): Promise<unknown> =>
      allDone(
        this.communicator.agents.map((_, agent, { length }) =>
          this.#load(agent, batch, Math.ceil(genetics.size / length)),
        ),
      );
    try {
      while (!(await this.#survives(loadAll)));
      return (this.#breeder = new AgentBreeder(genetics, batch, this.#survives));
    } catch (error) {
      if (error instanceof CapacityError) return new HostBreeder(genetics);
      throw error;
    }
  }

  async *#cutsOf(
    { trial, outcomes, onFinished, isLone }: Work,
    isBred: boolean,
  ): AsyncGenerator<Cut & { batch: Batch }> {
    const [{ settingCount, seedCount }, { universal }] = [trial, this.grouper];
    const isWanted = (run: number): boolean => outcomes.endings[run] + isLone[run] === 0;
    const runsOf = (settings: Uint32Array): Uint32Array =>
      concatenated(
        Uint32Array,
        Array.from(settings, (each) => counting(each * seedCount, (each + 1) * seedCount)),
      ).filter(isWanted);
    if (this.#all.length !== settingCount) this.#all = counting(0, settingCount);
    const [all, values] = [this.#all, isBred ? undefined : await trial.valuesOf(0, settingCount)];
    const groups =
      universal || !values
        ? [{ settings: all, variant: universal }]
        : this.grouper.groupsOf(
            all.filter((each) => runsOf(Uint32Array.of(each)).length > 0),
            values,
          );
    const isFresh = outcomes.finishedCount === 0 && !isLone.includes(1);
    let left = outcomes.count - outcomes.finishedCount;
    // Chunks shrink towards the end, so that the agents end together.
    const size = (): number => {
      const share = Math.max(1, left) / this.communicator.agents.length;
      return Math.ceil(share === left ? share : Math.max(share / 2, Math.min(share, this.#width)));
    };
    for await (const group of groups) {
      if (this.#breather.isDue) await this.#breather.breathe();
      if (this.#isOver) return;
      const batch = 'variant' in group && group.variant && this.#batchOf(group.variant);
      if ('refusal' in group) onFinished(failedRuns(runsOf(group.settings), group.refusal.message));
      else if (!batch) for (const run of runsOf(group.settings)) isLone[run] = 1;
      else
        for (const cut of cutsOf(group.settings, {
          trial,
          values,
          isWanted: isFresh ? undefined : isWanted,
          size,
        })) {
          left -= cut.runCount;
          yield { ...cut, batch };
        }
    }
  }

  async #serve(
    agent: number,
    cuts: AsyncGenerator<Cut & { batch: Batch }>,
    { onFinished, isLone }: Work,
  ): Promise<void> {
    while (!this.#isOver) {
      const next = await cuts.next();
      if (next.done) return;
      const { chunk, runCount, runsOf, batch } = next.value;
      try {
        await this.#load(agent, batch, runCount);
        for await (const own of batch.run(agent, chunk)) {
          const runs = runsOf(own.runs);
          const hasOpen = own.endings.includes(0);
          if (hasOpen) for (const run of runs) isLone[run] = 1;
          onFinished(hasOpen ? withoutOpen({ ...own, runs }) : { ...own, runs });
          if (this.#isOver) return;
        }
      } catch (error) {
        if (!(error instanceof CapacityError)) throw error;
        for (const run of runsOf(chunk.runs ?? counting(0, runCount))) isLone[run] = 1;
      }
    }
  }

  async #runAlone({ trial, outcomes, onFinished }: Work): Promise<void> {
    const { communicator, settings, subject } = this;
    await this.#breeder?.bringHome();
    this.#loaded.clear();
    for (let run = 0; run < outcomes.count && !this.#isOver; run++) {
      if (outcomes.endings[run] > 0) continue;
      const values = await trial.valuesOf(Math.floor(run / trial.seedCount), 1);
      const finished = await runAlone(run, {
        ...{ communicator, settings },
        load: () => subject.loneRunFor(values, trial.firstSeed + (run % trial.seedCount)),
        // Where every device gives the same bits, each run may have the one that suits its size.
        placementFor: ({ job, dynamics }) =>
          job.isExact
            ? place(communicator, dynamics.demands(stepsOf(job)), { ...settings, notify: () => undefined })
            : Promise.resolve(this.placement),
        onResult: ({ devices, lost }) => (
          devices.forEach((each) => this.devices.add(each)),
          this.lost.push(...lost)
        ),
      });
      if (finished) onFinished(finished);
    }
  }

  /** Runs those that are open, and tells of them once they are among the outcomes. With `breeder`, the settings are its candidates. */
  async evaluate(
    trial: Trial,
    outcomes: Outcomes,
    hear: (finished: Finished) => void,
    breeder?: Breeder,
  ): Promise<void> {
    const { communicator } = this;
    const onFinished = (finished: Finished): void =>
      void (finished.runs.length > 0 && (outcomes.add(finished), hear(finished)));
    const work = { trial, outcomes, onFinished, isLone: new Uint8Array(outcomes.count) };
    const isOpen = (): boolean => outcomes.finishedCount < outcomes.count && !this.#isOver;
    const share = (): Promise<unknown> => {
      communicator.when = 'during the runs';
      const cuts = this.#cutsOf(work, breeder instanceof AgentBreeder && breeder.isOnAgents);
      return allDone(communicator.agents.map((_, agent) => this.#serve(agent, cuts, work)));
    };
    while (isOpen() && !(await this.#survives(share)));
    if (isOpen()) await this.#runAlone(work);
  }
}
