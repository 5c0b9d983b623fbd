// Deaths and births, as docs/neighbours.md has them.
import { describe, expect, test } from 'vitest';
import { hasGpu, inProcess, run, yaml } from '../../support/run.js';

describe.each([['reference', 1], ['cpu', 3], ...(hasGpu ? [['gpu', 1]] : [])])(
  'on %s, with %i agents',
  (backend, agents) => {
    const ran = (text, others) => run(yaml(text, others), { backend, threads: 1, agents: inProcess(agents) });

    test("children take the next ids in the order of their parents', and one that dies has none", async () => {
      const { state } = await ran(`steps: 2
populations:
  p:
    count: 4
    variables: { me: id, mother: -1, was: 0, n: 0 }
    constants: [mother]
    inputs: { n: n + 1 }
    dies: id == 1
    divides: { when: id != 2, parent: { n: 10 * n, was: n }, child: { mother: me, me: id, was: old(n) } }`);
      expect(state.p).toEqual({
        'p.me': [0, 2, 3, 4, 5, 6, 7, 8, 9],
        'p.mother': [-1, -1, -1, 0, 3, 0, 3, 4, 5],
        'p.was': [110, 0, 110, 20, 20, 10, 10, 1, 1],
        'p.n': [110, 2, 110, 20, 20, 11, 11, 2, 2],
      });
    });

    test("a count inside an aggregate is that of the living, in the skin's inputs, stop and records", async () => {
      const { records, steps } = await ran(`steps: 9
skin: { variables: { a: 0 }, inputs: { a: sum(p.e * count(p) + step) } }
populations:
  p: { count: 3, variables: { e: 2 }, dies: id == 0, divides: { when: 1 } }
  fixed: { count: 300, variables: { u: 1 } }
stop: max(fixed.u * count(p)) > 10
record: { values: { a: a, n: sum(fixed.u * count(p)) / 300, low: sum(p.id < count(p)) } }`);
      expect(steps).toBe(3);
      expect(records.map(({ values }) => values)).toEqual([
        [0, 3, 3],
        [3 * (6 + 1), 4, 3],
        [4 * (8 + 2), 8, 7],
        [8 * (16 + 3), 16, 15],
      ]);
    });

    test('those that die still give their shares, and the skin shares among the living until none is left', async () => {
      const { records, values } = await ran(`steps: 4
skin: { variables: { food: 0, got: 0 }, inputs: { food: food + 12 }, programs: [food -> 1|p.e] }
populations:
  p:
    count: 3
    variables: { e: 0, one: 1, seen: 0 }
    constants: [one]
    inputs: { seen: count(p) }
    programs: [one -> skin.got]
    dies: id < step
record: { values: { n: count(p), e: mean(p.e), seen: max(p.seen), all: sum(p.e), least: min(p.e) } }`);
      expect(records.map((row) => row.values)).toEqual([
        [3, 0, 0, 0, 0],
        [2, 4, 3, 8, 4],
        [1, 10, 2, 10, 10],
        [0, NaN, -Infinity, 0, Infinity],
        [0, NaN, -Infinity, 0, Infinity],
      ]);
      expect(values).toEqual({ 'skin.food': 12, 'skin.got': 6 });
    });

    test('dies and when see a position before it wraps, and a child is wrapped too', async () => {
      const { state } = await ran(`steps: 1
space: { size: [4], wrap: true }
populations:
  p:
    count: 4
    position: [x]
    variables: { x: id }
    inputs: { x: x + 2 }
    dies: x > 4
    divides: { when: x == 4, child: { x: x + 1.5 } }`);
      expect(state.p['p.x']).toEqual([2, 3, 0, 1.5]);
    });

    test('parent and child draw apart, and a child draws by its own id', async () => {
      const { state } = await ran(`steps: 1
populations:
  p: { count: 2, variables: { u: 0 }, divides: { when: 1, parent: { u: "uniform(0, 1, 7)" }, child: { u: "uniform(0, 1, 7 + (id > 2))" } } }`);
      const [first, second, ...children] = state.p['p.u'];
      expect([second, new Set([first, ...children]).size]).toEqual([first, 3]);
    });

    test('a stop condition sees the births of its step, and buffers grow from one replica', async () => {
      const { steps, populations } = await ran(`stop: count(p) > 20000
populations: { p: { count: 1, variables: { age: 0 }, inputs: { age: age + 1 }, divides: { when: 1, child: { age: 0 } } } }`);
      expect([steps, populations[0].count, populations[0].variables.get('p.age').max]).toEqual([
        15, 32768, 15,
      ]);
    });
  },
);

test.runIf(hasGpu)('a GPU gives out the ids of tens of thousands of children in their order', async () => {
  const path = yaml(`steps: 2
precision: f32
populations:
  p:
    count: 20000
    variables: { me: id, mother: -1 }
    divides: { when: id % 7, child: { mother: me, me: id } }`);
  const [gpu, cpu] = [await run(path, { backend: 'gpu' }), await run(path, { backend: 'cpu' })];
  expect(gpu.state.p['p.mother'].length).toBeGreaterThan(60_000);
  expect(gpu.state).toEqual(cpu.state);
});

test('a run that only its stop condition ends says when a population dies out', async () => {
  const text =
    'populations: { p: { count: 3, variables: { e: 1 }, dies: step > 3 } }\nstop: max(p.e) > 2 or step == 9';
  const [endless, bounded] = [await run(yaml(text)), await run(yaml(`steps: 20\n${text}`))];
  expect([endless.steps, endless.notices]).toEqual([
    9,
    [expect.stringContaining('p has died out by step 4,')],
  ]);
  expect(bounded.notices).toEqual([]);
});
