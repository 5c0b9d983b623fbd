// A system that is held open: its variables by name, between steps.
import { Driver } from '../../../coordinator/driver.js';
import type { Dynamics } from '../../../coordinator/dynamics.js';
import { swarmDynamics } from '../../../coordinator/numerical/dynamics.js';
import { AstrayError } from '../../../coordinator/numerical/failures.js';
import { type SwarmState } from '../../../coordinator/numerical/state.js';
import { observingCarried, Variables } from '../../../coordinator/numerical/variables.js';
import { place } from '../../../coordinator/placement.js';
import type { Settings } from '../../../coordinator/settings.js';
import { InputError, RunError } from '../../base/errors.js';
import { MAX_COUNT } from '../../base/limits.js';
import { flagText, quote } from '../../base/text.js';
import { Breather } from '../../base/timing/clock.js';
import { counted } from '../../base/words.js';
import { checkLength } from '../../formats/numerical/length.js';
import type { SwarmJob } from '../../formats/numerical/load.js';
import { compile } from '../../numerical/compiler/compile.js';
import { reportedNames, type Located, type SwarmNames } from '../../numerical/model/names.js';
import { connect } from '../../run/agents.js';
import type { Simulation } from '../api.js';
import { placing } from './placing.js';

const isNumbers = (value: unknown): value is ArrayLike<number> =>
  value instanceof Float64Array ||
  value instanceof Float32Array ||
  (typeof value === 'object' &&
    value !== null &&
    'length' in value &&
    Array.from(value as ArrayLike<unknown>).every((each) => typeof each === 'number'));

const dynamicsOf = (job: SwarmJob, { precision }: Settings): Dynamics<SwarmState> =>
  swarmDynamics(job, compile(observingCarried(job.swarm, precision), precision, 'none'));

export class OpenSimulation implements Simulation {
  readonly #names: SwarmNames;
  readonly #breather = new Breather();
  /** Settles when all calls so far have. */
  #queue: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;
  #failure: RunError | undefined;

  #variables: Variables;

  private constructor(
    private job: SwarmJob,
    private driver: Driver<SwarmState>,
    private readonly end: () => Promise<void>,
  ) {
    this.#names = reportedNames(job.swarm);
    this.#variables = new Variables(job.swarm, driver.state);
  }

  static async open(job: SwarmJob, settings: Settings): Promise<OpenSimulation> {
    const [dynamics, { communicator, end }] = [dynamicsOf(job, settings), await connect(settings)];
    try {
      const placement = await place(communicator, dynamics.demands(MAX_COUNT), settings);
      const driver = new Driver({ communicator, placement, dynamics, settings, steps: Infinity });
      await driver.load();
      return new OpenSimulation(job, driver, end);
    } catch (error) {
      await end();
      throw error;
    }
  }

  get steps(): number {
    return this.driver.state.done;
  }

  get stopped(): boolean {
    return this.driver.state.hasStopped;
  }

  #inTurn<T>(work: () => Promise<T>, isReset = false): Promise<T> {
    if (this.#closing) return Promise.reject(new InputError('the simulation is closed'));
    const result = this.#queue.then(async () => {
      if (isReset && this.#failure instanceof AstrayError) this.#failure = undefined;
      // What a caller has set cannot be played again, so there is no way back from a lost agent.
      if (this.#failure) throw this.#failure;
      if (this.#breather.isDue) await this.#breather.breathe();
      return work();
    });
    this.#queue = result.catch((error: unknown) => error instanceof RunError && (this.#failure = error));
    return result;
  }

  /** The population whose ids the name stands for. A model's own variable `id` comes first. */
  #idsNamed(name: string): number | undefined {
    const { plain, populations } = this.job.swarm;
    const population = populations.findIndex(
      (own) => name === `${own.name}.id` || (name === 'id' && populations.length === 1),
    );
    return population < 0 || plain || this.#names.find(flagText('', name)) ? undefined : population;
  }

  #locate(name: string): Located {
    return this.#names.require(flagText('', name));
  }

  /** Births and deaths change it, so it holds only in turn. */
  #countOf({ population }: Pick<Located, 'population'>): number {
    return population === undefined || this.job.swarm.plain ? 1 : this.driver.state.counts[population];
  }

  async set(values: Record<string, number | ArrayLike<number>>): Promise<void> {
    // They are copied now, and all are checked before any is set.
    const settings = Object.entries(values).map(([name, value]) => {
      if (this.#idsNamed(name) !== undefined)
        throw new InputError(`${quote(name)} cannot be set: a replica keeps its id`);
      const located = this.#locate(name);
      const own =
        located.population === undefined ? undefined : this.job.swarm.populations.at(located.population);
      const placed = placing(name, own ?? {}, located.index, this.driver.drive.settings.precision);
      if (typeof value === 'number') return { ...located, name, value: placed(value) };
      if (!isNumbers(value)) throw new InputError(`${quote(name)} takes a number, or a list of numbers`);
      return { ...located, name, value: Float64Array.from(value, placed) };
    });
    return this.#inTurn(() => {
      for (const { name, value, population } of settings) {
        const count = this.#countOf({ population });
        if (typeof value !== 'number' && value.length !== count)
          throw new InputError(`${quote(name)} takes ${counted(count, 'value')}, not ${value.length}`);
      }
      return this.#variables.write(settings);
    });
  }

  step(count = 1, { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    return this.#inTurn(async () => {
      const value = this.steps + count;
      if (value > MAX_COUNT) throw new InputError(`a simulation has at most ${MAX_COUNT} steps`);
      checkLength(this.job.swarm, { value });
      if (count > 0) await this.#variables.beforeStepping();
      await this.driver.stepTo(value, signal);
    });
  }

  /** `check` hears how many values there are, before they are read. */
  #read(name: string, check?: (count: number) => void): Promise<Float64Array> {
    const population = this.#idsNamed(name);
    const wanted = population === undefined ? this.#locate(name) : { population };
    return this.#inTurn(() => {
      check?.(this.#countOf(wanted));
      return 'index' in wanted ? this.#variables.read(wanted) : this.#variables.readIds(wanted.population);
    });
  }

  async get(name: string): Promise<number> {
    const [value] = await this.#read(name, (count) => {
      if (count === 1) return;
      const why =
        count === 0 ? 'no value, since no replica lives' : `a value in each of ${counted(count, 'replica')}`;
      throw new InputError(`${quote(name)} has ${why}`, undefined, 'Use getAll.');
    });
    return value;
  }

  async getAll(name: string): Promise<Float64Array> {
    return this.#read(name);
  }

  reset({ seed }: { seed?: number } = {}): Promise<void> {
    return this.#inTurn(async () => {
      // A seed is part of the kernels, so a new one needs new partitions.
      if (seed !== undefined && seed !== this.job.seed) {
        const [job, { drive }] = [await this.job.rebuilt({ seed }), this.driver];
        const driver = new Driver({ ...drive, dynamics: dynamicsOf(job, drive.settings) });
        await driver.load();
        [this.job, this.driver] = [job, driver];
      } else await this.driver.restart();
      this.#variables = new Variables(this.job.swarm, this.driver.state);
    }, true);
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#queue.then(this.end));
  }
}
