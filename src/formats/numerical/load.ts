// From a file and the flags that override it to a system and the length of its run.
import type { Recorded } from '../../../coordinator/result.js';
import type { ActiveSystem, Choice } from '../../active/model/system.js';
import { flagPlace, InputError, type Source, type Warn } from '../../base/errors.js';
import { checkHeap, HEAP_BYTES } from '../../base/host/heap.js';
import { Problems } from '../../base/problems.js';
import { nearest } from '../../base/suggest.js';
import { textAt } from '../../base/text.js';
import { fold, notFolded, obstacleIn, type Folding } from '../../numerical/compiler/folding/fold.js';
import { stopOf } from '../../numerical/compiler/folding/folded-swarm.js';
import { unreadPresets } from '../../numerical/model/reads.js';
import { fullName, type Model, type Swarm } from '../../numerical/model/swarm.js';
import type { Overrides } from '../overrides.js';
import type { CsvFile } from './csv/csv-file.js';
import { Files, formatOf, type Stored } from './files.js';
import { mostStepsOf } from './length.js';
import { EMPTY_SECTION, type Scenario } from './scenario/scenario.js';

interface JobBase {
  /** The most steps to run, if anything says so. */
  readonly steps?: number;
  readonly seed: number;
  readonly overrides: Overrides;
  /** The pages of the file, then of the models that it names. */
  readonly sources: readonly (readonly Source[])[];
  readonly csvFiles: readonly CsvFile[];
}

export interface SwarmJob extends JobBase {
  readonly swarm: Swarm;
  /** Of a plain model. */
  readonly folding?: Folding;
  /** Where the file asks for one. */
  readonly precision?: Scenario['precision'];
  /** The same files under other flags. They are not read again, and give no warnings again. */
  readonly rebuilt: (changes: Overrides) => Promise<SwarmJob>;
}

export interface ActiveJob extends JobBase {
  readonly system: ActiveSystem;
  readonly choice: Choice;
}

export type Job = SwarmJob | ActiveJob;

export const isActive = (job: Job): job is ActiveJob => 'system' in job;

/** Active membranes record their number after every step. */
export const recordedBy = (job: Job): Recorded =>
  isActive(job) ? { record: { values: [{ name: 'membranes' }], traces: [] }, populations: [] } : job.swarm;

function scenarioOfModel(model: Model, path: string): Scenario {
  const name = textAt('replica', flagPlace('the model', path));
  return {
    definitions: [],
    skin: EMPTY_SECTION,
    populations: [{ ...EMPTY_SECTION, name, model, count: { value: 1 }, randomize: false }],
  };
}

async function resolve(
  scenario: Scenario,
  overrides: Overrides,
  seed: number,
  problems: Problems,
): Promise<Swarm> {
  // Loaded late, since most plain models have no expression to resolve.
  const [{ overridePopulations, settingsOf }, { buildSwarm }] = await Promise.all([
    import('../overrides.js'),
    import('./scenario/build-swarm.js'),
  ]);
  const variables = scenario.populations.reduce((sum, { model }) => sum + (model?.variables.length ?? 0), 0);
  checkHeap('take the model as one replica', variables * HEAP_BYTES.perReplicaVariable);
  const populations = overridePopulations(scenario.populations, overrides, problems.warn);
  return buildSwarm({ ...scenario, populations }, seed, settingsOf(overrides), problems);
}

async function loadPlain(
  model: Model,
  overrides: Overrides,
  asReplica: () => Promise<Swarm>,
): Promise<Pick<SwarmJob, 'swarm' | 'folding'>> {
  const { variables, programs } = model;
  const flag = overrides.randomize ? '--randomize' : overrides.fold === false ? '--no-fold' : undefined;
  const obstacle = flag ? `there is ${flag}` : obstacleIn(model);
  if (obstacle) {
    const plain = {
      variables,
      programCount: programs.length,
      inSkin: [],
      inReplicas: [[[...variables.keys()]]],
    };
    return { swarm: { ...(await asReplica()), plain }, folding: notFolded(model, obstacle) };
  }
  // A replica's first assignments are the file's own values.
  return fold(
    model,
    overrides.set?.length ? (await asReplica()).populations[0].initial.slice(variables.length) : [],
  );
}

/** They may come in one object with all other flags. */
function onlyOverrides({ steps, seed, replicas, randomize, fold, set, choice }: Overrides): Overrides {
  return { steps, seed, replicas, randomize, fold, set, choice };
}

