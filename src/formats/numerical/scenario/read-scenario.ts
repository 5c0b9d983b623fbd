// The keys of a scenario file.
import { InputError, type Source } from '../../../base/errors.js';
import { MAX_COUNT } from '../../../base/limits.js';
import { LEAVES_GAP, MissingError, type Consequence, type Problems } from '../../../base/problems.js';
import { nearest } from '../../../base/suggest.js';
import { parseBoolean, quote, type Text } from '../../../base/text.js';
import { formatCount } from '../../../base/words.js';
import { PRECISIONS } from '../../../kernel/precision.js';
import { isWord, KEYWORDS, NAME } from '../../../numerical/model/name-syntax.js';
import { fullName, type Model } from '../../../numerical/model/swarm.js';
import type { Setting } from '../../overrides.js';
import { YamlValue } from '../../yaml.js';
import type { CsvFile, CsvRequest } from '../csv/csv-file.js';
import { DECIMAL_NAMES } from '../csv/numbers.js';
import type { ImageFile } from '../image.js';
import { Parameters } from './parameters.js';
import { FORCE_KEYS, readForce } from './read-forces.js';
import { NEIGHBOURHOOD_KEYS, readNeighbourhood } from './read-neighbours.js';
import { GRID_KEYS, onePerAxis, readGrid, readSpace, siteCountOf, SPACE_KEYS } from './read-space.js';
import { LAYER_KEYS, readLayer } from './read-view.js';
import type {
  Count,
  Entry,
  GridSection,
  LifeSection,
  NeighbourhoodSection,
  PopulationSection,
  RecordSection,
  Scenario,
  Section,
} from './scenario.js';
import { readTrace, TRACE_KEYS } from './traces.js';

const SECTION_KEYS = ['variables', 'constants', 'inputs', 'programs', 'series'] as const;

/** schemas/scenario.schema.json has the same. */
export const SCENARIO_KEYS = {
  scenario: [
    'version',
    'steps',
    'seed',
    'precision',
    'define',
    'space',
    'skin',
    'populations',
    'stop',
    'record',
    'view',
  ],
  skin: SECTION_KEYS,
  population: [
    'model',
    'count',
    'randomize',
    'table',
    'cycle',
    ...SECTION_KEYS,
    ...GRID_KEYS,
    'neighbours',
    'neighbors',
    'forces',
    'dies',
    'divides',
  ],
  divides: ['when', 'parent', 'child'],
  space: SPACE_KEYS,
  neighbourhood: NEIGHBOURHOOD_KEYS,
  force: FORCE_KEYS,
  csv: ['file', 'columns', 'decimal'],
  record: ['every', 'values', 'traces'],
  trace: TRACE_KEYS,
  layer: LAYER_KEYS,
} as const;

type SectionFields = Partial<Record<(typeof SECTION_KEYS)[number], YamlValue>>;

/** Read the files that a scenario names. */
export interface Loaders {
  readonly model: (path: Text, problems: Problems) => Model;
  readonly csv: (request: CsvRequest, problems: Problems) => CsvFile;
  readonly image: (path: Text) => ImageFile;
}

/** The keys that declare no name. */
const PLAIN_KEYS: readonly string[] =
  'version steps seed precision stop record view constants inputs programs series randomize cycle dies divides every values traces'.split(
    ' ',
  );

class ScenarioReader {
  constructor(
    private readonly loaders: Loaders,
    private readonly problems: Problems,
    /** All that stand in the scenario, and its names with dots. */
    private readonly words: ReadonlySet<string>,
    private parameters = new Parameters([], [], problems),
  ) {}

