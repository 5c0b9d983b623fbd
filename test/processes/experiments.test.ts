// `vesicle sweep` and `vesicle evolve`: their files, their pages, and what they keep through an interrupt, a loss or a crash.
import { readFileSync, rmSync, truncateSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { hasBrowser, useBrowser } from '../support/browser.js';
import { copyOf, freshPath } from '../support/checkpoints.js';
import { contentsOf } from '../support/folders.js';
import { eventually, start } from '../support/processes.js';
import { cli, yaml } from '../support/run.js';

const SCENARIO = `steps: 300
define: { gain: 0.5, size: 1 }
populations:
  p: { table: t.csv, inputs: { x: 'gain * x + size * uniform(0, 1)' } }
skin: { variables: { level: 0 }, inputs: { level: mean(p.x) } }
record: { values: { level: level, '=root': sqrt(gain) } }`;

const scenario = () => yaml(SCENARIO, { 't.csv': `x\n${'1\n'.repeat(50)}` });

const rowsIn = (folder, name) => parse(readFileSync(join(folder, name)), { columns: true });

function succeed(...words) {
  const ended = cli(words);
  expect(ended.status, ended.stderr).toBe(0);
  return ended;
}

test('a sweep writes its runs and their summary, and keeps a failed run with its cause', () => {
  const [path, out] = [scenario(), freshPath()];
  const { stdout } = succeed(
    'sweep',
    path,
    '--vary',
    'gain=-0.1:0.3:5',
    '--vary',
    'size=1,2',
    '--seeds',
    '3',
    '--seed',
    '7',
    '--out',
    out,
    '--json',
  );
  const [runs, summary] = [rowsIn(out, 'runs.csv'), rowsIn(out, 'summary.csv')];
  expect(Object.keys(runs[0])).toEqual(['gain', 'size', 'seed', 'steps', 'ended', 'level', "'=root"]);
  expect([...new Set(runs.map(({ gain }) => gain))]).toEqual(['-0.1', '0', '0.1', '0.2', '0.3']);
  expect(runs[0].ended).toBe('failed: =root is NaN');
  const single = JSON.parse(
    succeed('run', path, '--set', 'gain=0.3', '--set', 'size=2', '--seed', '9', '--json').stdout,
  );
  expect(runs.at(-1)).toMatchObject({
    seed: '9',
    steps: '300',
    ended: 'steps',
    level: String(single.recorded.level),
  });
  expect(Object.keys(summary[0]).slice(0, 8).join()).toBe(
    'gain,size,runs,failed,level.mean,level.std,level.low,level.high',
  );
  expect(summary[0]).toMatchObject({ runs: '3', failed: '3', 'level.mean': 'NaN' });
  const printed = JSON.parse(stdout);
  expect(printed).toMatchObject({ ended: 'finished', runs: 30, failed: 6 });
  expect(String(printed.summary[9].values.level.low)).toBe(summary[9]['level.low']);
  expect(cli(['sweep', path, '--out', out])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/results of another run/),
  });
});

test("a sweep of a P-Lingua file gives the environment's objects", () => {
  const out = freshPath();
  succeed('sweep', 'examples/queens.pli', '--vary', 'n=3,5', '--agents', '2', '--out', out);
  for (const row of rowsIn(out, 'runs.csv')) {
    const { steps, environment } = JSON.parse(
      succeed('run', 'examples/queens.pli', '--set', `n=${row.n}`, '--json').stdout,
    );
    expect(row).toMatchObject({ steps: String(steps), ended: 'halted' });
    expect(
      Object.entries(row)
        .slice(4)
        .filter(([, count]) => count !== '0')
        .sort(),
    ).toEqual(
      Object.entries(environment)
        .map(([name, count]) => [name, String(count)])
        .sort(),
    );
  }
});

test("a search's arguments run its best setting", () => {
  const out = freshPath();
  succeed(
    'evolve',
    scenario(),
    '--vary',
    'gain=0:0.9',
    '--maximize',
    'level',
    '--generations',
    '3',
    '--steps',
    '9',
    '--out',
    out,
  );
  const best = JSON.parse(readFileSync(join(out, 'best.json'), 'utf8'));
  expect(rowsIn(out, 'generations.csv')).toHaveLength(3);
  const { recorded, steps } = JSON.parse(succeed(...best.arguments, '--json').stdout);
  expect([steps, recorded['=root']]).toEqual([9, Math.sqrt(best.best.gain)]);
});

