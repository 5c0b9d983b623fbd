// The files of a search.
import type { Generation } from '../../../coordinator/experiments/search.js';
import { tryEach } from '../../base/errors.js';
import { csvHeader, csvLine } from '../csv.js';
import { REPORT_NAME } from '../file-names.js';
import { searchPage } from '../html/search-page.js';
import { formatJson } from '../json.js';
import type { Conditions } from './conditions.js';
import type { ExperimentFolder } from './folder.js';
import { bestObject, objectiveOf, type Evolved } from './search-rows.js';

const [GENERATIONS_NAME, BEST_NAME] = ['generations.csv', 'best.json'];

export const SEARCH_FILE_NAMES = [GENERATIONS_NAME, BEST_NAME, REPORT_NAME];

export class SearchFiles {
  constructor(
    private readonly folder: ExperimentFolder,
    conditions: Conditions,
  ) {
    const objective = objectiveOf(conditions);
    folder.append(
      GENERATIONS_NAME,
      [
        csvHeader([
          'generation',
          'runs',
          'failed',
          `${objective}.best`,
          `${objective}.mean`,
          ...conditions.names,
        ]),
      ],
      'w',
    );
  }

  append({ generation, runs, failed, best, mean, values }: Generation): void {
    this.folder.append(GENERATIONS_NAME, [csvLine([generation, runs, failed, best, mean, ...values])]);
  }

  write(evolved: Evolved): Promise<void> {
    const { folder } = this;
    return tryEach([
      () => folder.write(BEST_NAME, [formatJson(bestObject(evolved))]),
      () => folder.write(REPORT_NAME, [searchPage(evolved)]),
    ]);
  }
}
