// The names of the files of `--out`.

export const RESULT_NAME = 'run.json';

export const REPORT_NAME = 'report.html';

/** Those of a sweep and of a search, besides the page. */
export const SWEEP_NAMES = { runs: 'runs.csv', summary: 'summary.csv' };

export const SEARCH_NAMES = { generations: 'generations.csv', best: 'best.json' };
