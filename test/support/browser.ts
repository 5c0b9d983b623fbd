// Pages in Chromium, where there is one.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { browserPath, openBrowser } from '../../bench/browser.js';
import { cli, scratchFolder } from './run.js';

if (!browserPath && process.env.VESICLE_REQUIRE_BROWSER)
  throw new Error('VESICLE_REQUIRE_BROWSER is set, but there is no Chromium');

export const hasBrowser = browserPath !== undefined && process.platform !== 'win32';

/** Gives the function that opens an address. Its page may ask for no other origin, and may not complain. */
export function useBrowser() {
  let browser;
  beforeAll(async () => void (browser = await openBrowser()));
  afterAll(() => browser.close());
  return async (address, options = {}) => {
    const [page, events] = [await browser.newPage({ viewport: { width: 800, height: 900 }, ...options }), []];
    page.on('request', (request) => request.url().startsWith(address) || events.push(request.url()));
    page.on('console', (message) => message.text().includes('net::') || events.push(message.text()));
    page.on('pageerror', ({ message }) => events.push(message));
    page.on('dialog', (dialog) => events.push(dialog.message()));
    onTestFinished(async () => {
      await page.close();
      expect(events).toEqual([]);
    });
    await page.goto(address);
    return page;
  };
}

export function reportOf(path, ...flags) {
  const out = scratchFolder();
  expect(cli(['run', path, '--out', out, ...flags])).toMatchObject({ status: 0 });
  return pathToFileURL(join(out, 'report.html')).href;
}

export const eventuallyOf = (read) => expect.poll(read, { timeout: 30_000 });
