// The player, in a browser.
import { readFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { eventuallyOf, hasBrowser, reportOf, useBrowser } from '../support/browser.js';
import { yaml } from '../support/run.js';

/** Replica 0 goes from (2, 3) to (6, 3), and replica 1 from (2, 8) to (6, 8). The ground is high only at (9, 0). */
const FIELD = `steps: 4
space: { size: [10, 10] }
populations:
  ground: { grid: [10, 10], variables: { u: id == 9 } }
  walker: { count: 2, position: [x, y], variables: { x: 2, y: 3 + 5 * id }, inputs: { x: x + 1 } }
view:
  ground:
  walker: { color: id, size: 0.5 }`;

const [LOW, HIGH, FIRST, SECOND, STAGE] = ['#151b25', '#7f9cc0', '#bf3984', '#f0f921', '#0d1117'];

/** At these shares of the canvas, from its left and from its bottom. */
const coloursAt = (page, ...points) =>
  eventuallyOf(() =>
    page.locator('canvas').evaluate(
      (canvas, shares) =>
        shares.map(([x, y]) => {
          const { data } = canvas
            .getContext('2d')
            .getImageData(x * canvas.width, (1 - y) * canvas.height, 1, 1);
          return `#${[...data.subarray(0, 3)].map((part) => part.toString(16).padStart(2, '0')).join('')}`;
        }),
      points,
    ),
  );

describe.runIf(hasBrowser)('the player', () => {
  const open = useBrowser();

  test('shows known replicas in their known places, as the slider and the play button move them', async () => {
    const page = await open(reportOf(yaml(FIELD)));
    await coloursAt(page, [0.6, 0.3], [0.6, 0.8], [0.3, 0.3], [0.95, 0.05], [0.95, 0.95]).toEqual([
      FIRST,
      SECOND,
      LOW,
      HIGH,
      LOW,
    ]);
    await page.locator('[name=frame]').fill('1');
    await coloursAt(page, [0.6, 0.3], [0.3, 0.3], [0.3, 0.8]).toEqual([LOW, FIRST, SECOND]);
    expect(await page.locator('output').textContent()).toBe('step 1');
    expect(await page.locator('.layers .scale').allTextContents()).toEqual(['ground.u01', 'id01']);
    await page.click('[name=play]');
    await eventuallyOf(() => page.locator('output, [name=play]').allTextContents()).toEqual([
      'Play',
      'step 4',
    ]);
    await page.locator('.layers input').first().uncheck();
    await coloursAt(page, [0.95, 0.05], [0.6, 0.3]).toEqual([STAGE, FIRST]);
  });

  test('zooms and moves', async () => {
    const page = await open(reportOf(yaml(FIELD)));
    await page.click('[name=in]');
    await coloursAt(page, [0.7, 0.1], [0.6, 0.3]).toEqual([FIRST, LOW]);
    expect(await page.locator('.extent').textContent()).toBe(
      'Across: walker.x, from 2.5 to 7.5. Up: walker.y, from 2.5 to 7.5.',
    );
    const { x, y, width, height } = await page.locator('canvas').boundingBox();
    await page.mouse.move(x + 0.7 * width, y + 0.9 * height);
    await page.mouse.down();
    await page.mouse.move(x + 0.4 * width, y + 0.5 * height, { steps: 3 });
    await page.mouse.up();
    await coloursAt(page, [0.4, 0.5], [0.7, 0.1]).toEqual([FIRST, LOW]);
    await page.click('[name=fit]');
    await coloursAt(page, [0.6, 0.3]).toEqual([FIRST]);
  });

  test('saves its frame as a PNG', async () => {
    const page = await open(reportOf(yaml(FIELD)));
    await coloursAt(page, [0.6, 0.8]).toEqual([SECOND]);
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('[name=save]')]);
    const { width, data } = PNG.sync.read(readFileSync(await download.path()));
    const at = 4 * (Math.round(0.2 * width) * width + Math.round(0.6 * width));
    expect([download.suggestedFilename(), `#${data.toString('hex', at, at + 3)}`]).toEqual([
      's-step-4.png',
      SECOND,
    ]);
  });

  test('points an arrow along its heading, draws a path, and shows three axes from each side', async () => {
    const page = await open(
      reportOf(
        yaml(`steps: 2
space: { size: [10, 10, 10] }
populations: { p: { count: 1, position: [x, y, z], variables: { x: 1, y: 5, z: 8 }, inputs: { x: x + 2 } } }
record: { traces: { p: { replicas: all } } }
view: { p: { heading: pi / 2, size: 2 } }`),
      ),
    );
    const ORANGE = '#e69f00';
    await coloursAt(page, [0.56, 0.36], [0.56, 0.64], [0.2, 0.5], [0.2, 0.6]).toEqual([
      ORANGE,
      STAGE,
      expect.stringMatching(/^#[9a-f]/),
      STAGE,
    ]);
    await page.selectOption('[name=plane]', { label: 'p.x and p.z' });
    await coloursAt(page, [0.52, 0.77], [0.56, 0.36]).toEqual([ORANGE, STAGE]);
  });

  test('shows each of a crowd in its place too', async () => {
    const page = await open(
      reportOf(
        yaml(`steps: 0
space: { size: [10, 10] }
populations: { p: { count: 3000, position: [x, y], variables: { x: 'if(id, 2, 7)', y: 'if(id, 2, 6)' } } }
view: { p: { size: 0.2 } }`),
      ),
    );
    await coloursAt(page, [0.7, 0.6], [0.2, 0.2], [0.7, 0.63]).toEqual([
      expect.stringMatching(/^#e[56]9[ef]00/),
      expect.stringMatching(/^#e[56]9[ef]00/),
      STAGE,
    ]);
  });

  test('fits each frame of a run that diverges, and counts those that have left the picture', async () => {
    const scenario = (space, x) =>
      yaml(
        `steps: 9\n${space}\npopulations: { p: { count: 2, position: [x, y], variables: { x: 1 - 2 * id, y: x }, inputs: { x: ${x}, y: x } } }`,
      );
    const page = await open(reportOf(scenario('', 'x * 1.7e34')));
    await page.locator('[name=frame]:not([max="0"])').fill('0');
    await eventuallyOf(() => page.locator('.extent').textContent()).toMatch(
      /^Across: p.x, from -1.06 to 1.06/,
    );
    const other = await open(reportOf(scenario('space: { size: [4, 4] }', 'x + 1')));
    await eventuallyOf(() => other.locator('.layers').textContent()).toContain('2 outside the picture');
  });

  test('says when it shows a sample', async () => {
    const page = await open(
      reportOf(
        yaml(
          'steps: 0\npopulations: { p: { count: 1e5, position: [x, y], variables: { x: id, y: id % 97 } } }',
        ),
      ),
    );
    await eventuallyOf(() => page.locator('.layers').textContent()).toContain(
      'p: a sample of 16,384 of 100,000 replicas',
    );
  });
});
