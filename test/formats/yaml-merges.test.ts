// YAML's merge key, <<.
import { expect, test } from 'vitest';
import { readCluster } from '../../src/formats/cluster/read-cluster.js';
import { refusal, run, yaml } from '../support/run.js';

const stateOf = async (populations, start = '') =>
  (await run(yaml(`${start}populations:\n  ${populations.join('\n  ')}`), { steps: 0 })).state;

test.each(['', '%YAML 1.1\n---\n'])(
  'a key of the mapping wins, before the merge or after it: %#',
  async (start) => {
    const { q, r } = await stateOf(
      [
        'p: &base { count: 3, variables: { x: 1 } }',
        'q: { <<: *base, count: 4 }',
        'r: { count: 2, <<: *base }',
      ],
      start,
    );
    expect([q, r]).toEqual([{ 'q.x': [1, 1, 1, 1] }, { 'r.x': [1, 1] }]);
  },
);

test('of a list the first wins, merges nest, and an override keeps its place in the order', async () => {
  const { r } = await stateOf([
    'p: { count: 1, variables: &a { x: 1, y: 2 * x } }',
    'q: { count: 1, variables: &b { <<: { z: 7 }, y: 0 } }',
    'r: { count: 1, variables: { <<: [*a, *b], x: 5 } }',
  ]);
  expect(r).toEqual({ 'r.x': [5], 'r.y': [10], 'r.z': [7] });
});

test('the nodes of a cluster share keys', () => {
  const text = 'nodes:\n  - &node { host: a, threads: 8 }\n  - { <<: *node, host: b }';
  expect(readCluster({ name: 'c.yaml', text }).groups[1]).toMatchObject({ hosts: ['b'], threads: 8 });
});

const levels = (length, merged) =>
  `skin: { programs: [&m0 {}, ${Array.from({ length }, (_, n) => `&m${n + 1} { <<: [${merged(`*m${n}`)}] }`).join(', ')}], variables: *m${length} }`;

test.each([
  ['skin: { <<: base }', '1:13: "<<" merges a mapping, or a list of mappings'],
  ['skin: { <<: [{}, [a]] }', '1:18: "<<" merges a mapping, or a list of mappings'],
  ['skin: { <<: {}, <<: {} }', '1:17: "<<" is given twice'],
  ['skin: { "<<": {} }', '1:10: unknown key "<<"'],
  ['skin: { <<: { input: {} } }', '1:15: unknown key "input"'],
  ['skin: &a { <<: *a }', '1:16: this merges a mapping into itself'],
  [levels(30, (last) => `${last}, ${last}, ${last}`), 'more than the limit of 100000 keys'],
  [levels(1001, (last) => last), 'merges are nested deeper than the limit of 100'],
])('the error %#', async (text, message) => {
  expect(await refusal(yaml(text))).toContain(message);
});
