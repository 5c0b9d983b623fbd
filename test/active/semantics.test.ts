// What a step of active membranes does, worked out from the rules, on every engine.
import { describe, expect, test } from 'vitest';
import { chooseEngine } from '../../coordinator/active/demands.js';
import { runOf } from '../../coordinator/active/dynamics.js';
import { ReferenceMembranes } from '../../src/active/engines/reference-engine.js';
import { startInProcessAgents } from '../../src/run/in-process-agents.js';
import { history, loadActive, pli, tinyAgents } from '../support/active.js';
import { agentWith, hasGpu, inProcess } from '../support/run.js';

const runPli = async (body, options = {}) => history(await loadActive(pli(body), options), options);

/** After each step, up to the halt. */
const stepsOf = async (body, options) => (await runPli(body, options)).configurations.slice(1);

const FLAT = {
  'an evolution takes every copy, and its products wait for the next step': [
    "@mu = [[a*3]'2]'1; [a --> b*2, c]'2; [b --> #]'2;",
    ['[[b*6 c*3]2]1', '[[c*3]2]1'],
  ],
  'one other rule in a step, the first that was declared': [
    "@mu = [[a*2, b]'2]'1; [b]'2 --> []x; [a]'2 --> []y;",
    ['[x [a*2]2]1', '[x y [a]2]1', '[x y*2 []2]1'],
  ],
  'a rule before an evolution gets one copy, and one after it gets none': [
    "@mu = [[a*3]'2 [a*3]'3]'1; [a]'2 --> []x; [a --> b]'2; [a --> b]'3; [a]'3 --> []y;",
    ['[x [b*2]2 [b*3]3]1'],
  ],
  'rules match the charge from before the step, and none means neutral': [
    "@mu = [+[a, b]'2]'1; +[a]'2 --> []x; +[b --> c]'2; [c --> d]'2; +[c --> e]'2;",
    ['[x [c]2]1', '[x [d]2]1'],
  ],
  'evolution comes before division, and the second daughter follows the first': [
    "@mu = [[a, b]'2 []'3]'1; [a]'2 --> +[x] -[y]; [b --> c]'2;",
    ['[+[c x]2 -[c y]2 []3]1'],
  ],
  'evolution comes before dissolution': ["@mu = [[a, b*2]'2]'1; [a]'2 --> x; [b --> c]'2;", ['[c*2 x]1']],
  'children come before the skin, and siblings in their order': [
    "@mu = [a*2 []'2 []'2 []'2]'1; [a --> x]'1; a []'2 --> +[b];",
    ['[+[b]2 +[b]2 []2]1'],
  ],
  'who finds one object gone takes the next, or a rule of its own': [
    "@mu = [a, b [c]'2 [c]'2 [c]'2]'1; a []'2 --> +[a]; b []'2 --> +[b]; [c]'2 --> -[]x;",
    ['[x +[a c]2 +[b c]2 -[]2]1'],
  ],
  'an evolution that sets the charge is no obstacle to another rule': [
    "@mu = [[a*2, b, c]'2]'1; [a]'2 --> +[x]'2; [b]'2 --> []y; +[c --> d]'2;",
    ['[y +[c x*2]2]1', '[y +[d x*2]2]1'],
  ],
  'the skin sends out one object in a step, and never divides, dissolves or takes in': [
    "@mu = [a*2, b]'1; [b]'1 --> #; [b]'1 --> [b] [b]; a []'1 --> [c]; [a]'1 --> []a;",
    ['[a b]1 a', '[b]1 a*2'],
  ],
  'entries of one object are merged, and counts grow past a narrow entry': [
    "@mu = [[a, t{0}]'2]'1; [a --> b, c]'2; [b --> a]'2; [c --> a]'2; [t{k} --> t{k+1}]'2 : 0 <= k < 61; [t{61}]'2 --> #;",
    expect.arrayContaining([`[a*${2 ** 31}]1`]),
  ],
};

