// From a file and the flags that override it to a system and the length of its run.
import { flagPlace, InputError, type Warn } from '../../base/errors.js';
import { checkHeap } from '../../base/host/heap.js';
import { Problems } from '../../base/problems.js';
import { nearest } from '../../base/suggest.js';
import { textAt } from '../../base/text.js';
import { fold, notFolded, obstacleIn, type Folding } from '../../numerical/compiler/folding/fold.js';
import { stopOf } from '../../numerical/compiler/folding/folded-swarm.js';
import { formatOf } from '../../numerical/model/file-kinds.js';
import { HEAP_BYTES } from '../../numerical/model/limits.js';
import { populationOfFlag } from '../../numerical/model/names.js';
import { unreadPresets } from '../../numerical/model/reads.js';
import { fullName, type Model, type Swarm } from '../../numerical/model/swarm.js';
import { Decisions } from '../../numerical/model/variation.js';
import type { Job } from '../job.js';
import type { Overrides } from '../overrides.js';
import type { CsvFile } from './csv/csv-file.js';
import { Files, type Stored } from './files.js';
import type { ImageFile } from './image.js';
import { mostStepsOf } from './length.js';
import { EMPTY_SECTION, type PopulationSection, type Scenario } from './scenario/scenario.js';

export interface SwarmJob extends Job {
  readonly swarm: Swarm;
  /** What the settings that an experiment varies have decided. */
  readonly decisions: Decisions;
  readonly csvFiles: readonly CsvFile[];
  /** By the path that the scenario writes. */
  readonly images: ReadonlyMap<string, ImageFile>;
  /** Of a plain model. */
  readonly folding?: Folding;
  /** The same files under other flags. They are not read again, and give no warnings again. */
  readonly rebuilt: (changes: Pick<Overrides, 'seed' | 'fold'>) => Promise<SwarmJob>;
}

const LENGTH_ADVICE = {
  yaml: 'add "steps" or "stop" to the file',
  xml: 'add <cycles> to the file',
  pep: undefined,
};

function scenarioOfModel(model: Model, path: string): Scenario {
  const name = textAt('replica', flagPlace('the model', path));
  return {
    definitions: [],
    decisions: new Decisions(),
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
  const { buildSwarm } = await import('./scenario/build-swarm.js');
  const variables = scenario.populations.reduce((sum, { model }) => sum + (model?.variables.length ?? 0), 0);
  checkHeap('take the model as one replica', variables * HEAP_BYTES.perReplicaVariable);
  const populations = overridePopulations(scenario.populations, overrides, problems.warn);
  return buildSwarm({ ...scenario, populations }, seed, overrides.set ?? [], problems);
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

export async function readSwarmJob(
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
    ? await files.scenario(path, overrides.set ?? [], problems)
    : scenarioOfModel(files.model(path, problems), path);
  return buildSwarmJob({ scenario, isScenario, files }, overrides, problems);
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
    lengthAdvice: LENGTH_ADVICE[formatOf(files.sources[0][0].name) ?? 'pep'],
    endsByItself: isPlain,
    seed,
    decisions: scenario.decisions,
    isExact: false,
    recorded: swarm,
    precision: scenario.precision,
    overrides,
    sources: files.sources,
    csvFiles: files.csvFiles,
    images: files.images,
    dataFiles: [...files.csvFiles, ...files.images.values()],
    rebuilt(changes) {
      const silent = new Problems(() => undefined);
      return silent.settle(() => buildSwarmJob(read, { ...overrides, ...changes }, silent));
    },
  };
}

/** With a plain model as its file has it: one replica, which is not folded. */
export const wholeSwarmOf = async ({ swarm, rebuilt }: SwarmJob): Promise<Swarm> =>
  swarm.plain && !swarm.populations[0]?.model ? (await rebuilt({ fold: false })).swarm : swarm;

function overridePopulations(
  written: readonly PopulationSection[],
  { replicas = [], randomize }: Overrides,
  warn: Warn,
): PopulationSection[] {
  const names = written.map(({ name }) => name.text);
  const populations = written.map((each) => (randomize && each.model ? { ...each, randomize } : each));
  if (randomize && !written.some(({ model }) => model)) {
    warn({ message: '--randomize changes the numbers of model files, and this scenario has none' });
  }
  for (const { flag, population, count, place } of replicas) {
    // A grid cannot be resized so, which may leave only one that is meant.
    const resizable = [...populations.keys()].filter((each) => !populations[each].grid);
    const index =
      !population && resizable.length === 1 ? resizable[0] : populationOfFlag(flag, population, names);
    if (populations[index].grid && populations[index].count?.value !== count)
      throw new InputError(
        `${names[index]} is a grid, whose sides give its size`,
        place,
        'Make a side a parameter, and pass --set side=N.',
      );
    populations[index] = { ...populations[index], count: { value: count, place } };
  }
  return populations;
}
