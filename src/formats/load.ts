// From a file and the flags that override it to a swarm and the length of its run.
import { fold, type Folding } from '../compiler/folding/fold.js';
import { stopOf } from '../compiler/folding/folded-swarm.js';
import { flagPlace, InputError, type Source, type Warn } from '../model/errors.js';
import { MAX_COUNT } from '../model/limits.js';
import { fullName, type Model, type Swarm } from '../model/swarm.js';
import { Files, isScenarioPath, type StoredTexts } from './files.js';
import type { Overrides } from './overrides.js';
import { EMPTY_SECTION, type Scenario } from './scenario/scenario.js';
import { textAt } from './text.js';

export interface Job {
  readonly swarm: Swarm;
  /** Of a plain model. */
  readonly folding?: Folding;
  /** The most steps to run, if anything says so. */
  readonly steps?: number;
  readonly seed: number;
  /** Where the file asks for one. */
  readonly precision?: Scenario['precision'];
  readonly overrides: Overrides;
  /** The pages of the file, then of those that it names. */
  readonly sources: readonly (readonly Source[])[];
}

function scenarioOfModel(model: Model, path: string): Scenario {
  const name = textAt('replica', flagPlace('the model', path));
  return {
    skin: EMPTY_SECTION,
    populations: [{ ...EMPTY_SECTION, name, model, count: { value: 1 }, randomize: false }],
  };
}

async function resolve(scenario: Scenario, overrides: Overrides, seed: number, warn: Warn): Promise<Swarm> {
  // Loaded late, since most plain models have no expression to resolve.
  const [{ overridePopulations, settingsOf }, { buildSwarm }] = await Promise.all([
    import('./overrides.js'),
    import('./scenario/build-swarm.js'),
  ]);
  const populations = overridePopulations(scenario.populations, overrides, warn);
  return buildSwarm({ ...scenario, populations }, seed, settingsOf(overrides));
}

async function loadPlain(
  model: Model,
  overrides: Overrides,
  asReplica: () => Promise<Swarm>,
): Promise<Pick<Job, 'swarm' | 'folding'>> {
  const { variables } = model;
  if (overrides.randomize) {
    const plain = {
      variables,
      programCount: model.programs.length,
      inSkin: [],
      inReplicas: [[[...variables.keys()]]],
    };
    return { swarm: { ...(await asReplica()), plain } };
  }
  // A replica's first assignments are the file's own values.
  const settings = overrides.set?.length
    ? (await asReplica()).populations[0].initial.slice(variables.length)
    : [];
  return fold(model, settings, overrides.fold === false ? 'there is --no-fold' : undefined);
}

/** The models' own length, where those that have one agree. */
function cyclesOf(models: readonly Model[]): number | undefined {
  const lengths = new Set(models.flatMap(({ cycles }) => cycles ?? []));
  return lengths.size === 1 ? [...lengths][0] : undefined;
}

/** They may come in one object with all other flags. */
function onlyOverrides({ steps, seed, replicas, randomize, fold, set }: Overrides): Overrides {
  return { steps, seed, replicas, randomize, fold, set };
}

/** With `stored`, the files are not looked for on the disk. */
export async function loadJob(
  path: string,
  overrides: Overrides,
  warn: Warn,
  stored?: StoredTexts,
): Promise<Job> {
  const files = new Files(warn, stored);
  const isScenario = isScenarioPath(path);
  const scenario = isScenario ? await files.scenario(path) : scenarioOfModel(files.model(path), path);
  const models = [...new Set(scenario.populations.flatMap(({ model }) => model ?? []))];
  const seed = overrides.seed ?? scenario.seed ?? 0;
  const replicate = (): Promise<Swarm> => resolve(scenario, overrides, seed, warn);

  const isPlain = !isScenario && !overrides.replicas?.length;
  const { swarm, folding } = isPlain
    ? await loadPlain(models[0], overrides, replicate)
    : { swarm: await replicate() };
  const stop = isPlain && overrides.steps === undefined ? stopOf(models[0], swarm) : swarm.stop;
  for (const stopper of isPlain
    ? []
    : models.flatMap(({ variables }) => variables.filter(({ stops }) => stops))) {
    warn({ message: `the stop variable ${fullName(stopper)} is ignored, since the model is replicated` });
  }
  const steps = overrides.steps ?? scenario.steps ?? cyclesOf(models) ?? (stop && MAX_COUNT);
  return {
    swarm: { ...swarm, stop },
    folding,
    steps,
    seed,
    precision: scenario.precision,
    overrides: onlyOverrides(overrides),
    sources: files.sources,
  };
}

export function stepsOf({ steps, sources: [file] }: Job): number {
  if (steps !== undefined) return steps;
  const [{ name }] = file;
  const fix = `Pass --steps N, or add ${isScenarioPath(name) ? '"steps" or "stop"' : '<cycles>'} to the file.`;
  throw new InputError(`${name} does not say how many steps to run, and there is no --steps`, undefined, fix);
}
