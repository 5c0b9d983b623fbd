import { expect, test } from 'vitest';
import { refusal, yaml } from '../../support/run.js';
import { cn, membrane, rule, system } from '../../support/xml.js';

const MODEL = system(
  membrane(
    'm',
    { fed: 0 },
    [rule(cn(1), [[1, 'fed']])],
    [membrane('left', { speed: 0 }), membrane('right', { speed: 0 })],
  ),
);

const base = (population = '', top = '') => `skin:
  variables: { food: 0 }
populations:
  q: { count: 2, variables: { x: 0, z: 0 } }
  p:
    model: m.xml
    count: 10
    variables: { x: 0, gain: 1 }
    ${population}
${top}`;

const input = (expression) => base(`inputs:\n      x: ${expression}`);
const program = (text, more = '') => base(`programs:\n      - ${text}\n    ${more}`);
const refused = (text, overrides) => refusal(yaml(text, { 'm.xml': MODEL }), overrides);

test.each([
  ['populations: { p: { table: "" } }', '1:28', 'is an empty path'],
  ['', '1:1', 'has no "populations"'],
  ['- a', '1:1', 'must be a mapping'],
  ['a: [1', '1:6', 'malformed YAML'],
  ['steps:\u00a01\nseed: 2', '1:1', 'a no-break space'],
  ['steps: *n', '1:8', 'no anchor "n"'],
  ['steps: 1\n---\nsteps: 2', '2:1', 'more than one YAML document'],
  [`steps: ${'['.repeat(20_000)}`, '1:', 'nested too deeply'],
  ['version: 2\nnew: 1', '1:10', 'version 1, not "2"'],
  [base('', 'stpes: 3'), '10:1', 'Did you mean "steps"?'],
  [base('constant: [x]'), '9:5', 'Did you mean "constants"?'],
  [base('count: 3'), '9:5', '"count" is given twice'],
  [base('', 'steps: 1.5'), '10:8', 'whole number from 0 to 4294967295'],
  [base('', 'steps: 4294967296'), '10:8', 'whole number'],
  [base('', 'steps: 1,000'), '10:8', '1_000_000'],
  [base('', 'steps: 1.000'), '10:8', '1_000_000'],
  [base('', 'steps:'), '10:1', 'has no value'],
  [base('', 'precision: f16'), '10:12', 'f64 or f32'],
  [base('constants: gain'), '9:16', 'must be a list'],
  ['populations: { p: { variables: { x: 1 } } }', '1:16', 'has no count'],
  ['populations: { skin: { count: 1 } }', '1:16', 'cannot name a population'],
  ['populations: { p: { count: 1, model: gone.xml } }', '1:38', 'cannot read gone.xml: no such file'],
  ['populations: { p: { count: 1, variables: { step: 1 } } }', '1:44', 'cannot name a variable'],
  ['populations: { p: { count: 1, variables: { a: b, b: 1 } } }', '1:47', 'no initial value yet'],
  ['populations: { p: { count: 1, variables: { a: step } } }', '1:47', 'only inputs, stop, record and view'],
  [base('inputs: { x: uniform(0, 1) }'), '9:18', 'Quote it'],
  [base('inputs: { y: 1 }'), '9:15', 'unknown variable "y"'],
  [base('inputs: { x: 1, m.x: 2 }'), '9:21', 'already set'],
  [base('inputs: { gain: 1 }\n    constants: [gain]'), '9:15', 'cannot be an input'],
  [base('constants: [fed]'), '9:17', 'a program of the model feeds it'],
  [input('2 * gian'), '10:14', 'Did you mean "gain"?'],
  [input('"2 * gian"'), '10:15', 'unknown variable'],
  [input('>-\n        1 +\n        2 * gian'), '12:13', 'unknown variable'],
  [input('speed'), '10:10', 'it could be left.speed, right.speed'],
  [input('food'), '10:10', 'write skin.food'],
  [input('skin.fod'), '10:10', 'Did you mean "skin.food"?'],
  [input('q.z'), '10:10', 'each replica of q has its own'],
  [input('mean(x)'), '10:10', "belongs in the skin's inputs"],
  [input('sine(x)'), '10:10', 'Did you mean "sin"?'],
  [input('clamp(x, 1)'), '10:10', 'clamp takes 3 arguments, not 2'],
  [input('uniform(0, 1, 0.5)'), '10:24', 'must be a whole number'],
  [input('count(r)'), '10:16', 'unknown population "r"'],
  [input('x ** 2'), '10:12', 'Write "^"'],
  [input('2x'), '10:11', 'expected an operator, but found "x"'],
  [input('(x + 1'), '10:16', 'expected ")", but found the end'],
  [input('0 < x < 1'), '10:16', 'do not chain'],
  [input(`${'('.repeat(50_000)}x`), '10:', 'deeper than the limit'],
  [input(Array(5000).fill('x').join('+')), '10:', 'deeper than the limit'],
  [program('x + 1'), '10:14', '"->"'],
  [program('x ->'), '10:13', 'expected a target'],
  [program('x -> 1|x + -1|gain'), '10:11', 'add up to 0'],
  [program('x -> gain|x'), '10:14', 'a coefficient is a number'],
  [program('x -> q.z'), '10:14', 'only through the skin'],
  [program('x -> gain', 'constants: [gain]'), '10:14', 'cannot be a target'],
  [program('skin.food -> x'), '10:9', "only a population's inputs read the skin"],
  [program('id -> x'), '10:9', 'cannot be read here'],
  [program('uniform(0, 1) -> x'), '10:9', 'cannot stand in a program'],
  [base('', 'stop: p.x > 1'), '10:7', 'mean(p.x)'],
  [base('', 'stop: mean(x)'), '10:12', 'it could be q.x, p.m.x'],
  [base('', 'stop: mean(p.x + q.x)'), '10:18', 'covers one population'],
  [base('', 'stop: mean(p.x - food)'), '10:18', 'reads replicas, not the skin'],
  [base('', 'stop: mean(p.x - mean(p.x))'), '10:18', 'inside another'],
  [base('', 'stop: mean(p.x * normal(0, 1))'), '10:18', 'cannot stand in an aggregate'],
  [base('', 'stop: sum(1)'), '10:7', 'names no population'],
  [base('', 'record: { every: 0 }'), '10:18', 'from 1 to'],
  [
    base('', 'record: { traces: { p: { replicas: [-1] } } }'),
    '10:37',
    'a replica of p must be a whole number',
  ],
])('case %#', async (text, place, message) => {
  const printed = await refused(text);
  expect(printed).toMatch(new RegExp(`^s.yaml:${place}`));
  expect(printed).toContain(message);
});

test.each([
  [{ set: ['gain'] }, '--set gain: expected NAME=VALUE'],
  [{ set: ['gian=1'] }, '--set gian=1: unknown variable "gian"\nDid you mean "gain"?'],
  [{ set: ['x=1'] }, 'it could be q.x, p.m.x'],
  [{ set: ['gain=0,5'] }, '--set gain=0,5: expected an operator'],
  [{ replicas: ['5'] }, '--replicas q=5'],
  [{ replicas: ['r=5'] }, 'unknown population "r"'],
  [{ replicas: ['p=-1'] }, 'from 0 to 4294967295'],
  [{ replicas: ['0'] }, 'from 1 to 4294967295'],
  [{ steps: undefined }, '--steps'],
])('flags %j', async (overrides, message) => {
  expect(await refused(base(), overrides)).toContain(message);
});