  /** Nothing, if the key is not there or its value is wrong. */
  #read<T>(
    value: YamlValue | undefined,
    read: (value: YamlValue) => T,
    consequence?: Consequence,
  ): T | undefined {
    return value && this.problems.attempt(() => read(value), consequence);
  }

  #fields<Key extends string>(
    value: YamlValue | undefined,
    known: readonly Key[],
  ): Partial<Record<Key, YamlValue>> {
    const onUnknown = (error: InputError, key: string): void =>
      SCENARIO_KEYS.divides.some((each) => each === key) && known.some((each) => each === 'divides')
        ? this.problems.add(new InputError(error.message, error.place, 'It belongs under "divides".'))
        : this.problems.add(error, { leavesGap: !PLAIN_KEYS.includes(nearest(key, known) ?? '') });
    return this.#read(value, (each) => each.fields(known, onUnknown), LEAVES_GAP) ?? {};
  }

  #mapping<T>(
    value: YamlValue | undefined,
    read: (key: Text, value: YamlValue) => T,
    consequence?: Consequence,
  ): T[] {
    const entries = this.#read(value, (each) => each.entries(), consequence) ?? [];
    return this.problems.attemptEach(entries, ([key, each]) => read(key, each), consequence);
  }

  #entries(value?: YamlValue, consequence?: Consequence): Entry[] {
    return this.#mapping(value, (name, each) => ({ name, value: each.text() }), consequence);
  }

  #texts(value?: YamlValue): Text[] {
    return this.problems.attemptEach(this.#read(value, (each) => each.items()) ?? [], (item) => item.text());
  }

  #whole(
    value: YamlValue | undefined,
    least: number,
    most: number,
    consequence?: Consequence,
  ): Count | undefined {
    return this.#read(
      value,
      (each) => ({ value: this.parameters.whole(each, least, most), place: each.place }),
      consequence,
    );
  }

  /** `isRead` is for links. */
  #csv(
    value: YamlValue,
    owner: string,
    use: CsvRequest['use'],
    model?: Model,
    isRead?: CsvRequest['isRead'],
  ): CsvFile {
    const { file, columns, decimal } = value.isMapping ? value.fields(SCENARIO_KEYS.csv) : { file: value };
    if (!file) throw new InputError(`${value.label} needs "file"`, value.place);
    const ofModel = new Set(model?.variables.flatMap((each) => [each.name, fullName(each)]));
    return this.loaders.csv(
      {
        owner,
        use,
        file: file.path(),
        columns: columns?.texts(),
        decimal: decimal?.choice(DECIMAL_NAMES),
        isRead,
        isKnown: (name) => this.words.has(name) || ofModel.has(name),
      },
      this.problems,
    );
  }

  #section(owner: string, fields: SectionFields, model?: Model): Section {
    const file = this.#read(fields.series, (value) => this.#csv(value, owner, 'series', model));
    return {
      variables: this.#entries(fields.variables, LEAVES_GAP),
      constants: this.#texts(fields.constants),
      inputs: this.#entries(fields.inputs),
      programs: this.#texts(fields.programs),
      series: file && fields.series && { ...file, place: fields.series.place },
    };
  }

  #neighbours(owner: Text, value?: YamlValue): NeighbourhoodSection[] {
    const { parameters, problems } = this;
    const read = (name: Text, each: YamlValue): NeighbourhoodSection => {
      const isRead = (column: string): boolean => this.words.has(`${name.text}.${column}`);
      const loadLinks = (file: YamlValue): CsvFile =>
        this.#csv(file, `${owner.text}.${name.text}`, 'links', undefined, isRead);
      return readNeighbourhood(name, each, { parameters, warn: problems.warn, loadLinks });
    };
    return this.#mapping(value, read, LEAVES_GAP);
  }

  #life({
    dies,
    divides,
    grid,
  }: Partial<Record<'dies' | 'divides' | 'grid', YamlValue>>): LifeSection | undefined {
    const written = dies ?? divides;
    if (!written) return undefined;
    if (grid)
      throw new InputError(
        `the sites of a grid stay, so ${written.label} has no meaning`,
        written.place,
        "Keep a site's state in a variable.",
      );
    const division = (value: YamlValue): LifeSection['divides'] => {
      if (!value.isMapping)
        throw new InputError('"divides" is a mapping', value.place, 'Write divides: { when: CONDITION }.');
      const { when, parent, child } = value.fields(SCENARIO_KEYS.divides);
      if (!when)
        throw new InputError(
          '"divides" needs "when"',
          value.place,
          'To divide in every step, write when: 1.',
        );
      return { when: when.text(), parent: this.#entries(parent), child: this.#entries(child) };
    };
    return { dies: this.#read(dies, (each) => each.text()), divides: this.#read(divides, division) };
  }

  #count(written: YamlValue | undefined, grid?: GridSection): Count | undefined {
    const count = this.#whole(written, 0, MAX_COUNT, LEAVES_GAP);
    if (!grid) return count;
    const value = siteCountOf(grid.sites);
    if (count && count.value !== value)
      this.problems.add(
        new InputError(
          `the grid has ${formatCount(value)} sites, and "count" is ${formatCount(count.value)}`,
          count.place,
          'A grid needs no "count".',
        ),
      );
    return { value, place: grid.sites.place };
  }

  #population(name: Text, value: YamlValue): PopulationSection {
    if (!isWord(name.text) || name.text === 'skin' || KEYWORDS.includes(name.text)) {
      const fix =
        'Use letters, digits and "_", with no digit first; "skin", "and", "or" and "not" are taken.';
      throw new InputError(`${quote(name.text)} cannot name a population`, name.at(), fix);
    }
    const { model, count, randomize, table, cycle, neighbours, neighbors, ...fields } = this.#fields(
      value,
      SCENARIO_KEYS.population,
    );
    const isRandomized = this.#read(randomize, (each) => parseBoolean(each.text(), each.label)) ?? false;
    if (isRandomized && !model)
      this.problems.add(
        new InputError(
          '"randomize" changes the numbers of a model file, and there is no "model"',
          randomize?.place,
        ),
      );
    if (cycle && !fields.inputs && !fields.series)
      this.problems.warn({
        message: '"cycle" says when inputs and series are applied, and there are none',
        place: cycle.place,
      });
    if (neighbours && neighbors)
      this.problems.add(
        new InputError('"neighbors" is "neighbours", and so is given twice', neighbors.place),
      );
    const grid = this.problems.attempt(
      () => readGrid(fields, this.parameters, this.problems, this.loaders.image),
      LEAVES_GAP,
    );
    const seed = this.#read(model, (each) => this.loaders.model(each.path(), this.problems), LEAVES_GAP);
    return {
      ...this.#section(name.text, fields, seed),
      name,
      model: seed,
      table: this.#read(table, (each) => this.#csv(each, name.text, 'table', seed), LEAVES_GAP),
      count: this.#count(count, grid),
      cycle: this.#whole(cycle, 1, MAX_COUNT)?.value,
      grid,
      position: this.#read(
        fields.grid ? undefined : fields.position,
        (each) => onePerAxis(each, 'names'),
        LEAVES_GAP,
      ),
      neighbours: this.#neighbours(name, neighbours ?? neighbors),
      forces: this.#mapping(fields.forces, (key, each) => readForce(key, each, this.parameters), LEAVES_GAP),
      life: this.problems.attempt(() => this.#life(fields)),
      randomize: isRandomized,
    };
  }

  #record(value: YamlValue): RecordSection {
    const { every, values, traces } = this.#fields(value, SCENARIO_KEYS.record);
    return {
      every: this.#whole(every, 1, MAX_COUNT)?.value ?? 1,
      values: this.#entries(values),
      traces: this.#mapping(traces, (population, trace) =>
        readTrace(population, trace, this.parameters, this.problems),
      ),
    };
  }

  scenario(root: YamlValue, settings: readonly Setting[]): Scenario {
    const fields = this.#fields(root, SCENARIO_KEYS.scenario);
    if (!fields.skin && !fields.populations?.entries().length)
      throw new MissingError('the scenario has no "populations"', (fields.populations ?? root).place);
    const parameters = (this.parameters = new Parameters(
      this.#entries(fields.define, LEAVES_GAP),
      settings,
      this.problems,
    ));
    this.#read(
      fields.seed,
      (each) => settings.some(({ varied }) => varied !== undefined) && parameters.refuseVaried(each.text()),
    );
    return {
      steps: this.#whole(fields.steps, 0, MAX_COUNT),
      seed: this.#whole(fields.seed, 0, Number.MAX_SAFE_INTEGER)?.value,
      precision: this.#read(fields.precision, (each) => ({
        value: each.choice(PRECISIONS),
        place: each.place,
      })),
      definitions: parameters.entries,
      decisions: parameters.decisions,
      space: this.#read(fields.space, (each) => readSpace(each, parameters)),
      skin: this.#section('skin', this.#fields(fields.skin, SCENARIO_KEYS.skin)),
      populations: this.#mapping(
        fields.populations,
        (name, value) =>
          new ScenarioReader(
            this.loaders,
            this.problems.within(name.text),
            this.words,
            parameters,
          ).#population(name, value),
        LEAVES_GAP,
      ),
      stop: this.#read(fields.stop, (each) => each.text()),
      record: fields.record && this.#record(fields.record),
      view: fields.view && this.#mapping(fields.view, (name, layer) => readLayer(name, layer, parameters)),
    };
  }
}

/** Of the settings, those that name a parameter take effect here. */
export function readScenario(
  source: Source,
  loaders: Loaders,
  settings: readonly Setting[],
  problems: Problems,
): Scenario {
  const root = YamlValue.parse(source, 'the scenario');
  root.expectVersion('scenarios');
  const names = source.text.match(new RegExp(NAME, 'gu')) ?? [];
  const words = new Set(names.flatMap((name) => [name, ...name.split('.')]));
  return new ScenarioReader(loaders, problems, words).scenario(root, settings);
}
