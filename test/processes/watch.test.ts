// `--watch`, through the built command.
import { once } from 'node:events';
import { request } from 'node:http';
import { connect, createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventuallyOf, hasBrowser, useBrowser } from '../support/browser.js';
import { eventually, start } from '../support/processes.js';
import { cli, yaml } from '../support/run.js';

const NAME = '<img src=x onerror="alert(1)">';

const noisy = () =>
  yaml(
    JSON.stringify({
      steps: 1e9,
      populations: { g: { grid: [256, 256], variables: { u: 0 }, inputs: { u: 'uniform(0, 1)' } } },
      record: { every: 10, values: { [NAME]: 'mean(g.u)' } },
    }),
  );

async function watched(...flags) {
  const run = start(['run', noisy(), '--backend', 'cpu', '--threads', '1', '--watch', ...flags]);
  const address = await eventually(() => /To watch the run: (\S+)/.exec(run.output.stderr)[1]);
  return { ...run, address: new URL(address) };
}

async function statusOf({ port }, path, options = {}) {
  const [response] = await once(
    request({ host: '127.0.0.1', port, path, agent: false, ...options }).end(),
    'response',
  );
  response.destroy();
  return response.statusCode;
}

test('the server answers only to its secret and its own host, changes nothing, and ends with the run', async () => {
  const { address, child, ended } = await watched();
  const { pathname: secret, hostname } = address;
  const wrong = `${secret.slice(0, -2)}${secret.at(-2) === 'a' ? 'b' : 'a'}/`;
  expect([hostname, secret.length]).toEqual(['127.0.0.1', 26]);
  for (const [path, options, status] of [
    [secret, {}, 200],
    [`${secret}feed`, {}, 200],
    [secret, { headers: { host: 'localhost:8000' } }, 200],
    [secret.slice(0, -1), {}, 308],
    ['/', {}, 403],
    ['/feed', {}, 403],
    [wrong, {}, 403],
    [`${secret.slice(0, -1)}x`, {}, 403],
    [secret, { headers: { host: 'elsewhere.example' } }, 403],
    [`${secret}feed`, { headers: { host: `localhost.elsewhere.example:${address.port}` } }, 403],
    [secret, { method: 'POST' }, 405],
    [`${secret}../package.json`, {}, 404],
  ])
    expect(await statusOf(address, path, options), `${path} ${JSON.stringify(options)}`).toBe(status);
  child.kill('SIGINT');
  expect((await ended).status).toBe(130);
  await expect(statusOf(address, secret)).rejects.toThrow('ECONNREFUSED');
});

test('a browser that reads nothing does not hold up a run, nor change its digest', async () => {
  const flags = ['--steps', '2000', '--json', '--digest'];
  const { address, ended } = await watched(...flags);
  const stalled = connect(address.port, '127.0.0.1')
    .on('error', () => undefined)
    .pause();
  onTestFinished(() => stalled.destroy());
  stalled.write(`GET ${address.pathname}feed HTTP/1.1\r\nHost: localhost\r\n\r\n`);
  const { status, stdout } = await ended;
  expect([status, JSON.parse(stdout).digest]).toEqual([
    0,
    JSON.parse(cli(['run', noisy(), ...flags]).stdout).digest,
  ]);
});

test('a port that is taken is refused before the run', async () => {
  const other = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => other.close());
  await once(other, 'listening');
  const { status, stderr } = cli(['run', noisy(), '--watch-port', String(other.address().port)]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('another program has that port')]);
});

describe.runIf(hasBrowser)('in Chromium', () => {
  const open = useBrowser();

  test('the live page follows the run, its records and its agents, and keeps the end', async () => {
    const { address, child, ended } = await watched('--agents', '2');
    const page = await open(address.href);
    const stepIn = async (selector) =>
      Number(
        /step ([\d,]+)/
          .exec((await page.locator(selector).allTextContents()).join())?.[1]
          .replaceAll(',', ''),
      );
    for (const selector of ['output', '#lead', '#records thead']) {
      await eventuallyOf(() => stepIn(selector)).toBeGreaterThan(0);
      await eventuallyOf(() => stepIn(selector)).toBeGreaterThan(await stepIn(selector));
    }
    await page.click('[name=play]');
    await eventuallyOf(() => page.locator('[name=play]').textContent()).toBe('Play');
    const paused = await stepIn('output');
    await eventuallyOf(() => stepIn('#lead')).toBeGreaterThan(paused + 1000);
    expect(await stepIn('output')).toBe(paused);
    await page.click('#time summary');
    await page.locator('[name=frame]').fill('0');
    await eventuallyOf(() => stepIn('#lead')).toBeGreaterThan(await stepIn('#lead'));
    expect([await stepIn('output'), await page.locator('#time details[open] tbody tr').count()]).toEqual([
      0, 2,
    ]);
    expect([await page.locator('figcaption').allTextContents(), await page.locator('img').count()]).toEqual([
      [NAME],
      0,
    ]);

    child.kill('SIGINT');
    await ended;
    await eventuallyOf(() => page.locator('[role=status]').textContent()).toMatch(/has ended/);
    await eventuallyOf(() => page.locator('.chart svg').count()).toBeGreaterThanOrEqual(2);
  });
});
