// The keys of a scenario file.
import { InputError, type Source } from '../../model/errors.js';
import { MAX_COUNT } from '../../model/limits.js';
import type { Model } from '../../model/swarm.js';
import { parseBoolean, quote, type Text } from '../text.js';
import { YamlValue } from '../yaml.js';
import type { Entry, PopulationSection, RecordSection, Scenario, Section, TraceSection } from './scenario.js';
import { isWord, KEYWORDS } from './tokens.js';

const SECTION_KEYS = ['variables', 'constants', 'inputs', 'programs'] as const;

type SectionFields = Partial<Record<(typeof SECTION_KEYS)[number], YamlValue>>;

const entriesOf = (value?: YamlValue): Entry[] =>
  (value?.entries() ?? []).map(([name, each]) => ({ name, value: each.text() }));

const textsOf = (value?: YamlValue): Text[] => (value?.items() ?? []).map((item) => item.text());

function readSection(fields: SectionFields = {}): Section {
  return {
    variables: entriesOf(fields.variables),
    constants: textsOf(fields.constants),
    inputs: entriesOf(fields.inputs),
    programs: textsOf(fields.programs),
  };
}

function readPopulation(name: Text, value: YamlValue, loadModel: (path: Text) => Model): PopulationSection {
  if (!isWord(name.text) || name.text === 'skin' || KEYWORDS.includes(name.text)) {
    const fix = 'Use letters, digits and "_", with no digit first; "skin", "and", "or" and "not" are taken.';
    throw new InputError(`${quote(name.text)} cannot name a population`, name.at(), fix);
  }
  const { model, count, randomize, ...section } = value.fields([
    'model',
    'count',
    'randomize',
    ...SECTION_KEYS,
  ]);
  const isRandomized = randomize !== undefined && parseBoolean(randomize.text(), randomize.label);
  if (isRandomized && !model) {
    throw new InputError(
      '"randomize" changes the numbers of a model file, and there is no "model"',
      randomize.place,
    );
  }
  return {
    ...readSection(section),
    name,
    model: model && loadModel(model.text()),
    count: count && { value: count.whole(1, MAX_COUNT), place: count.place },
    randomize: isRandomized,
  };
}

function readTrace(population: Text, value: YamlValue): TraceSection {
  const { replicas, variables } = value.fields(['replicas', 'variables']);
  if (!replicas)
    throw new InputError('a trace needs "replicas"', population.at(), 'Add replicas: [0, 1, 2].');
  return { population, replicas: textsOf(replicas), variables: variables && textsOf(variables) };
}

function readRecord(value: YamlValue): RecordSection {
  const { every, values, traces } = value.fields(['every', 'values', 'traces']);
  return {
    every: every?.whole(1, MAX_COUNT) ?? 1,
    values: entriesOf(values),
    traces: (traces?.entries() ?? []).map(([population, trace]) => readTrace(population, trace)),
  };
}

export function readScenario(source: Source, loadModel: (path: Text) => Model): Scenario {
  const root = YamlValue.parse(source, 'the scenario');
  root.expectVersion('scenarios');
  const fields = root.fields([
    'version',
    'steps',
    'seed',
    'precision',
    'skin',
    'populations',
    'stop',
    'record',
  ]);
  const populations = fields.populations?.entries() ?? [];
  if (populations.length === 0 && !fields.skin) {
    throw new InputError('the scenario has no "populations"', (fields.populations ?? root).place);
  }
  return {
    steps: fields.steps?.whole(0, MAX_COUNT),
    seed: fields.seed?.whole(0, Number.MAX_SAFE_INTEGER),
    precision: fields.precision && {
      value: fields.precision.choice(['f64', 'f32']),
      place: fields.precision.place,
    },
    skin: readSection(fields.skin?.fields(SECTION_KEYS)),
    populations: populations.map(([name, value]) => readPopulation(name, value, loadModel)),
    stop: fields.stop?.text(),
    record: fields.record && readRecord(fields.record),
  };
}
