// The types of the library. They import nothing, so that a user's compiler needs no other package's.

export type Backend = 'auto' | 'gpu' | 'cpu' | 'reference';

export type Precision = 'f64' | 'f32';

/** A number, or an expression of the scenario language. */
export type Formula = number | string;

/** A CSV file's path, or that and how to read it. Or columns in memory, by their names. */
export type CsvSource =
  | string
  | { file: string; columns?: readonly string[]; decimal?: 'point' | 'comma' }
  | { values: Record<string, ArrayLike<number>> };

export interface SkinDescription {
  variables?: Record<string, Formula>;
  constants?: readonly string[];
  inputs?: Record<string, Formula>;
  programs?: readonly string[];
  series?: CsvSource;
}

/** One of `within`, `offsets`, `links`, `id`, `all`, `at` and `inside` says who the members are. `at` may have a `within`. */
export interface NeighbourhoodDescription {
  offsets?: 'von-neumann' | 'moore' | readonly (readonly Formula[])[];
  links?: CsvSource;
  id?: Formula;
  all?: true;
  at?: readonly Formula[];
  within?: Formula;
  nearest?: Formula;
  inside?: true;
  of?: string;
  self?: boolean;
  directed?: boolean;
}

export interface PopulationDescription extends SkinDescription {
  model?: string;
  count?: Formula;
  randomize?: boolean;
  table?: CsvSource;
  cycle?: Formula;
  grid?: readonly Formula[];
  position?: readonly string[];
  /** By variable, the path of a PNG or PGM file. */
  images?: Record<string, string>;
  neighbours?: Record<string, NeighbourhoodDescription>;
  neighbors?: Record<string, NeighbourhoodDescription>;
  forces?: Record<string, { of?: string; mass?: Formula; softening?: Formula; error?: Formula }>;
  dies?: Formula;
  divides?: { when: Formula; parent?: Record<string, Formula>; child?: Record<string, Formula> };
}

export interface LayerDescription {
  at?: readonly Formula[];
  colour?: Formula;
  color?: Formula;
  range?: readonly [Formula, Formula];
  heading?: Formula;
  size?: Formula;
}

/** What a scenario file holds. */
export interface Scenario {
  version?: 1;
  steps?: Formula;
  seed?: Formula;
  precision?: Precision;
  define?: Record<string, Formula>;
  space?: { size?: readonly Formula[]; origin?: readonly Formula[]; wrap?: boolean | readonly boolean[] };
  skin?: SkinDescription;
  populations?: Record<string, PopulationDescription>;
  stop?: string;
  record?: {
    every?: Formula;
    values?: Record<string, Formula>;
    traces?: Record<string, { replicas: Formula | readonly Formula[]; variables?: readonly string[] }>;
  };
  /** By population, from the lowest layer up. */
  view?: Record<string, LayerDescription>;
}

/** They override the file, as the flags of the same names do. */
export interface LoadOptions {
  steps?: number;
  seed?: number;
  /** A number, or one for each population that is named, which may be 0. */
  replicas?: number | Record<string, number>;
  randomize?: boolean;
  /** Initial values and parameters, or the globals of a P-Lingua file. */
  set?: Record<string, Formula>;
  /** How active membranes settle conflicts. */
  choice?: 'first' | 'random';
}

/** Where a system runs. With neither `agents` nor `cluster`, that is in this process. */
export interface OpenOptions {
  backend?: Backend;
  /** What drives a GPU. The default is CUDA where that has a card. */
  gpuApi?: 'cuda' | 'webgpu';
  precision?: Precision;
  /** Of each agent on the CPU. */
  threads?: number;
  /** Local agent processes. */
  agents?: number;
  /** The path of a cluster file. */
  cluster?: string;
  /** Hears what was decided for you, of agents that were lost, and of NaN, Infinity and data that f32 rounds. */
  onNotice?: (message: string) => void;
}

export interface RecordRow {
  step: number;
  values: Record<string, number>;
  traces: { population: string; id: number; values: Record<string, number> }[];
}