test.each([
  [
    ['--vary', 'gain=0:1:1e4', '--vary', 'size=0:1:1e4'],
    /combinations of --vary come to 100,000,000, and the limit is 1,000,000/,
  ],
  [['--vary', 'gain=0:1:1e4', '--seeds', '1e4'], /the runs come to 100,000,000/],
  [['--vary', 'gain=0,5:1:3'], /decimals with a point/],
  [['--vary', 'gain=1,,2'], /a value must be a number/],
  [['--vary', 'gain=1,1.0'], /takes one value twice/],
  [['--vary', 'gain=1', '--set', 'gain=2'], /both set and varied/],
  [['--vary', 'gian=1,2'], /--vary[^]*unknown variable "gian"[^]*gain/],
])('%j is refused', (flags, message) =>
  expect(cli(['sweep', scenario(), ...flags])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  }),
);

describe.each([
  ['sweep', 'runs.csv', ['--vary', 'gain=0:0.9:10', '--seeds', '40']],
  [
    'evolve',
    'generations.csv',
    [
      '--vary',
      'gain=0:0.9',
      '--vary',
      'size=1,2,3',
      '--minimize',
      'level',
      '--population',
      '10',
      '--generations',
      '30',
    ],
  ],
])('%s ends with the same files', (command, growing, flags) => {
  const path = scenario();
  let expected;
  const undisturbed = (out = freshPath()) =>
    (expected ??= (succeed(command, path, ...flags, '--out', out), contentsOf(out)));

  async function underWay(...more) {
    undisturbed();
    const [out, kept] = [freshPath(), freshPath()];
    const started = start([
      command,
      path,
      ...flags,
      '--threads',
      '1',
      '--out',
      out,
      '--checkpoint',
      kept,
      ...more,
    ]);
    await eventually(() => expect(rowsIn(out, growing).length).toBeGreaterThan(1));
    return { ...started, out, kept };
  }

  test('after Ctrl-C, and makes no run twice', async () => {
    const { child, ended, out, kept } = await underWay('--json');
    child.kill('SIGINT');
    const { status, stdout, stderr } = await ended;
    expect([status, JSON.parse(stdout).ended]).toEqual([130, 'interrupted']);
    expect(stderr).toContain(`vesicle resume ${kept}`);
    const { timing } = JSON.parse(succeed('resume', kept, '--out', out, '--agents', '2', '--json').stdout);
    expect(JSON.parse(stdout).timing.runs + timing.runs).toBe(command === 'sweep' ? 400 : 300 + 3 * 32);
    expect(contentsOf(out)).toEqual(undisturbed());
  });

  test('after the loss of an agent', async () => {
    const { agents, ended, out } = await underWay('--agents', '2');
    process.kill(agents()[0].id, 'SIGKILL');
    expect(await ended).toMatchObject({ status: 0, stderr: expect.stringMatching(/was lost.*take over/) });
    expect(contentsOf(out)).toEqual(undisturbed());
  });

  test('after a crash that tore the last entry, and without its files', async () => {
    const { child, ended, kept } = await underWay();
    child.kill('SIGKILL');
    await ended;
    const [copy, out] = [copyOf(kept), freshPath()];
    rmSync(join(copy, '.checkpoints.lock'), { recursive: true, force: true });
    truncateSync(join(copy, 'outcomes.bin'), statSync(join(copy, 'outcomes.bin')).size - 5);
    rmSync(join(path, '../t.csv'));
    expect(succeed('resume', copy, '--out', out).stderr).toMatch(/cut short or damaged/);
    expect(contentsOf(out)).toEqual(undisturbed());
  });
});

test("a new experiment does not take an earlier one's outcomes for its own", () => {
  const [path, kept] = [scenario(), freshPath()];
  succeed('sweep', path, '--vary', 'gain=0.1', '--checkpoint', kept);
  rmSync(join(kept, 'step-0.checkpoint'));
  const { stdout, stderr } = succeed('sweep', path, '--vary', 'gain=0.25', '--checkpoint', kept, '--json');
  expect(JSON.parse(stdout).summary[0].values['=root'].mean).toBe(0.5);
  expect(stderr).toMatch(/belongs to no checkpoint/);
});