describe.each(['reference', 'cpu', ...(hasGpu ? ['gpu'] : [])])('on %s', (backend) => {
  test.each(Object.entries(FLAT))('%s', async (_, [body, expected]) => {
    expect(await stepsOf(body, { backend, agents: inProcess(backend === 'gpu' ? 1 : 2) })).toEqual(expected);
  });

  test('a count past the limit is an error that names the object and the step', async () => {
    const [step, limit] = backend === 'reference' ? [53, '9,007,199,254,740,991'] : [32, '4,294,967,295'];
    await expect(runPli("@mu = [[a]'2]'1; [a --> a*2]'2;", { backend })).rejects.toThrow(
      `at step ${step}, the count of a is past the limit of ${limit}`,
    );
  });

  test('so is one that only its parts pass together', async () => {
    const run = runPli("@mu = [[a*3000000000, b*3000000000]'2]'1; [a --> c]'2; [b --> c]'2;", { backend });
    if (backend === 'reference') expect((await run).configurations[1]).toBe('[[c*6000000000]2]1');
    else await expect(run).rejects.toThrow('at step 1, the count of c is past the limit');
  });

  test('the digest tells objects apart, also where the count is a large power of two', async () => {
    const body = "@mu = [[x*2147483648]'2]'1; [x --> y]'2;";
    const [before, after] = [await runPli(body, { backend, steps: 0 }), await runPli(body, { backend })];
    expect(before.digest).not.toBe(after.digest);
    expect(after.digest).toBe((await runPli(body)).digest);
  });

  test('the skin adds up what its children leave in more than 32 bits', async () => {
    const body =
      "@mu = [[a*4000000000, d{0}]'2]'1; [d{k}]'2 --> [d{k+1}] [d{k+1}] : 0 <= k < 9; [d{9}]'2 --> #;";
    expect([...(await runPli(body, { backend })).skin]).toEqual([['a', 512 * 4e9]]);
  });

  test('thousands of different objects reach the skin in one step', async () => {
    const { skin } = await runPli("@mu = [[d]'2]'1; @ms(2) += a{i}*i : 1 <= i <= 3000; [d]'2 --> #;", {
      backend,
    });
    expect([...skin]).toEqual(Array.from({ length: 3000 }, (_, rank) => [`a{${rank + 1}}`, rank + 1]));
  });
});

test.each(
  Object.entries({
    'a membrane is copied with its children, after their step': [
      "@mu = [[a [b]'3]'2]'1; [a]'2 --> +[x] -[y]; [b]'3 --> [c] [d];",
      ['[+[x [c]3 [d]3]2 -[y [c]3 [d]3]2]1'],
    ],
    "children take a dissolved membrane's place": [
      "@mu = [[]'5 [a []'3 []'4]'2 []'6]'1; [a]'2 --> #;",
      ['[[]5 []3 []4 []6]1'],
    ],
    'dissolutions cascade in one step': [
      "@mu = [[a [b, c []'4]'3]'2]'1; [a]'2 --> x; [b]'3 --> y;",
      ['[c x y []4]1'],
    ],
    'a child sends in and another out while their parent dissolves': [
      "@mu = [[a, b []'3 [c]'4]'2]'1; [a]'2 --> #; b []'3 --> [x]; [c]'4 --> []y;",
      ['[y [x]3 []4]1'],
    ],
    "a child takes the object that its parent's rule wanted": [
      "@mu = [b [a []'3]'2]'1; [a]'2 --> #; b []'2 --> +[b]; a []'3 --> [x];",
      ['[+[b [x]3]2]1'],
    ],
  }),
)('%s', async (_, [body, expected]) => {
  const { configurations, notices } = await runPli(body, { backend: 'auto', agents: inProcess(2) });
  expect(configurations.slice(1)).toEqual(expected);
  expect(notices).toEqual([
    'auto picked the reference backend, since membrane 2 has membranes inside, and the fast engines take only a skin and its children',
  ]);
  await expect(runPli(body, { backend: 'cpu' })).rejects.toThrow(
    'the cpu backend cannot run this system: membrane 2 has',
  );
});

