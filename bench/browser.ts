// The Chromium of this machine, for the bench, the README's picture and the tests.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Browser } from 'playwright-core';

export const browserPath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find(existsSync);

export async function openBrowser(): Promise<Browser> {
  if (!browserPath) throw new Error('there is no Chromium on the path');
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath: browserPath, args: ['--disable-background-networking'] });
}