export interface RunOptions extends OpenOptions {
  /** Ends the run after its current round. It then gives the result so far, which has `ended: 'interrupted'`. */
  signal?: AbortSignal;
  /** After each round, with the steps that were run. */
  onProgress?: (steps: number) => void;
  /** Each row of the scenario's `record`, once and in order. */
  onRecord?: (row: RecordRow) => void;
  digest?: boolean;
  /** Fails at the first NaN or Infinity, with an error that says where it came from. */
  stopOnNan?: boolean;
  /** A folder for run.json, record.csv, traces.csv and report.html. */
  out?: string;
  /** Lets the run replace another's results in that folder. */
  overwrite?: boolean;
  /** A run with more active membranes than this fails. */
  maxMembranes?: number;
  /** A .csv or .arrow file for every replica's final values, or every membrane's objects. */
  state?: string;
  stateVariables?: readonly string[];
}

/** Over the finite values. */
export interface Statistics {
  min: number;
  mean: number;
  max: number;
  nonFinite: number;
}

/** The object of `vesicle run --json`, with NaN and the infinities as numbers. */
export interface Result {
  format: 1;
  steps: number;
  ended: 'steps' | 'stop' | 'halted' | 'interrupted';
  backend: string;
  precision: Precision;
  agents: number;
  lostAgents: readonly string[];
  /** By `membrane.variable`: all of a plain model's, or the skin's. Active membranes leave these three empty. */
  values: Record<string, number>;
  populations: Record<string, { count: number; variables: Record<string, Statistics> }>;
  /** The scenario's `record.values` after the last step. */
  recorded: Record<string, number>;
  /** Only of a scenario that reads forces, by `population.force`: the error that was allowed, and that of the last step. */
  forces?: Record<
    string,
    {
      error: number;
      measured?: {
        method: 'direct' | 'tree';
        sampled: number;
        pull: { rms: number; largest: number };
        /** Only where it is read. */
        potential?: { rms: number; largest: number };
      };
    }
  >;
  /** Only of active membranes: the counts by object, and the membranes with the skin among them. */
  environment?: Record<string, number>;
  skin?: Record<string, number>;
  membranes?: number;
  peakMembranes?: number;
  digest?: string;
  timing: {
    totalSeconds: number;
    firstStep: number;
    steppingSeconds: number;
    programsPerSecond: number;
    replicaStepsPerSecond: number;
    rounds: number;
    bytesUp: number;
    bytesDown: number;
    /** From agent to agent. */
    bytesBetween: number;
    checkpoints: { count: number; seconds: number };
    moves: { count: number; seconds: number };
    frames: { count: number; seconds: number };
    phases: Record<'compute' | 'transfer' | 'serialize' | 'deserialize' | 'wait' | 'skin', number>;
    forces?: Record<'building' | 'exchanging' | 'summing', number>;
  };
}

/** A system that is held open. Calls take effect in the order in which they are made. */
export interface Simulation {
  /** The steps that were run. */
  readonly steps: number;
  /** Whether the stop condition held after the last of them. */
  readonly stopped: boolean;
  /** Overwrites variables. One of a population takes a number for all its replicas, or a list in the order of `getAll`. */
  set(values: Record<string, number | ArrayLike<number>>): Promise<void>;
  /** Runs one step, or so many. The stop condition or the signal ends them early. */
  step(count?: number, options?: { signal?: AbortSignal }): Promise<void>;
  /** Of a plain model, of the skin, or of a population of one. */
  get(name: string): Promise<number>;
  /** Of each living replica, in ascending order of id. `p.id` gives those ids. */
  getAll(name: string): Promise<Float64Array>;
  /** Goes back to step 0 and the initial values. A new seed stays for later resets. */
  reset(options?: { seed?: number }): Promise<void>;
  /** Ends its threads and agents, which would keep the process alive. */
  close(): Promise<void>;
}

export interface ExperimentProgress {
  runs: number;
  total: number;
  /** Of a search: the best fitness so far. */
  best?: number;
}

