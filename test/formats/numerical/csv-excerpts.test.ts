// What a run keeps of its CSV files: enough to repeat it, and nothing that it did not read.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadJob } from '../../../bench/runs.js';
import { CheckpointFolder } from '../../../coordinator/checkpoints/folder.js';
import { freshPath, warn } from '../../support/checkpoints.js';
import { cli, jobIn, run, runLoaded, yaml } from '../../support/run.js';

const PEOPLE = 'Private title\nprivate name,k,j\n"Private, A",1,10\n# private note\nPrivate B,2,20\n';
const picking = (columns, more = '') => `table: { file: t.csv, columns: [${columns}]${more} }`;

test('no output has a column that is left out, a title or a comment', () => {
  const path = yaml(`steps: 1\npopulations: { p: { ${picking('k')}, inputs: { k: k + 1 } } }`, {
    't.csv': PEOPLE,
  });
  const [out, kept] = [freshPath(), freshPath()];
  expect(cli(['run', path, '--out', out, '--checkpoint', kept]).status).toBe(0);
  for (const folder of [out, kept])
    for (const name of readdirSync(folder))
      expect(readFileSync(join(folder, name), 'latin1')).not.toMatch(/private(, A| B| title| name| note)/i);
  expect(JSON.parse(readFileSync(join(out, 'run.json'), 'utf8')).repeat.files[1]).toMatchObject({
    sha256: createHash('sha256').update(PEOPLE).digest('hex'),
    text: 'k\n1\n2\n',
  });
});

test.each([
  ['p: { table: t.csv }', '"k", j\n1, 2.50', '"k", j\n1, 2.50'],
  ['p: { table: t.csv }', ',id,k\nAnn,7,1\nBo,9,2\n', 'k\n1\n2\n'],
  [`p: { ${picking('k')} }`, 'who;k\nAnn;1,234\n', 'k;\n1,234;\n'],
  [`p: { ${picking('k', ', decimal: point')} }`, 'who,k\nAnn,"1,234"\n', 'k\n"1,234"\n'],
  [`p: { ${picking('k')} }, q: { ${picking('j')} }`, PEOPLE, 'k,j\n1,10\n2,20\n'],
])('the text that is kept repeats the run: %#', async (populations, csv, kept) => {
  const runWith = (text) => run(yaml(`populations: { ${populations} }`, { 't.csv': text }), { steps: 0 });
  const { job, state } = await runWith(csv);
  expect(new Set(job.csvFiles.map(({ text }) => text))).toEqual(new Set([kept]));
  expect((await runWith(kept)).state).toEqual(state);
});

test.each([
  [PEOPLE, 'k\n1\n2\n'],
  ['private,k\nA,1\nTotal,2\n', undefined],
])('a checkpoint that holds a whole file resumes, and does not pass it on: %#', async (text, kept) => {
  const job = await loadJob(
    yaml(`populations: { p: { ${picking('k')} } }`, { 't.csv': PEOPLE }),
    { steps: 1 },
    warn,
  );
  const first = await CheckpointFolder.create(freshPath(), warn);
  const csvFiles = job.csvFiles.map((file) => ({ ...file, text }));
  await runLoaded({ ...job, csvFiles }, { checkpoints: { folder: first, warn } }).finally(first.close);

  const [folder, origin] = await CheckpointFolder.open(first.path, warn);
  const again = await runLoaded(await jobIn(origin, 2), {
    checkpoints: { folder, origin, warn },
  }).finally(folder.close);
  expect([again.job.csvFiles[0].text, again.state.p]).toEqual([kept, { 'p.k': [1, 2] }]);
});