// Each was cut off part of the way, and lies beside the table of an unbroken one.
test.each([
  ['sweep', 'runs.csv'],
  ['cma-es', 'generations.csv'],
  ['genetic', 'generations.csv'],
])('the stored %s in format 4 goes on to its known end', (name, table) => {
  const [fixture, out] = [`test/checkpoints/format-4/${name}`, freshPath()];
  const { runs, timing } = JSON.parse(succeed('resume', copyOf(fixture), '--out', out, '--json').stdout);
  expect(timing.runs - (name === 'sweep' ? 0 : 96)).toBeLessThan(runs);
  expect(rowsIn(out, table)).toEqual(rowsIn(fixture, table));
});

describe.skipIf(!hasBrowser)('the page', () => {
  const open = useBrowser();
  const name = '<img src=x onerror=alert(1)>';
  const pageOf = (...words) => {
    const [path, out] = [yaml(SCENARIO.replace('=root', name), { 't.csv': 'x\n1\n' }), freshPath()];
    succeed(words[0], path, '--steps', '3', '--seeds', '3', '--out', out, ...words.slice(1));
    return open(pathToFileURL(join(out, 'report.html')).href);
  };

  async function tooltipOver(chart) {
    await chart.locator('svg').waitFor();
    await chart.hover();
    return chart.locator('.tooltip').innerText();
  }

  test("of a sweep has a heat map and curves with intervals, and users' names stay text", async () => {
    const page = await pageOf('sweep', '--vary', 'gain=0:0.5:3', '--vary', 'size=1,2,3');
    expect(await tooltipOver(page.locator('.chart').nth(2))).toBe(`gain: 0.25\nsize: 2\n${name}: 0.5`);
    expect(await tooltipOver(page.locator('.chart').nth(1))).toMatch(
      /^gain: 0.25\nsize = 1: [\d.]+ \(-?[\d.]+ to [\d.]+\)/,
    );
  });

  test('of a search has its best and its course', async () => {
    const page = await pageOf('evolve', '--vary', 'gain=0:1', '--minimize', name, '--generations', '3');
    expect(await page.locator('.lead').innerText()).toContain(`With the best setting, ${name} is`);
    expect(await tooltipOver(page.locator('.chart').first())).toMatch(/^generation: 2\nthe best candidate: /);
  });
});

test('an interval is there at once, also where nothing had to be run', () => {
  const [kept, words] = [freshPath(), ['--backend', 'reference', '--json']];
  const { summary } = JSON.parse(
    succeed('sweep', scenario(), '--steps', '1', '--seeds', '2', '--checkpoint', kept, ...words).stdout,
  );
  expect(JSON.parse(succeed('resume', kept, ...words).stdout).summary).toEqual(summary);
  expect(summary[0].values.level.std).toBe(0);
});

test("no two columns have one name, and --overwrite leaves none of another experiment's files", () => {
  const [path, out] = [
    yaml(
      'steps: steps\ndefine: { steps: 1, runs: 1 }\nskin: {}\nrecord: { values: { runs: runs, ended: 1 } }',
    ),
    freshPath(),
  ];
  succeed('sweep', path, '--vary', 'steps=1,2', '--vary', 'runs=3', '--out', out);
  expect(Object.keys(rowsIn(out, 'runs.csv')[0]).join()).toBe(
    'set.steps,runs,seed,steps,ended,recorded.runs,recorded.ended',
  );
  expect(Object.keys(rowsIn(out, 'summary.csv')[0]).slice(0, 4).join()).toBe('steps,set.runs,runs,failed');
  succeed(
    'evolve',
    path,
    '--vary',
    'runs=0:1',
    '--minimize',
    'runs',
    '--generations',
    '1',
    '--out',
    out,
    '--overwrite',
  );
  expect(Object.keys(contentsOf(out)).sort()).toEqual([
    '.experiment',
    'best.json',
    'generations.csv',
    'report.html',
  ]);
});

test('resume does not replace the results of an experiment that differs only in its length', () => {
  const [path, kept, out] = [scenario(), freshPath(), freshPath()];
  succeed('sweep', path, '--steps', '1', '--checkpoint', kept);
  succeed('sweep', path, '--steps', '2', '--out', out);
  expect(cli(['resume', kept, '--out', out])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/results of another run/),
  });
  expect(cli(['resume', kept, '--steps', '2'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/--steps is for a single run/),
  });
});
