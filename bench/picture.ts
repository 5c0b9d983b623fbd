// `npm run picture`: runs the robots, and saves the player's last frame as the README's picture.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { openBrowser } from './browser.js';
import { projectPath, scratchPath, vesicle } from './harness.js';

const out = scratchPath('robots');
vesicle(projectPath('examples/robots.yaml'), '--out', out);
const browser = await openBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1000, height: 900 }, deviceScaleFactor: 1.5 });
  await page.goto(pathToFileURL(join(out, 'report.html')).href);
  await page.locator('output:not(:empty)').waitFor();
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('[name=save]')]);
  await download.saveAs(projectPath('docs/robots.png'));
} finally {
  await browser.close();
}
