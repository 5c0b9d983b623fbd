// The files of a sweep. Rows are written as their runs end, and are put in order at the end.
import { summaryOf } from '../../../coordinator/experiments/statistics.js';
import { tryEach } from '../../base/errors.js';
import { csvHeader, csvLine } from '../csv.js';
import { REPORT_NAME, SWEEP_NAMES } from '../file-names.js';
import { sweepPage } from '../html/sweep-page.js';
import { apartFrom } from './conditions.js';
import type { ExperimentFolder } from './folder.js';
import { endedRunsOf, runOf, settingOf, type Sweeping, type Swept } from './sweep-rows.js';

const { runs: RUNS_NAME, summary: SUMMARY_NAME } = SWEEP_NAMES;

export const SWEEP_FILE_NAMES = [RUNS_NAME, SUMMARY_NAME, REPORT_NAME];

const PARTS = ['mean', 'std', 'low', 'high'] as const;

function* runLines(sweeping: Sweeping, runs?: Iterable<number>): Generator<string> {
  const own = ['seed', 'steps', 'ended'];
  const first = [...apartFrom(own, sweeping.conditions.names, 'set'), ...own];
  if (!runs) yield csvHeader([...first, ...apartFrom(first, sweeping.outcomes.columns.keys(), 'recorded')]);
  for (const run of runs ?? endedRunsOf(sweeping)) {
    const { setting, seed, steps, ended, cause, values } = runOf(sweeping, run);
    yield csvLine([...setting, seed, steps, cause === undefined ? ended : `${ended}: ${cause}`, ...values]);
  }
}

function* summaryLines(sweeping: Sweeping): Generator<string> {
  const { conditions, outcomes } = sweeping;
  const names = [...outcomes.columns.keys()].flatMap((name) => PARTS.map((part) => `${name}.${part}`));
  const own = ['runs', 'failed', ...names];
  yield csvHeader([...apartFrom(own, conditions.names, 'set'), ...own]);
  for (let setting = 0; setting < outcomes.settingCount; setting++) {
    const { runs, failed, values } = summaryOf(outcomes, setting);
    yield csvLine([
      ...settingOf(sweeping, setting),
      runs,
      failed,
      ...[...values.values()].flatMap((each) => PARTS.map((part) => each[part])),
    ]);
  }
}

export class SweepFiles {
  /** Of values in the header. A run of active membranes may bring new objects. */
  #columnCount: number | undefined;

  constructor(private readonly folder: ExperimentFolder) {}

  /** Without `runs`, all that have ended. */
  append(sweeping: Sweeping, runs?: Uint32Array): void {
    const isAnew = !runs || this.#columnCount !== sweeping.outcomes.columns.size;
    this.#columnCount = sweeping.outcomes.columns.size;
    this.folder.append(RUNS_NAME, runLines(sweeping, isAnew ? undefined : runs), isAnew ? 'w' : 'a');
  }

  write(swept: Swept): Promise<void> {
    const { folder } = this;
    return tryEach([
      () => folder.write(RUNS_NAME, runLines(swept)),
      () => folder.write(SUMMARY_NAME, summaryLines(swept)),
      () => folder.write(REPORT_NAME, [sweepPage(swept)]),
    ]);
  }
}