async function readSwarmJob(
  path: string,
  overrides: Overrides,
  problems: Problems,
  stored?: Stored,
): Promise<SwarmJob> {
  const files = new Files(stored);
  if (overrides.choice)
    problems.add(
      new InputError(
        'only active membranes have conflicts to settle',
        flagPlace('--choice', overrides.choice),
      ),
    );
  const isScenario = formatOf(path) === 'yaml';
  const scenario = isScenario
    ? await files.scenario(path, problems)
    : scenarioOfModel(files.model(path, problems), path);
  return buildSwarmJob({ scenario, isScenario, files }, onlyOverrides(overrides), problems);
}

interface ReadFiles {
  readonly scenario: Scenario;
  /** It is not just a model's file. */
  readonly isScenario: boolean;
  readonly files: Files;
}

async function buildSwarmJob(read: ReadFiles, overrides: Overrides, problems: Problems): Promise<SwarmJob> {
  const [{ scenario, isScenario, files }, { warn }] = [read, problems];
  const models = [...new Set(scenario.populations.flatMap(({ model }) => model ?? []))];
  const seed = overrides.seed ?? scenario.seed ?? 0;
  const replicate = (): Promise<Swarm> => resolve(scenario, overrides, seed, problems);

  const isPlain = !isScenario && !overrides.replicas?.length;
  const loaded = isPlain ? await loadPlain(models[0], overrides, replicate) : { swarm: await replicate() };
  const stop = isPlain && overrides.steps === undefined ? stopOf(models[0], loaded.swarm) : loaded.swarm.stop;
  const swarm = { ...loaded.swarm, stop };
  for (const stopper of isPlain
    ? []
    : models.flatMap(({ variables }) => variables.filter(({ stops }) => stops)))
    warn({ message: `the stop variable ${fullName(stopper)} is ignored, since the model is replicated` });
  for (const [rank, { variable, place, read }] of unreadPresets(swarm).entries()) {
    // Each search goes through all names, and only the first warnings are shown.
    const near = rank < 100 ? nearest(variable.name, read) : undefined;
    warn({
      message: `this column declares ${fullName(variable)}, and nothing reads that${near ? `; did you mean "${near}"?` : ''}`,
      place,
    });
  }
  return {
    ...loaded,
    swarm,
    steps: mostStepsOf(swarm, models, { flag: overrides.steps, file: scenario.steps }, warn),
    seed,
    precision: scenario.precision,
    overrides,
    sources: files.sources,
    csvFiles: files.csvFiles,
    rebuilt(changes) {
      const silent = new Problems(() => undefined);
      return silent.settle(() => buildSwarmJob(read, { ...overrides, ...changes }, silent));
    },
  };
}

/** With a plain model as its file has it: one replica, which is not folded. */
export const wholeSwarmOf = async ({ swarm, rebuilt }: SwarmJob): Promise<Swarm> =>
  swarm.plain && !swarm.populations[0]?.model ? (await rebuilt({ fold: false })).swarm : swarm;

/** Its error holds all that was found wrong. */
export function loadJob(path: string, overrides: Overrides, warn: Warn, stored?: Stored): Promise<Job> {
  const problems = new Problems(warn);
  return problems.settle<Job>(async () => {
    if (formatOf(path) !== 'pli') return readSwarmJob(path, overrides, problems, stored);
    const { readActiveJob } = await import('../active/load.js');
    return readActiveJob(new Files(stored).plingua(path), onlyOverrides(overrides), problems);
  });
}

/** For what only numerical systems can do. */
export function asSwarmJob(job: Job, what: string): SwarmJob {
  if (!isActive(job)) return job;
  throw new InputError(
    `${what} is for numerical systems, and ${job.sources[0][0].name} has active membranes`,
  );
}

const OWN_LENGTHS = {
  yaml: ', or add "steps" or "stop" to the file',
  xml: ', or add <cycles> to the file',
  pep: '',
  pli: '',
};

export function stepsOf({ steps, sources: [file] }: Job): number {
  if (steps !== undefined) return steps;
  const [{ name }] = file;
  const fix = `Pass --steps N${OWN_LENGTHS[formatOf(name) ?? 'pep']}.`;
  throw new InputError(`${name} does not say how many steps to run, and there is no --steps`, undefined, fix);
}