export interface EvaluateOptions extends OpenOptions {
  /** Each setting is run with so many seeds, counted up from the system's or from `seed`. */
  seeds?: number;
  seed?: number;
  /** Ends it in a moment, with the runs that have ended so far. */
  signal?: AbortSignal;
  onProgress?: (progress: ExperimentProgress) => void;
}

export interface SweepOptions extends EvaluateOptions {
  /** For each name that `set` takes: a list, or a range. A sweep's ranges need `points`. */
  vary?: Record<string, ArrayLike<number> | { low: number; high: number; points?: number }>;
  /** A folder for the files of the command. */
  out?: string;
  overwrite?: boolean;
  /** A folder for `vesicle resume`. */
  checkpoint?: string;
}

export interface EvolveOptions extends SweepOptions {
  /** One of these two names a recorded value. */
  minimize?: string;
  maximize?: string;
  method?: 'cma-es' | 'genetic';
  population?: number;
  generations?: number;
}

/** Over the runs that did not fail: their mean, the standard deviation of the sample, and Student's 95% interval. */
export interface Estimate {
  mean: number;
  std: number;
  low: number;
  high: number;
}

export interface RunOutcome {
  set: Record<string, number>;
  seed: number;
  steps: number;
  ended: 'steps' | 'stop' | 'halted' | 'failed';
  cause?: string;
  /** The recorded values, or the objects in the environment. */
  values: Record<string, number>;
}

export interface SettingOutcome {
  set: Record<string, number>;
  /** Those that have ended, with the failed ones. */
  runs: number;
  failed: number;
  values: Record<string, Estimate>;
}

export interface ExperimentResult {
  format: 1;
  runs: number;
  failed: number;
  backend: string;
  precision: Precision;
  agents: number;
  lostAgents: readonly string[];
}

/** The object of `vesicle sweep --json`, and the rows of runs.csv. */
export interface SweepResult extends ExperimentResult {
  ended: 'finished' | 'interrupted';
  /** In the order of the settings. */
  summary: SettingOutcome[];
  rows: RunOutcome[];
  timing: { totalSeconds: number; runningSeconds: number; runs: number };
}

/** The object of `vesicle evolve --json`, and the rows of generations.csv. */
export interface EvolveResult extends ExperimentResult {
  ended: 'generations' | 'converged' | 'interrupted' | 'failed';
  method: 'cma-es' | 'genetic';
  generations: number;
  /** These three may be missing where it was interrupted, or where every run failed. */
  best?: Record<string, number>;
  fitness?: Estimate & { firstSeed: number; runs: number; failed: number };
  arguments?: string[];
  rows: {
    generation: number;
    runs: number;
    failed: number;
    best: number;
    mean: number;
    set: Record<string, number>;
  }[];
  timing: { totalSeconds: number; runningSeconds: number; runs: number; generationSeconds: number };
}

/** What `vesicle check` lists, each as `file:line:column: message`. */
export interface Findings {
  readonly errors: readonly string[];
  readonly warnings: readonly string[];
}

/** A model or a swarm, ready to run any number of times. */
export interface System {
  /** The most steps of a run, if anything says so. */
  readonly steps: number | undefined;
  /** Of reading its files, and of a quick look for traps. Each is `file:line:column: message`. */
  readonly warnings: readonly string[];
  /** Those of reading its files, and all the traps that `vesicle check` finds. */
  check(): Promise<readonly string[]>;
  run(options?: RunOptions): Promise<Result>;
  /** Runs every combination of some values. */
  sweep(options?: SweepOptions): Promise<SweepResult>;
  /** Searches for the setting with the best mean of a recorded value. */
  evolve(options: EvolveOptions): Promise<EvolveResult>;
  /** Runs a list of settings, which all have the same names, as a sweep would. It is for an optimiser of your own. */
  evaluate(settings: readonly Record<string, number>[], options?: EvaluateOptions): Promise<SweepResult>;
  /** Of a numerical system. */
  open(options?: OpenOptions): Promise<Simulation>;
}
