// What `sweep` and `evolve` print.
import { tableLines, wrapped } from '../../base/tables.js';
import { printable, shellWord } from '../../base/words.js';
import { formatJson } from '../json.js';
import { MOST_ROWS } from '../text.js';
import { effortFields, effortLine } from './conditions.js';
import { bestArguments, bestObject, bestTable, searchSentences, type Evolved } from './search-rows.js';
import { failuresOf, summaryObject, summaryTable, sweepSentences, type Swept } from './sweep-rows.js';

const MOST_VALUES = 6;

const asText = (lines: readonly string[]): string[] => lines.map((line) => `${line}\n`);

/** The object of `--json`, but for its summary. Its fields are a promise to users' scripts. */
export function sweepObject(swept: Swept): object {
  const {
    conditions,
    outcomes: { finishedCount, count },
    effort,
  } = swept;
  return {
    format: 1,
    ended: finishedCount < count ? 'interrupted' : 'finished',
    runs: finishedCount,
    failed: failuresOf(swept).count,
    ...effortFields(conditions, effort, {}),
  };
}

/** The summary has a line for each setting, since all may be longer than a text can be. */
export function* sweepJson(swept: Swept): Generator<string> {
  yield formatJson(sweepObject(swept)).replace(/\n}\n$/, ',\n  "summary": [');
  for (let setting = 0; setting < swept.outcomes.settingCount; setting++)
    yield `${setting > 0 ? ',' : ''}\n    ${formatJson(summaryObject(swept, setting), 0).trimEnd()}`;
  yield '\n  ]\n}\n';
}

export const sweepText = (swept: Swept): string[] =>
  asText([
    ...tableLines(summaryTable(swept, { rows: MOST_ROWS, values: MOST_VALUES })),
    ...sweepSentences(swept).flatMap((sentence) => wrapped(sentence)),
    effortLine(swept.conditions, swept.effort),
  ]);

export const searchObject = (evolved: Evolved): object => ({
  ...bestObject(evolved),
  ...effortFields(evolved.conditions, evolved.effort, { generationSeconds: evolved.generationSeconds }),
});

export function searchText(evolved: Evolved): string[] {
  const words = bestArguments(evolved);
  return asText([
    ...(words ? tableLines(bestTable(evolved)) : []),
    ...searchSentences(evolved).flatMap((sentence) => wrapped(sentence)),
    effortLine(evolved.conditions, evolved.effort),
    ...(words ? [printable(`To run the best: ${['vesicle', ...words].map(shellWord).join(' ')}`)] : []),
  ]);
}
