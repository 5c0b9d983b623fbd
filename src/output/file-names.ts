// The files of `--out` that are written whole.

export const RESULT_NAME = 'run.json';

export const REPORT_NAME = 'report.html';
