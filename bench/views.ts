// What a view costs a run on the GPU, and how large its page is and how fast that plays.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { medianBy } from '../coordinator/profile/statistics.js';
import { formatBytes, formatCount, formatSeconds } from '../src/base/words.js';
import { openBrowser } from './browser.js';
import {
  COMMAND,
  printTable,
  projectPath,
  scratchPath,
  verdict,
  vesicle,
  workloadPath,
  type VesicleRun,
} from './harness.js';
import { atMost, type Flags } from './space-runs.js';

const SIZES = { side: 100, steps: 10_000, repeats: 3 };

const TARGETS = { mostCost: 1.05, mostBytes: 20e6, leastRate: 30 };

const pageIn = (folder: string): string => join(folder, 'report.html');

/** If it serves a page, that is read as fast as it comes. */
async function circles(flags: Flags): Promise<VesicleRun> {
  const words = [COMMAND, 'run', workloadPath('circles.yaml'), '--json', '--digest', ...flags.map(String)];
  const child = spawn(process.execPath, words);
  let told = '';
  child.stderr.on('data', (data: Buffer) => {
    const address = /http:\S+/.exec(data.toString());
    told += data.toString();
    if (address) get(`${address[0]}feed`, (feed) => feed.on('error', () => undefined).resume());
  });
  const [json] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (child.exitCode !== 0) throw new Error(`${words.join(' ')} failed: ${told}`);
  return JSON.parse(json) as VesicleRun;
}

/** Other sizes and flags are for trying the section without a card. */
export async function viewCost(
  { side, steps, repeats } = SIZES,
  placing: Flags = ['--backend', 'gpu'],
): Promise<void> {
  const out = scratchPath('circles');
  const ways = { neither: [], '--out': ['--out', out, '--overwrite'], '--watch, with a reader': ['--watch'] };
  const runs = Object.values(ways).map(() => new Array<VesicleRun>());
  for (let turn = 0; turn < repeats; turn++)
    for (const [rank, flags] of Object.values(ways).entries())
      runs[rank].push(await circles(['--set', `side=${side}`, '--steps', steps, ...placing, ...flags]));
  if (new Set(runs.flat().map(({ digest }) => digest)).size > 1) throw new Error('a view changed the digest');
  const medians = runs.map((some) => medianBy(some, ({ timing }) => timing.steppingSeconds).timing);
  printTable(
    `${formatCount(side ** 3)} circles for ${formatCount(steps)} steps, with one digest and a page of ${formatBytes(statSync(pageIn(out)).size)}`,
    [
      ['', 'stepping', 'frames', 'their time', 'against neither', 'target', ''],
      ...medians.map(({ steppingSeconds, frames }, rank) => [
        Object.keys(ways)[rank],
        formatSeconds(steppingSeconds),
        formatCount(frames.count),
        formatSeconds(frames.seconds),
        ...(rank > 0 ? atMost(steppingSeconds / medians[0].steppingSeconds, TARGETS.mostCost) : []),
      ]),
    ],
  );
}

/** Noise cannot be packed, and every chart that a page may have is full. */
function writeNoise(): string {
  const numbered = (value: string): object =>
    Object.fromEntries(Array.from({ length: 24 }, (_, rank) => [`v${rank}`, value]));
  const drawn = { x: 'uniform(0, 1)', y: 'uniform(0, 1)', h: 'uniform(0, 7)', c: 'uniform(0, 1)' };
  const scenario = {
    steps: 3000,
    populations: {
      p: { count: 20_000, position: ['x', 'y'], variables: drawn, inputs: drawn },
      q: { count: 8, variables: numbered('0'), inputs: numbered('uniform(0, 1)') },
    },
    record: {
      values: numbered('mean(q.v0)'),
      traces: { q: { replicas: 'all' }, p: { replicas: '0-15', variables: [] } },
    },
    view: { p: { heading: 'h', colour: 'c' } },
  };
  const path = scratchPath('noise.yaml');
  writeFileSync(path, JSON.stringify(scenario));
  return path;
}

/** The frames that it draws in a second, when it is asked for so many. */
async function playingRate(page: Page, rate: number): Promise<number> {
  await page.selectOption('[name=rate]', String(rate));
  return page.evaluate(
    () =>
      new Promise<number>((resolve) => {
        const [timesMs, button] = [new Array<number>(), document.querySelector<HTMLElement>('[name=play]')];
        const observer = new MutationObserver(() => {
          timesMs.push(performance.now());
          if (button?.textContent !== 'Play') return;
          observer.disconnect();
          resolve((1000 * (timesMs.length - 2)) / (timesMs[timesMs.length - 1] - timesMs[1]));
        });
        observer.observe(document.querySelector('output') ?? document, { childList: true });
        button?.click();
      }),
  );
}

export async function playing(): Promise<void> {
  const runs: [name: string, path: string, ...flags: Flags][] = [
    ['robots.yaml', projectPath('examples/robots.yaml')],
    ['obstacle.yaml', projectPath('examples/obstacle.yaml')],
    ['circles.yaml, 27,000', workloadPath('circles.yaml'), '--set', 'side=30', '--steps', 180],
    ['20,000 arrows of noise, and 48 full charts', writeNoise()],
  ];
  const [browser, rows] = [await openBrowser(), new Array<string[]>()];
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    for (const [name, path, ...flags] of runs) {
      const out = scratchPath('played');
      vesicle(path, ...flags, '--out', out);
      await page.goto(pathToFileURL(pageIn(out)).href);
      await page.locator('output:not(:empty)').waitFor();
      const [{ size }, usual, most] = [
        statSync(pageIn(out)),
        await playingRate(page, 30),
        await playingRate(page, 60),
      ];
      rows.push([
        name,
        formatBytes(size),
        usual.toFixed(1),
        most.toFixed(1),
        verdict(size < TARGETS.mostBytes && most >= TARGETS.leastRate),
      ]);
    }
  } finally {
    await browser.close();
  }
  printTable(
    `The page, in Chromium without a GPU. The targets are ${formatBytes(TARGETS.mostBytes)} and ${TARGETS.leastRate} frames a second`,
    [['', 'size', 'frames a second, of 30', 'of 60', ''], ...rows],
  );
}
