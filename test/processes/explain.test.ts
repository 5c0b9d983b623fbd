import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeTangle } from '../../bench/flat-files.js';
import { assemble } from '../../src/devices/wasm/assemble.js';
import { cli, scratchFolder, xml, yaml } from '../support/run.js';
import { ci, cn, membrane, op, rule, system } from '../support/xml.js';

const EXCHANGE = 'test/cases/exchange.yaml';

const explain = (...args) => cli(['explain', ...args]).stdout;

test('a flat file: its populations, what folded, and why the rest did not', async () => {
  const cell = (n) =>
    membrane(`cell${n}`, { x: n }, [
      rule(op('times', cn(n), ci('x')), [
        [1, 'x'],
        [1, 'pool'],
      ]),
    ]);
  const path = xml(system(membrane('top', { pool: 0 }, [], [cell(2), membrane('odd', { y: 1 }), cell(3)])));
  await expect(explain(path, '--steps', '5')).toMatchFileSnapshot('../snapshots/explain-flat.txt');
  expect(explain(path, '--no-fold')).toContain(
    'Not folded: cell2, odd, cell3.\n    Why: there is --no-fold.',
  );
});

test('a scenario: what crosses the skin, and how often', async () => {
  await expect(explain(EXCHANGE)).toMatchFileSnapshot('../snapshots/explain-exchange.txt');
});

test('expressions keep the parentheses that they need', () => {
  const written =
    '-(p.x - (p.x - 1)) ^ (2 * p.x) / (p.x * -p.x) + if(p.x > 0 and (p.x < 1 or p.x == 5), (p.x ^ 2) ^ 3, 0)';
  const path = yaml(`populations: { p: { count: 1, variables: { x: 0 } } }\nstop: sum(${written})`);
  expect(explain(path)).toContain(`Up to the skin: sum(${written}).`);
});

test('--wat prints a module that assembles', async () => {
  const text = explain(EXCHANGE, '--wat');
  await expect(text).toMatchFileSnapshot('../snapshots/exchange.wat');
  expect(WebAssembly.Module.exports(await assemble(text)).map(({ name }) => name)).toContain('step_0');
});

test('--wgsl prints each kernel', () => {
  expect(explain(EXCHANGE, '--wgsl').match(/^\/\/ ---- population.*/gm)).toEqual([
    '// ---- population 0: initialize ----',
    '// ---- population 0: step ----',
  ]);
});

test('a model that runs from tables shows their interpreters', async () => {
  const path = join(scratchFolder(), 'tangle.xml');
  writeTangle(path, 3000);
  expect(explain(path)).toMatch(/3,000 .* from tables\n/);
  expect(explain(path, '--wgsl')).toContain('the interpreter of its tables');
  expect(WebAssembly.Module.exports(await assemble(explain(path, '--wat')))).toMatchObject([
    { name: 'batch' },
  ]);
});

test('--dot draws the programs', async () => {
  await expect(explain(EXCHANGE, '--dot')).toMatchFileSnapshot('../snapshots/exchange.dot');
});

test("users' names stay text in a graph, and stay out of kernels", () => {
  const name = 'odd&quot;]; \\N &amp;lt; (;';
  const path = xml(system(membrane('m', { [name]: 1 }, [rule(op('sin', ci(name)), [[1, name]])])));
  expect(explain(path, '--dot')).toContain(String.raw`c1v0 [label="m.odd\"]; \\N &amp;lt; (;"];`);
  for (const flag of ['--wat', '--wgsl']) expect(explain(path, flag)).not.toMatch(/odd"|m\.odd/);
});
