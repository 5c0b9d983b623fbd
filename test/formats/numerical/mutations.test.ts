// A damaged file either loads, and can then be run and checked, or gets errors that say where.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadJob, runSwarm } from '../../../bench/runs.js';
import { formatDiagnostic } from '../../../src/base/diagnostics.js';
import { InputErrors } from '../../../src/base/errors.js';
import { trapsOf } from '../../../src/numerical/check/traps.js';
import { check } from '../../support/properties.js';
import { write } from '../../support/run.js';

const filesIn = (folder, ...names) =>
  Object.fromEntries(
    names.map((name) => [
      name,
      readFileSync(`${folder}/${name}`, 'utf8').replace(/^#.*\n|<!--[^]*?-->/gm, ''),
    ]),
  );

const LOGGED = filesIn('test/cases', 'logged.yaml', 'logged-robots.csv', 'logged-sensor.csv');
const WORDS = [
  ...'{}[]()<>|;,:=~^"\'#&*-. \n\t',
  '->',
  '1e999',
  '0',
  'min',
  'sum(',
  'step',
  '</',
  '<apply>',
  'é',
  '__proto__',
];

const edits = fc.array(
  fc.record({
    at: fc.nat(),
    cut: fc.constantFrom(0, 0, 1, 1, 3, 20),
    put: fc.oneof(fc.constantFrom('', ...WORDS), fc.nat()),
  }),
  { minLength: 1, maxLength: 3 },
);

/** A number stands for a stretch of the text itself. */
const edited = (text, { at, cut, put }) => {
  const [place, from] = [at, put].map((each) => each % (text.length + 1));
  return (
    text.slice(0, place) +
    (typeof put === 'string' ? put : text.slice(from, from + (put % 30))) +
    text.slice(place + cut)
  );
};

test.each([
  ['wall-follower.pep', filesIn('examples', 'wall-follower.pep')],
  ['two-membranes.xml', filesIn('examples', 'two-membranes.xml')],
  ['logged.yaml', LOGGED],
  ['logged-robots.csv', LOGGED],
  ['logged-sensor.csv', LOGGED],
])('%s', async (name, files) => {
  const outcomes = new Set();
  await check(fc.noBias(edits), Number(process.env.MUTATIONS ?? 250), async (some) => {
    const path = write({ ...files, [name]: some.reduce(edited, files[name]) });
    const job = await loadJob(path, { steps: 2, fold: false }, () => undefined).catch((error) => {
      expect(error).toBeInstanceOf(InputErrors);
      for (const { message, place } of error.all)
        expect(formatDiagnostic(message, place)).toMatch(/^(.*:\d+:\d+|--steps 2): /);
    });
    outcomes.add(Boolean(job));
    if (!job) return;
    trapsOf(job.swarm, 2);
    expect((await runSwarm(job, { backend: 'reference' })).steps).toBe(2);
  });
  expect(outcomes.size).toBe(2);
});
