import { describe, expect, test } from 'vitest';
import { outcome } from '../../support/properties.js';
import { errorsOf, hasGpu, inProcess, pep, pepText, refusal, run, write, yaml } from '../../support/run.js';

const valuesOf = async (bodies, options = {}, order = undefined) =>
  (await run(pep(bodies, order), { steps: 1, ...options })).values;

test.each([
  ['2^3^2', 64],
  ['~2^2', 4],
  ['-2^2', -4],
  ['2^-1 * 3', 1.5],
  ['10 - 4 - 3 + 2', 5],
  ['24 / 4 / 3 * 5', 10],
  // These two round otherwise from the left.
  ['0.1 + 0.2 - 0.3', 0.1 + (0.2 - 0.3)],
  ['0.1 * 3 / 3', 0.1],
  ['1 == 2 < 3', 1],
  ['3 < 2 == 0', 1],
  ['(a >= 2) + (a != 2) + (a <= 1)', 1],
  ['min((a) (b)) + max(a, b) * 10', 32],
  ['1 + a min b', 3],
  ['a max (b) * 2', 6],
  ['min((b) min((a) (1)))', 1],
  ['max(min(a, b) -1, ~5)', 1],
  ['max (a) (b)', 3],
  ['sqrt 16 + abs(~a)^2', 8],
  ['maxSpeed + cost + log', 12],
  ['1e3 + .5 + 2.', 1002.5],
  ['sind(30) + cosd(60) + tand(45) + cotd(45)', expect.closeTo(3, 14)],
  ['asind(1) + acosd(1) + atand(1) + acotd(1) + atan2d((1) (0))', expect.closeTo(270, 12)],
  [
    'cot(1) + acot(2) + log(exp(2)) + log2(8) + log10(100)',
    expect.closeTo(1 / Math.tan(1) + Math.atan(0.5) + 7, 14),
  ],
  [Array(5000).fill('a').join(' + '), 10_000],
])('the production %#', async (production, value) => {
  const body = `var = {a, b, maxSpeed, cost, log, r}; var0 = (2, 3, 3, 4, 5); pr = {${production} -> 1|r};`;
  expect((await valuesOf({ m: body }))['m.r']).toEqual(value);
});

test('a function that binds looser than a min after it is read as PeP does, with a warning', async () => {
  const { values, warnings } = await run(pep({ m: 'var = {r}; pr = {abs(~3) min 2 -> r};' }), { steps: 1 });
  expect([values['m.r'], warnings]).toEqual([3, [expect.stringContaining('abs(a min b)')]]);
});

test('lists take either bracket and may be short, and a value may have any sign', async () => {
  expect(await valuesOf({ o: '', 1: 'var0 = {-1, ~2, 1e2}; var = (a, b, c, d); E = {}; E0 = ();' })).toEqual({
    ...{ '1.a': -1, '1.b': -2, '1.c': 100, '1.d': 0 },
  });
});

test('names are global, the first declaration wins, and var wins over E', async () => {
  const path = pep({
    m: 'E = {y}; E0 = (7); var = {x}; var0 = (1);',
    n: 'var = {x, y}; var0 = (5, 2); pr = {x + y -> 1|y};',
  });
  const { values, warnings } = await run(path, { steps: 1, set: ['x=10'] });
  expect(values).toEqual({ 'm.x': 0, 'n.y': 12 });
  expect(warnings).toEqual([
    'this value is not used: "x" means m.x',
    'this value is not used: "y" means n.y',
  ]);
});

test('shares are added in the order of H', async () => {
  const bodies = { m: 'var = {r}; pr = {1 -> r};', a: 'pr = {1e17 -> r};', b: 'pr = {~1e17 -> r};' };
  expect(await valuesOf(bodies)).toEqual({ 'm.r': 0 });
  expect(await valuesOf(bodies, {}, ['a', 'b', 'm'])).toEqual({ 'm.r': 1 });
});

test('an enzyme is tested without absolute values, and fires a program that has no variables', async () => {
  const programs = 'pr = {x [e -> ] 1|a}; pr = {7 [e -> ] 1|b}; pr = {y [e -> ] 1|c}; pr = {9 -> 1|d};';
  expect(
    await valuesOf({ m: `var = {x, y, a, b, c, d}; var0 = (-5, 1); E = {e}; E0 = (1); ${programs}` }),
  ).toEqual({
    ...{ 'm.x': 0, 'm.y': 1, 'm.a': -5, 'm.b': 7, 'm.c': 0, 'm.d': 9, 'm.e': 1 },
  });
});

test('an enzyme in a membrane without E is ignored', async () => {
  const { values, warnings } = await run(pep({ m: 'var = {x, r}; var0 = (5); pr = {x [e -> ] 1|r};' }), {
    steps: 1,
  });
  expect([values['m.r'], warnings]).toEqual([5, [expect.stringContaining('"e" is ignored')]]);
});

