// The files of a search.
import type { Generation } from '../../../coordinator/experiments/search.js';
import { tryEach } from '../../base/errors.js';
import { csvHeader, csvLine } from '../csv.js';
import { REPORT_NAME, SEARCH_NAMES } from '../file-names.js';
import { searchPage } from '../html/search-page.js';
import { formatJson } from '../json.js';
import { apartFrom, type Conditions } from './conditions.js';
import type { ExperimentFolder } from './folder.js';
import { bestObject, objectiveOf, type Evolved } from './search-rows.js';

const { generations: GENERATIONS_NAME, best: BEST_NAME } = SEARCH_NAMES;

export const SEARCH_FILE_NAMES = [GENERATIONS_NAME, BEST_NAME, REPORT_NAME];

export class SearchFiles {
  constructor(
    private readonly folder: ExperimentFolder,
    conditions: Conditions,
  ) {
    const objective = objectiveOf(conditions);
    const own = ['generation', 'runs', 'failed', `${objective}.best`, `${objective}.mean`];
    folder.append(GENERATIONS_NAME, [csvHeader([...own, ...apartFrom(own, conditions.names, 'set')])], 'w');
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
