// The files of a job: each is read once, by its extension, and its text is kept for the run's record.
import { dirname, extname, isAbsolute, join } from 'node:path';
import { InputError, type Place, type Source, type Warn } from '../model/errors.js';
import { MAX_MODEL_BYTES, MAX_SCENARIO_BYTES } from '../model/limits.js';
import type { Model } from '../model/swarm.js';
import type { Scenario } from './scenario/scenario.js';
import { readTexts } from './source.js';
import { pagesOf } from './xml/pages.js';
import { readXmlModel } from './xml/read-model.js';

const MODEL_EXTENSIONS = ['.xml', '.exml', '.pexml'];
const SCENARIO_EXTENSIONS = ['.yaml', '.yml'];

const hasExtension = (path: string, extensions: readonly string[]): boolean =>
  extensions.includes(extname(path).toLowerCase());

export const isScenarioPath = (path: string): boolean => hasExtension(path, SCENARIO_EXTENSIONS);

export const isInputPath = (path: string): boolean =>
  isScenarioPath(path) || hasExtension(path, MODEL_EXTENSIONS);

/** The texts of a job's files, by their paths. */
export type StoredTexts = (path: string) => Iterable<string>;

export class Files {
  /** The pages of each file, in the order in which they were read. */
  readonly sources: (readonly Source[])[] = [];
  readonly #models = new Map<string, Model>();
  readonly #warn: Warn;
  readonly #stored: StoredTexts | undefined;

  constructor(warn: Warn, stored?: StoredTexts) {
    this.#warn = warn;
    this.#stored = stored;
  }

  #texts(path: string, maxBytes: number, namedAt?: Place): Iterable<string> {
    return this.#stored?.(path) ?? readTexts(path, maxBytes, namedAt);
  }

  model(path: string, namedAt?: Place): Model {
    if (!hasExtension(path, MODEL_EXTENSIONS)) {
      const scenarios = namedAt ? '' : `, and a scenario's in ${SCENARIO_EXTENSIONS.join(' ')}`;
      const fix = `A model's name ends in ${MODEL_EXTENSIONS.join(' ')}${scenarios}`;
      throw new InputError(`cannot read ${path}: it is not a kind of file that Vesicle knows`, namedAt, fix);
    }
    const known = this.#models.get(path);
    if (known) return known;
    const pages = pagesOf(path, this.#texts(path, MAX_MODEL_BYTES, namedAt));
    this.sources.push(pages);
    const model = readXmlModel(pages, this.#warn);
    this.#models.set(path, model);
    return model;
  }

  async scenario(path: string): Promise<Scenario> {
    // Loaded late, since a plain model starts sooner without the YAML parser.
    const { readScenario } = await import('./scenario/read-scenario.js');
    const source = { name: path, text: [...this.#texts(path, MAX_SCENARIO_BYTES)].join('') };
    this.sources.push([source]);
    return readScenario(source, ({ text, at }) =>
      this.model(isAbsolute(text) ? text : join(dirname(path), text), at()),
    );
  }
}
