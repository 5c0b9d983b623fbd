import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, test } from 'vitest';
import { Envelope } from '../../src/output/html/envelope.js';
import { countsOf } from '../../src/output/numerical/histograms.js';
import { cli, scratchFolder, write, yaml } from '../support/run.js';
import { ci, membrane, rule, system } from '../support/xml.js';

const browserPath = process.env.PATH.split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find(existsSync);
if (!browserPath && process.env.VESICLE_REQUIRE_BROWSER)
  throw new Error('VESICLE_REQUIRE_BROWSER is set, but there is no Chromium');

const NAME = '<img src=x onerror="alert(1)">&amp;';

test('a long series keeps its ends and its spikes, in a few hundred points', () => {
  const envelope = new Envelope();
  const odd = { 12_345: 9, 77_777: -9, 50_000: NaN };
  for (let step = 0; step <= 100_000; step++) envelope.add(step, odd[step] ?? Math.sin(step));
  const { points, nonFinite } = envelope;
  expect(points.length).toBeLessThanOrEqual(802);
  expect([points[0][0], points.at(-1)[0], nonFinite]).toEqual([0, 100_000, 1]);
  expect(points.filter(([, value]) => Math.abs(value) > 1)).toEqual([
    [12_345, 9],
    [77_777, -9],
  ]);
});

test('a histogram counts both ends and no value that is not finite, over any range', () => {
  const counts = countsOf(
    [
      [-1e308, 0, 1e308, NaN],
      [Infinity, 1e308],
    ],
    -1e308,
    1e308,
  );
  expect(Object.entries(counts).filter(([, count]) => count > 0)).toEqual([
    ['0', 1],
    ['20', 1],
    ['39', 2],
  ]);
});

test.each([
  [
    'a sample, where there are many replicas',
    'steps: 1\npopulations: { p: { count: 100_000, variables: { x: id } } }',
    'a sample of 65,',
  ],
  [
    'what is not finite',
    'steps: 2\npopulations: { p: { count: 2, variables: { x: 0 / 0 } } }\nrecord: { values: { x: sum(p.x) } }',
    'x (3 not finite, and not drawn)',
  ],
  [
    'a run of no steps',
    'steps: 0\npopulations: { p: { count: 1, programs: [1 -> skin.s] } }\nskin: { variables: { s: 1 } }\nrecord: { values: { s: s } }',
    'Ran 0 steps',
  ],
])('report.html says so of %s', (_, text, words) => {
  const out = scratchFolder();
  expect(cli(['run', yaml(text), '--out', out]).status).toBe(0);
  const page = readFileSync(join(out, 'report.html'), 'utf8');
  expect(page).toContain(words);
  expect(page.match(/<svg.*?<\/svg>/gs)?.join() ?? '').not.toMatch(/NaN|undefined/);
});

test('report.html draws values that are tiny, huge or nearly equal, and its axes say how', () => {
  const values = { a: 'step * 1e-30', b: '1 + step * 1e-9', c: '(step - 1) * 1.7e308', d: 'step * 5e-324' };
  const variables = { w: 'id * 1e-40', x: '-7 + id * 1e-12', y: '(id - 1) * 1.7e308', z: 'id * 5e-324' };
  const scenario = { steps: 2, populations: { p: { count: 3, variables } }, record: { values } };
  const out = scratchFolder();
  expect(cli(['run', yaml(JSON.stringify(scenario)), '--out', out]).status).toBe(0);
  const page = readFileSync(join(out, 'report.html'), 'utf8');
  expect(page.match(/(?<=>)\(?value [^<]*/g)).toEqual([
    ...['value / 1e-30', '(value − 1) / 1e-9', 'value / 1e308', 'value / 1e-323'],
    ...['value / 1e-40', '(value + 7) / 1e-12', 'value / 1e308', 'value / 1e-323'],
  ]);
  expect(page).not.toMatch(/NaN|could not be drawn/);
});

test.skipIf(!browserPath || process.platform === 'win32')(
  "both pages stand alone in a browser, show their charts, and keep users' names as text",
  async ({ onTestFinished }) => {
    const escaped = NAME.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
    const path = write({
      [`${NAME}.yaml`]: JSON.stringify({
        steps: 9,
        populations: { p: { model: 'm.xml', count: 600, variables: { x: 'id' } } },
        record: { values: { [NAME]: 'mean(p.x)' }, traces: { p: { replicas: [0, 5] } } },
      }),
      'm.xml': system(membrane(escaped, { x: 1 }, [rule(ci('x'), [[1, 'x']])])),
    });
    const out = scratchFolder();
    cli(['run', path, '--out', out]);
    cli([
      'profile',
      path,
      '--agents',
      '1,2',
      '--codec',
      'typed',
      '--repeat',
      '1',
      '--html',
      join(out, 'profile.html'),
    ]);

    const browser = await chromium.launch({
      executablePath: browserPath,
      args: ['--disable-background-networking'],
    });
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 800, height: 600 } });
    const events = [];
    page.on('request', (request) => request.url().startsWith('file:') || events.push(request.url()));
    page.on('console', (message) => events.push(message.text()));

    for (const [name, captions, charts] of [
      ['report.html', [NAME, `p: ${NAME}.x`, `${NAME}.x`], 4],
      ['profile.html', [], 5],
    ]) {
      await page.goto(pathToFileURL(join(out, name)).href);
      expect(await page.title()).toContain(`${NAME}.yaml`);
      expect(await page.locator('figcaption').allTextContents()).toEqual(captions);
      expect([
        await page.locator('img, script').count(),
        await page.locator('svg:visible:has(path)').count(),
      ]).toEqual([0, charts]);
      expect(await page.locator('html').evaluate((root) => root.scrollWidth)).toBe(800);
    }
    expect(events).toEqual([]);
  },
);
