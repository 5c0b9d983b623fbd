// The three pages, in a browser.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { eventuallyOf, hasBrowser, reportOf, useBrowser } from '../support/browser.js';
import { cli, scratchFolder, write, yaml } from '../support/run.js';
import { ci, membrane, rule, system } from '../support/xml.js';

const NAME = '<img src=x onerror="alert(1)">&amp;{a|b}';

function named(name) {
  const escaped = name.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
  return write({
    [`${name.slice(0, 60)}.yaml`]: JSON.stringify({
      steps: 9,
      populations: { p: { model: 'm.xml', count: 600, variables: { x: 'id' } } },
      record: { values: { [name]: 'mean(p.x)' }, traces: { p: { replicas: [0, 5], variables: ['x'] } } },
      view: { p: { at: ['x', 'id % 7'], colour: 'x' } },
    }),
    'm.xml': system(membrane(escaped, { x: 1 }, [rule(ci('x'), [[1, 'x']])])),
  });
}

const drawn = (page, count) => eventuallyOf(() => page.locator('.chart svg:has(path)').count()).toBe(count);

async function hover(page, chart, share = 0.5) {
  await chart.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await chart.boundingBox();
  await page.mouse.move(x + share * width, y + height / 3, { steps: 3 });
  return eventuallyOf(() => chart.locator('.tooltip div').allTextContents());
}

describe.runIf(hasBrowser)('in Chromium', () => {
  const open = useBrowser();

  test("the pages stand alone, show their charts, and keep users' names as text", async () => {
    const [path, profile] = [named(NAME), join(scratchFolder(), 'profile.html')];
    cli(['profile', path, '--agents', '1,2', '--codec', 'typed', '--repeat', '1', '--html', profile]);
    for (const [address, captions, charts] of [
      [reportOf(path), [NAME, `${NAME}.x`, `${NAME}.x`], 4],
      [pathToFileURL(profile).href, [], 5],
    ]) {
      const page = await open(address);
      await drawn(page, charts);
      expect(await page.title()).toContain(`${NAME}.yaml`);
      expect(await page.locator('figcaption').allTextContents()).toEqual(captions);
      if (captions.length > 0) {
        await eventuallyOf(() => page.locator('.scale b').textContent()).toBe(`${NAME}.x`);
        expect(await page.locator('.chart svg').nth(2).textContent()).toContain(`${NAME.slice(0, 39)}…`);
      }
      await (await hover(page, page.locator('.chart').last())).not.toEqual([]);
      await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
      expect(await page.locator('img').count()).toBe(0);
      expect(await page.locator('.chart:not([aria-label*=" "])').count()).toBe(0);
    }
  });

  test('a chart gives its values under the pointer, and draws a point between two gaps', async () => {
    const page = await open(
      reportOf(
        yaml(
          'steps: 10\npopulations: { p: { count: 1000, variables: { x: id % 50 } } }\nrecord: { values: { square: step ^ 2, odd: 1 / (step % 2) } }',
        ),
      ),
    );
    await drawn(page, 4);
    const charts = page.locator('.chart');
    await (await hover(page, charts.nth(0), 0.53)).toEqual(['step: 5', 'value: 25']);
    await (await hover(page, charts.nth(2))).toEqual([expect.stringMatching(/^2\d$/), '20 replicas']);
    expect(await charts.nth(2).locator('svg').textContent()).toMatch(/(?=.*p\.x)(?=.*replicas)/);
    const widths = await charts
      .nth(1)
      .locator('path[fill^="#"]')
      .evaluateAll((paths) => paths.map((path) => path.getBoundingClientRect().width));
    expect(widths.filter((width) => width > 3 && width < 6).length).toBe(5);
  });

  test('values that are tiny, huge or nearly equal are drawn, and the axes say how', async () => {
    const values = { a: 'step * 1e-30', b: '1 + step * 1e-9', c: '(step - 1) * 1.7e308', d: 'step * 5e-324' };
    const variables = { w: 'id * 1e-40', x: '-7 + id * 1e-12', y: '(id - 1) * 1.7e308', z: 'id * 5e-324' };
    const page = await open(
      reportOf(
        yaml(JSON.stringify({ steps: 2, populations: { p: { count: 3, variables } }, record: { values } })),
      ),
    );
    await drawn(page, 9);
    const texts = await page.locator('svg text').allTextContents();
    expect(texts.filter((text) => /\/|NaN|undefined/.test(text))).toEqual([
      ...['value / 1e-30', '(value − 1) / 1e-9', 'value / 1e308', 'value / 1e-323'],
      ...['p.w / 1e-40', '(p.x + 7) / 1e-12', 'p.y / 1e308', 'p.z / 1e-323'],
    ]);
  });

  test('on a phone in the dark, text keeps its size and a long name leaves its values in sight', async () => {
    const page = await open(reportOf(named('long'.repeat(50))), {
      viewport: { width: 390, height: 800 },
      colorScheme: 'dark',
    });
    await drawn(page, 4);
    await page.locator('details').evaluateAll((all) => all.forEach((each) => (each.open = true)));
    const boxesOf = (selector) =>
      page.locator(selector).evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
    expect(Math.min(...(await boxesOf('svg text')).map(({ height }) => height))).toBeGreaterThan(11);
    expect(
      Math.max(...(await boxesOf('td, canvas, svg, .scale')).map(({ right }) => right)),
    ).toBeLessThanOrEqual(390);
    expect(await page.locator('body').evaluate((body) => getComputedStyle(body).backgroundColor)).toBe(
      'rgb(22, 25, 30)',
    );
  });

  test('on paper, folded tables are open and each chart is drawn for a white page', async () => {
    const page = await open(reportOf(named('m')), { colorScheme: 'dark' });
    await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
    await page.emulateMedia({ media: 'print' });
    const counts = () =>
      Promise.all(
        ['details:not([open])', '.printed svg:visible:has([fill="#57606a"])', '.chart:visible'].map((each) =>
          page.locator(each).count(),
        ),
      );
    expect(await counts()).toEqual([0, 4, 0]);
    await page.emulateMedia({ media: 'screen' });
    await page.evaluate(() => dispatchEvent(new Event('afterprint')));
    expect(await counts()).toEqual([2, 0, 4]);
  });
});
