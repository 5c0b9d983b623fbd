// The files of a job: each is read once, by its extension, and its text is kept for the run's record.
import { createHash } from 'node:crypto';
import { dirname, extname, isAbsolute, join } from 'node:path';
import { InputError, type Place, type Source } from '../../base/errors.js';
import { checkHeap } from '../../base/host/heap.js';
import { MAX_YAML_BYTES } from '../../base/limits.js';
import type { Problems } from '../../base/problems.js';
import type { Text } from '../../base/text.js';
import { formatOf, NUMERICAL_ENDINGS } from '../../numerical/model/file-kinds.js';
import { HEAP_BYTES, MAX_IMAGE_BYTES, MAX_MODEL_BYTES, MAX_PEP_BYTES } from '../../numerical/model/limits.js';
import type { Model } from '../../numerical/model/swarm.js';
import type { StoredTexts } from '../job.js';
import type { Setting } from '../overrides.js';
import { readBinary, readSource, readTexts, streamTexts } from '../source.js';
import type { CsvFile, CsvRequest } from './csv/csv-file.js';
import type { ImageFile } from './image.js';
import { readPepModel } from './pep/read-model.js';
import type { Scenario } from './scenario/scenario.js';
import { pagesOf } from './xml/pages.js';
import { readXmlModel } from './xml/read-model.js';

/** What stands in for the disk, where it gives anything. */
export interface Stored {
  readonly texts: StoredTexts;
  readonly csv?: (request: CsvRequest) => CsvFile | undefined;
  /** By the path that the scenario writes. */
  readonly image?: (name: Text) => Buffer | undefined;
}

export class Files {
  /** The pages of each file, in the order in which they were read. */
  readonly sources: (readonly Source[])[] = [];
  csvFiles: readonly CsvFile[] = [];
  /** By the path that the scenario writes. */
  readonly images = new Map<string, ImageFile>();
  readonly #models = new Map<string, Model>();

  constructor(private readonly stored?: Stored) {}

  #source(path: string, maxBytes: number, namedAt?: Place): Source {
    const source = readSource(path, maxBytes, namedAt, this.stored?.texts(path));
    this.sources.push([source]);
    return source;
  }

  #readModel(path: string, problems: Problems, namedAt?: Place): Model {
    const format = formatOf(path);
    if (format === 'pep') {
      const source = this.#source(path, MAX_PEP_BYTES, namedAt);
      checkHeap(`read ${path}`, source.text.length * HEAP_BYTES.perPepByte, namedAt);
      return readPepModel(source, problems);
    }
    if (extname(path).toLowerCase() === '.pli')
      throw new InputError(`a population cannot be of ${path}: active membranes run on their own`, namedAt);
    if (format !== 'xml') {
      const fix = `A model's name ends in ${NUMERICAL_ENDINGS}`;
      throw new InputError(`cannot read ${path}: it is not a kind of file that Vesicle knows`, namedAt, fix);
    }
    const pages = pagesOf(path, this.stored?.texts(path) ?? readTexts(path, MAX_MODEL_BYTES, namedAt));
    this.sources.push(pages);
    return readXmlModel(pages, problems);
  }

  model(path: string, problems: Problems, namedAt?: Place): Model {
    const model = this.#models.get(path) ?? this.#readModel(path, problems, namedAt);
    this.#models.set(path, model);
    return model;
  }

  async scenario(path: string, settings: readonly Setting[], problems: Problems): Promise<Scenario> {
    // Loaded late, since a plain model starts sooner without the YAML parser.
    const [{ readScenario }, { readCsv }, { readLinks }, { withSharedTexts }] = await Promise.all([
      import('./scenario/read-scenario.js'),
      import('./csv/read-csv.js'),
      import('./csv/read-links.js'),
      import('./csv/excerpt.js'),
    ]);
    const beside = ({ text }: Text): string => (isAbsolute(text) ? text : join(dirname(path), text));
    const csvFiles: CsvFile[] = [];
    const csv = (request: CsvRequest, own: Problems): CsvFile => {
      const [its, read] = [beside(request.file), request.use === 'links' ? readLinks : readCsv];
      const file =
        this.stored?.csv?.(request) ??
        read(its, this.stored?.texts(its) ?? streamTexts(its, request.file.at()), request, own);
      csvFiles.push(file);
      return file;
    };
    const model = (name: Text, own: Problems): Model => this.model(beside(name), own, name.at());
    const image = (name: Text): ImageFile => {
      const bytes = this.stored?.image?.(name) ?? readBinary(beside(name), MAX_IMAGE_BYTES, name.at());
      const file = { path: beside(name), sha256: createHash('sha256').update(bytes).digest('hex'), bytes };
      this.images.set(name.text, file);
      return file;
    };
    const scenario = readScenario(
      this.#source(path, MAX_YAML_BYTES),
      { model, csv, image },
      settings,
      problems,
    );
    this.csvFiles = withSharedTexts(csvFiles);
    return scenario;
  }
}
