// From a file and the flags that override it to a swarm and the length of its run.
import { dirname, extname, isAbsolute, join } from 'node:path';
import { InputError, type Place, type Source, type Warn } from '../model/errors.js';
import { apply, number, variable, type Expression } from '../model/expression.js';
import { MAX_COUNT, MAX_MODEL_BYTES, MAX_SCENARIO_BYTES } from '../model/limits.js';
import { fullName, type Model, type Swarm } from '../model/swarm.js';
import { overridePopulations, settingsOf, type Overrides } from './overrides.js';
import { buildSwarm } from './scenario/build-swarm.js';
import { EMPTY_SECTION, type Scenario } from './scenario/scenario.js';
import { readSource } from './source.js';
import { textAt } from './text.js';
import { readXmlModel } from './xml/read-model.js';

const MODEL_EXTENSIONS = ['.xml', '.exml', '.pexml'];
const SCENARIO_EXTENSIONS = ['.yaml', '.yml'];

export interface Job {
  readonly swarm: Swarm;
  /** The most steps to run. */
  readonly steps: number;
  readonly seed: number;
  /** Where the file asks for one. */
  readonly precision: Scenario['precision'];
  /** The file, then those that it names. */
  readonly sources: readonly Source[];
}

const hasExtension = (path: string, extensions: readonly string[]): boolean =>
  extensions.includes(extname(path).toLowerCase());

class Files {
  readonly sources: Source[] = [];
  readonly #models = new Map<string, Model>();
  readonly #warn: Warn;

  constructor(warn: Warn) {
    this.#warn = warn;
  }

  #read(path: string, maxBytes: number, namedAt?: Place): Source {
    const source = readSource(path, maxBytes, namedAt);
    this.sources.push(source);
    return source;
  }

  model(path: string, namedAt?: Place): Model {
    if (!hasExtension(path, MODEL_EXTENSIONS)) {
      const scenarios = namedAt ? '' : `, and a scenario's in ${SCENARIO_EXTENSIONS.join(' ')}`;
      const fix = `A model's name ends in ${MODEL_EXTENSIONS.join(' ')}${scenarios}`;
      throw new InputError(`cannot read ${path}: it is not a kind of file that Vesicle knows`, namedAt, fix);
    }
    const model =
      this.#models.get(path) ?? readXmlModel(this.#read(path, MAX_MODEL_BYTES, namedAt), this.#warn);
    this.#models.set(path, model);
    return model;
  }

  async scenario(path: string): Promise<Scenario> {
    // Loaded late, since a plain model starts sooner without the YAML parser.
    const { readScenario } = await import('./scenario/read-scenario.js');
    return readScenario(this.#read(path, MAX_SCENARIO_BYTES), ({ text, at }) =>
      this.model(isAbsolute(text) ? text : join(dirname(path), text), at()),
    );
  }
}

function scenarioOfModel(model: Model, source: Source): Scenario {
  const name = textAt('replica', { source, offset: 0 });
  return {
    skin: EMPTY_SECTION,
    populations: [{ ...EMPTY_SECTION, name, model, count: { value: 1 }, randomize: false }],
  };
}

/** A plain model ends when any of its stop variables is above 0. */
function stopOf(model: Model): Expression | undefined {
  const tests = model.variables.flatMap(({ stops }, index) =>
    stops ? [apply('gt', variable(index), number(0))] : [],
  );
  if (tests.length === 0) return undefined;
  return {
    kind: 'aggregate',
    reduction: 'max',
    population: 0,
    operand: { kind: 'apply', operator: 'or', operands: tests },
  };
}

/** The models' own length, where those that have one agree. */
function cyclesOf(models: readonly Model[]): number | undefined {
  const lengths = new Set(models.flatMap(({ cycles }) => cycles ?? []));
  return lengths.size === 1 ? [...lengths][0] : undefined;
}

export async function loadJob(path: string, overrides: Overrides, warn: Warn): Promise<Job> {
  const files = new Files(warn);
  const isScenario = hasExtension(path, SCENARIO_EXTENSIONS);
  const scenario = isScenario
    ? await files.scenario(path)
    : scenarioOfModel(files.model(path), files.sources[0]);
  const populations = overridePopulations(scenario.populations, overrides, warn);
  const models = [...new Set(populations.flatMap(({ model }) => model ?? []))];
  const seed = overrides.seed ?? scenario.seed ?? 0;

  let swarm = buildSwarm({ ...scenario, populations }, seed, settingsOf(overrides));
  if (!isScenario && !overrides.replicas?.length) {
    swarm = { ...swarm, isPlain: true, stop: overrides.steps === undefined ? stopOf(models[0]) : undefined };
  } else {
    for (const stopper of models.flatMap(({ variables }) => variables.filter(({ stops }) => stops))) {
      warn({ message: `the stop variable ${fullName(stopper)} is ignored, since the model is replicated` });
    }
  }

  const steps = overrides.steps ?? scenario.steps ?? cyclesOf(models) ?? (swarm.stop && MAX_COUNT);
  if (steps === undefined) {
    const fix = `Pass --steps N, or add ${isScenario ? '"steps" or "stop"' : '<cycles>'} to the file.`;
    throw new InputError(
      `${path} does not say how many steps to run, and there is no --steps`,
      undefined,
      fix,
    );
  }
  return { swarm, steps, seed, precision: scenario.precision, sources: files.sources };
}