test('the check for a halt is no step', async () => {
  const body = "@mu = [[a]'2]'1; [a --> b]'2; [b --> c]'2;";
  const endings = await Promise.all([0, 1, 2, 3].map((steps) => runPli(body, { steps })));
  expect(endings.map(({ steps, ended }) => `${steps} ${ended}`)).toEqual([
    '0 steps',
    '1 steps',
    '2 halted',
    '2 halted',
  ]);
  expect(await runPli("@mu = []'1;", { backend: 'cpu' })).toMatchObject({
    steps: 0,
    ended: 'halted',
    membranes: 1,
  });
});

describe('random choices', () => {
  const outcomes = async (body) => {
    const job = await loadActive(pli(body), { choice: 'random' });
    const counts = {};
    for (let seed = 0; seed < 90; seed++) {
      const last = (await history({ ...job, seed })).configurations.at(-1);
      counts[last] = (counts[last] ?? 0) + 1;
    }
    return counts;
  };
  const expectEven = (counts, expected) => {
    expect(Object.keys(counts).sort()).toEqual(expected.sort());
    for (const count of Object.values(counts)) expect(count).toBeGreaterThan(45 / expected.length);
  };

  test('any rule may win', async () => {
    const counts = await outcomes("@mu = [[a]'2]'1; [a --> b]'2; [a]'2 --> []c; [a]'2 --> d;");
    expectEven(counts, ['[[b]2]1', '[c []2]1', '[d]1']);
  });

  test('a parent may win against its child', async () => {
    expectEven(await outcomes("@mu = [a []'2]'1; [a --> b]'1; a []'2 --> [c];"), ['[b []2]1', '[[c]2]1']);
  });

  test('any sibling may win', async () => {
    const counts = await outcomes("@mu = [a []'2 []'2 []'2]'1; a []'2 --> +[b];");
    expectEven(counts, ['[+[b]2 []2 []2]1', '[[]2 +[b]2 []2]1', '[[]2 []2 +[b]2]1']);
  });

  test.each([200, 1e12])('%d copies are dealt among the evolutions, and none is lost', async (copies) => {
    const { skin } = await runPli(`@mu = [a*${copies}]'1; [a --> b]'1; [a --> c]'1;`, { choice: 'random' });
    expect(skin.get('b') + skin.get('c')).toBe(copies);
    expect(Math.abs(skin.get('b') / copies - 0.5)).toBeLessThan(0.1);
  });

  test('a seed keeps its draws in every release', async () => {
    const body =
      "@mu = [x*2 [a*9]'2 [a*9]'2 [a*9]'2]'1; [a --> b]'2; [a --> c]'2; [a]'2 --> +[]y; x []'2 --> -[x];";
    expect((await stepsOf(body, { choice: 'random', seed: 7 }))[0]).toMatchInlineSnapshot(
      `"[y +[b*4 c*4]2 -[b*4 c*5 x]2 -[b*3 c*6 x]2]1"`,
    );
  });
});

test.each(['reference', 'cpu', ...(hasGpu ? ['gpu'] : [])])(
  'random choices on %s do not depend on the order in which objects and labels are first written',
  async (backend) => {
    const rules = "[coin --> heads]'cell; [coin --> tails]'cell; [tag --> up]'cell; [tag --> down]'cell;";
    const starts = [
      "@mu = [[]'cell]'skin; @ms(cell) = coin*200, tag*90;",
      "@mu = [[]'cell]'skin; @ms(cell) = tag*90, coin*200;",
      "@ms(cell) = tails, unused; @ms(cell) = coin*200, tag*90; @mu = [[]'cell]'skin;",
    ];
    for (const start of starts)
      expect(await stepsOf(`${start} ${rules}`, { backend, choice: 'random', seed: 1 })).toEqual([
        '[[down*46 heads*107 tails*93 up*44]cell]skin',
      ]);
  },
);

