// Plain XML files: how soon a small one is done, and how large ones load and step.
import { rmSync, statSync } from 'node:fs';
import { formatBytes, formatCount, formatSeconds } from '../src/base/words.js';
import { writeRings, writeTangle } from './flat-files.js';
import {
  against,
  billions,
  COMMAND,
  execute,
  medianOf,
  medianRate,
  printTable,
  projectPath,
  scratchPath,
  speedUp,
  times,
  verdict,
  vesicle,
  workloadPath,
} from './harness.js';

const RINGS = 5000;

export function startUp(): void {
  const secondsOf = (args: readonly string[]): number => {
    const startMs = performance.now();
    execute(process.execPath, args);
    return (performance.now() - startMs) / 1000;
  };
  // In pairs, so that a slow moment of the host falls on both.
  const pair = (): number[] =>
    [
      ['-e', '0'],
      [COMMAND, 'run', projectPath('examples/two-membranes.xml')],
    ].map(secondsOf);
  const [empty, ours] = medianOf(21, pair, ([a, b]) => b - a);
  printTable('The whole process', [
    ['empty Node.js', 'two-membranes.xml', 'difference', 'target', ''],
    [...[empty, ours, ours - empty, 0.15].map(formatSeconds), verdict(ours - empty <= 0.15)],
  ]);
}

function loading(): void {
  const rows = [['rings', 'file', 'whole run', 'peak memory', 'against the first: time', 'memory', '']];
  let first: { seconds: number; bytes: number } | undefined;
  for (const rings of [RINGS, 3 * RINGS, 10 * RINGS]) {
    const path = scratchPath('rings.xml');
    writeRings(path, rings, true);
    const { timing, peakBytes: bytes } = vesicle(path, '--steps', 1);
    const seconds = timing.totalSeconds;
    first ??= { seconds, bytes };
    const growth = [seconds / first.seconds, bytes / first.bytes];
    const isMet =
      rings === RINGS ? seconds <= 5 && bytes <= 500e6 : Math.max(...growth) <= (1.2 * rings) / RINGS;
    const sizes = [formatBytes(statSync(path).size), formatSeconds(seconds), formatBytes(bytes)];
    rows.push([formatCount(rings), ...sizes, ...growth.map(times), verdict(isMet)]);
    rmSync(path);
  }
  printTable('Loading a flat file (targets: 5 s and 500 MB, then linear within a fifth)', rows);
}

export function flatFiles(hasGpu: boolean): void {
  loading();
  const files = [false, true].map((ownConstants) => {
    const path = scratchPath('rings.xml');
    writeRings(path, RINGS, ownConstants);
    return [ownConstants ? 'own values and constants' : 'own values', path];
  });
  const placements = [
    ['cpu, one thread', '--backend', 'cpu', '--precision', 'f64', '--threads', 1, '--steps', 5000],
    ['cpu, all threads', '--backend', 'cpu', '--precision', 'f64', '--steps', 20_000],
    ...(hasGpu ? [['gpu', '--backend', 'gpu', '--precision', 'f32', '--steps', 1_000_000]] : []),
  ];
  const rows = [['', 'programs', 'of the scenario', 'target', '']];
  for (const [where, ...flags] of placements) {
    const scenario = medianRate(3, () =>
      vesicle(workloadPath('independent.yaml'), '--replicas', RINGS, ...flags),
    );
    rows.push([`${where}: independent.yaml`, billions(scenario)]);
    for (const [label, path] of files) {
      const flat = medianRate(3, () => vesicle(path, ...flags));
      rows.push([`  flat, ${label}`, billions(flat), ...against(speedUp(flat, scenario), 0.7)]);
    }
  }
  printTable(`Stepping ${formatCount(RINGS)} rings`, rows);
}

export function tables(hasGpu: boolean): void {
  const path = scratchPath('tangle.xml');
  writeTangle(path, 200_000);
  const placements = [
    ['cpu, one thread', '--backend', 'cpu', '--threads', 1, '--steps', 200],
    ['cpu, all threads', '--backend', 'cpu', '--steps', 1000],
    ...(hasGpu ? [['gpu', '--backend', 'gpu', '--precision', 'f32', '--steps', 5000]] : []),
  ];
  printTable(`200,000 different programs in one structure (${formatBytes(statSync(path).size)})`, [
    ['', 'programs', 'before the first step', 'peak memory'],
    ...placements.map(([where, ...flags]) => {
      const run = vesicle(path, ...flags);
      const { totalSeconds, steppingSeconds } = run.timing;
      return [
        String(where),
        billions(run),
        formatSeconds(totalSeconds - steppingSeconds),
        formatBytes(run.peakBytes),
      ];
    }),
  ]);
}
