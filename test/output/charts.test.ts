// What goes into the charts of a page.
import { expect, test } from 'vitest';
import { binsOf } from '../../src/output/html/bins.js';
import { Envelope } from '../../src/output/html/envelope.js';
import { cli, scratchFolder, yaml } from '../support/run.js';
import { pageIn } from '../support/views.js';

const of = (count, value) => Float64Array.from({ length: count }, (_, id) => value(id));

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

test.each([
  ['id % 50', of(1000, (id) => id % 50), 50],
  ['id % 100', of(1000, (id) => id % 100), 100],
  ['a prime number of values', of(1010, (id) => id % 101), 101],
  ['even numbers', of(1500, (id) => 2 * (id % 150) - 7), 30],
  ['tenths in f32', of(700, (id) => Math.fround((id % 70) / 10)), 70],
])('the histogram of %s is flat', (_, values, length) => {
  const bins = binsOf(values);
  expect([bins.length, new Set(bins.map(({ count }) => count)).size]).toEqual([length, 1]);
  expect(bins.reduce((sum, { count }) => sum + count, 0)).toBe(values.length);
});

test('a last bar that has fewer values is nearly full, and a cap makes it no higher than its count', () => {
  const counts = (values) => binsOf(values).map(({ count }) => count);
  const prime = counts(of(1009, (id) => id));
  expect(prime.at(-1) / prime[0]).toBeGreaterThan(0.9);
  expect(counts(of(1000, (id) => (id < 980 ? id : 1600))).at(-1)).toBe(20);
});

test('a histogram counts both ends and no value that is not finite, over any range', () => {
  const bins = binsOf(Float64Array.of(-1e308, 0, 1e300, 1e308, NaN, Infinity, 1e308));
  expect(bins.flatMap(({ count }, rank) => (count > 0 ? [[rank, count]] : []))).toEqual([
    [0, 1],
    [20, 2],
    [39, 2],
  ]);
  expect(binsOf(Float64Array.of(1, 1, NaN))).toEqual([]);
});

test('report.html says what was run, what it ended with, and what is left out of its charts', () => {
  const out = scratchFolder();
  const path = yaml(`steps: 2
define: { k: 1 }
populations:
  p: { count: 100_000, variables: { x: id, some: 1 / (id % 4), all: 1 / 0 } }
record: { values: { twice: 2 * k, lost: 0 / 0 }, traces: { p: { replicas: [0], variables: [x] } } }`);
  expect(cli(['run', path, '--out', out, '--set', 'k=21', '--seed', '7']).status).toBe(0);
  const text = pageIn(out)
    .replace(/<script.*<\/script>|<[^>]*>/gs, ' ')
    .replace(/\s+/g, ' ');
  for (const words of [
    "--set 'k=21' --seed 7 --precision f64 --steps 2".replaceAll("'", '&#39;'),
    'after step 2 twice 42 lost NaN',
    'lost (3 not finite, and not drawn)',
    'Traces of p p.x',
    'a sample of 65,536 replicas',
    'p.some (25,000 not finite, and not drawn)',
    'p.all Infinity Infinity Infinity 100,000',
  ])
    expect(text).toContain(words);
});