describe('an estimate that is cut off', () => {
  const wide = (genes, rule) => `@mu = [[split]'bud]'jar; @ms(bud) += gene{k} : 1 <= k <= ${genes};
    [gene{k} --> gene{k}]'bud : 1 <= k <= ${genes}; ${rule};`;
  const choose = async (body, steps) =>
    chooseEngine(runOf(await loadActive(pli(body))), steps, async () => true);

  test.each([
    [4000, 20, 'gpu'],
    [10_000, 20, 'gpu'],
    [10_000, 2 ** 32 - 1, 'gpu'],
    [10_000, 12, 'cpu'],
  ])('goes on growing: %i objects for %i steps take the %s', async (genes, steps, backend) => {
    expect((await choose(wide(genes, "[split]'bud --> [split] [split]"), steps)).backend).toBe(backend);
  });

  test('and has seen no growth speaks only of the steps that it saw', async () => {
    expect(await choose(wide(10_000, "[split]'bud --> [] []"), 1e6)).toEqual({
      backend: 'cpu',
      why: 'its first steps are too small to gain from a GPU',
    });
  });
});

describe('growth', () => {
  const FOREVER = "@mu = [[a]'2]'1; [a]'2 --> [a] [a];";

  test('--max-membranes', async () => {
    expect((await runPli(FOREVER, { maxMembranes: 17, steps: 4 })).peakMembranes).toBe(17);
    await expect(runPli(FOREVER, { maxMembranes: 16 })).rejects.toThrow(
      'step 4 has 17 membranes, and --max-membranes allows 16',
    );
  });

  test('the cpu engine ends before its memory does', async () => {
    await expect(
      runPli(FOREVER, { backend: 'cpu', threads: 1, agents: tinyAgents(1, 200_000), watch: undefined }),
    ).rejects.toThrow(
      /^the system had [\d,]+ membranes, and outgrew its memory: agent 1 failed at step \d+: they need .* may use 200 kB/,
    );
  });

  test('so does the reference, also where one step multiplies a tree many times', async () => {
    const openActive = { reference: async (setup) => new ReferenceMembranes(setup, 1e6) };
    const agents = startInProcessAgents([agentWith({ active: openActive })]);
    const nested = `@mu = [${'[a '.repeat(60)}${"]'2".repeat(60)}]'1; [a]'2 --> [a] [a];`;
    await expect(runPli(nested, { agents })).rejects.toThrow(
      'failed at step 1: the reference engine may use 1 MB',
    );
  });

  test('the split is evened out as membranes divide, and again when they dissolve', async () => {
    const { splits, time } = await runPli(
      `@mu = [[start]'2]'1; [start]'2 --> +[d{0}] -[d{0}];
      { +[d{k}]'2 --> +[d{k+1}] +[d{k+1}]; -[d{k}]'2 --> -[d{k+1}] -[d{k+1}]; } : 0 <= k < 8;
      +[d{8}]'2 --> #; -[d{k} --> d{k+1}]'2 : 8 <= k <= 9;`,
      { backend: 'cpu', agents: inProcess(3) },
    );
    for (const step of [9, 11])
      expect(Math.max(...splits[step]) / Math.min(...splits[step])).toBeLessThan(1.15);
    expect(splits[10][0]).toBe(0);
    expect(time.moves.count).toBeGreaterThan(1);
  });

  test('what crosses the network in a step does not grow with the membranes', async () => {
    const bytesWith = async (doublings) => {
      const body = `@mu = [[d{0}]'2]'1; [d{k}]'2 --> [d{k+1}] [d{k+1}] : 0 <= k < ${doublings};
        [d{${doublings}}]'2 --> []out; out []'2 --> [d{${doublings}}];`;
      const { time } = await runPli(body, {
        backend: 'cpu',
        agents: inProcess(2),
        steps: 40,
        watch: undefined,
      });
      expect(time.rounds).toBe(40);
      return time.bytesUp + time.bytesDown;
    };
    expect(await bytesWith(14)).toBeLessThan(1.1 * (await bytesWith(4)));
  });
});