describe('a membrane without enzymes fires one of its programs', () => {
  const counting = (names) => `var = {${names}}; ${names.map((name) => `pr = {1 -> ${name}};`).join('')}`;
  const bodies = { m: counting(['a', 'b', 'c']), n: counting(['d', 'e', 'f']) };

  test('evenly, by the seed, and apart from the other membranes', async () => {
    const [a, b, c, d] = Object.values(await valuesOf(bodies, { steps: 3000 }));
    expect([a + b + c, a === d]).toEqual([3000, false]);
    for (const count of [a, b, c]) expect(Math.abs(count - 1000)).toBeLessThan(100);
    expect((await valuesOf(bodies, { steps: 3000, seed: 1 }))['m.a']).not.toBe(a);
  });

  test("alike on every backend and split, and never one of the scenario's", async () => {
    const path = yaml(
      'populations: { p: { model: m.pep, count: 600, variables: { n: 0 }, programs: [1 -> n] } }',
      {
        'm.pep': pepText(bodies),
      },
    );
    const expected = await run(path, { steps: 9 });
    expect(new Set(expected.state.p['m.n'])).toEqual(new Set([9]));
    expect(new Set(expected.state.p['m.a']).size).toBeGreaterThan(4);
    expect(outcome(await run(path, { steps: 9, backend: 'cpu', agents: inProcess(3) }))).toEqual(
      outcome(expected),
    );
    expect((await run(path, { steps: 9, backend: hasGpu ? 'gpu' : 'cpu', precision: 'f32' })).state).toEqual(
      expected.state,
    );
  });
});

test('children that are alike fold, and keep their rule for enzymes', async () => {
  const child = (n) => [
    `c${n}`,
    `var = {x${n}}; var0 = (${-n}); E = {e${n}}; pr = {sind(x${n}) [e${n} -> ] 1|x${n}};`,
  ];
  const path = pep({
    m: '',
    ...Object.fromEntries(
      [30, 90, -90].map((n, rank) => child(rank).map((text) => text.replace(/\(-?\d\)/, `(${-n})`))),
    ),
  });
  const { job, values } = await run(path, { steps: 1 });
  expect([job.swarm.populations[0].count, values['c0.x0'], values['c1.x1'], values['c2.x2']]).toEqual([
    3,
    expect.closeTo(-0.5, 15),
    -1,
    90,
  ]);
});

test('--randomize leaves the size of a degree alone', async () => {
  const { state } = await run(pep({ m: 'var = {r}; pr = {atand(r / r) -> r};' }), {
    steps: 1,
    replicas: ['9'],
    randomize: true,
  });
  expect(new Set(state.replica['m.r'])).toEqual(new Set([45]));
});

test.each([
  ['a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['a comment in Latin-1', (text) => Buffer.concat([Buffer.from('# größe\n', 'latin1'), Buffer.from(text)])],
])('a file may have %s', async (_, saved) => {
  const path = write({
    'M.PEP': saved(`# größe }\n${pepText({ m: 'var = {größe}; pr = {2 -> größe}; # pr = {\n' })}`),
  });
  expect((await run(path, { steps: 1 })).values).toEqual({ 'm.größe': 2 });
});

test.each([
  ['var = {x}; pr = {xx -> 1|x};', '3:24: unknown variable "xx"'],
  ['var = {x}; pr = {x ** 2 -> 1|x};', '3:26: expected an operator'],
  ['var = {x}; pr = {(x -> 1|x};', '3:27: expected an operator or ")"'],
  ['var = {x}; pr = {floor(x) -> 1|x};', '3:24: unknown function "floor"'],
  ['var = {x}; pr = {min(x) -> 1|x};', '3:24: min takes two arguments, not 1'],
  ['var = {x}; pr = { -> 1|x};', '3:25: expected a number, a name or "("'],
  ['var = {x}; pr = {x -> 0|x};', '3:26: the repartition coefficients add up to 0'],
  ['var = {x}; var0 = (1,5);', '3:28: there is no variable for this value'],
  ['var = {x, y}; var0 = (1-2);', '3:30: expected ","'],
  ['vars = {x};', '3:7: unknown key "vars"'],
  [`var = {x}; pr = {${'('.repeat(5000)}x -> x};`, 'nested deeper than the limit'],
  [`var = {x}; pr = {${'sin '.repeat(5000)}x -> x};`, 'nested deeper than the limit'],
  [`var = {x}; pr = {${'x - '.repeat(5000)}x -> x};`, 'nested deeper than the limit'],
])('the error %#', async (body, message) => {
  expect(await refusal(pep({ m: body }))).toContain(message);
});

test('H and the membranes must agree, and the file has no length', async () => {
  expect(await errorsOf(pep({ m: '', n: '' }, ['m', 'k']))).toEqual([
    'm.pep:4:1: the membrane "n" is not listed in H',
    'm.pep:2:8: the membrane "k" is not defined',
  ]);
  expect(await refusal(pep({ m: '' }), { steps: undefined })).toContain('Pass --steps N.');
});
