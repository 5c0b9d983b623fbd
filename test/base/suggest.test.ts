import { expect, test } from 'vitest';
import { nearest } from '../../src/base/suggest.js';
import { refusal, yaml } from '../support/run.js';

const KNOWN = 'log10 sin sign tan cos mean sum gain x p.x min_speed populations'.split(' ');

test.each([
  ['maen', 'mean'],
  ['smu', 'sum'],
  ['X', 'x'],
  ['gains', 'gain'],
  ['gan', 'gain'],
  ['gaim', 'gain'],
  ['minspeed', 'min_speed'],
  ['poplations', 'populations'],
  ['popultaions', 'populations'],
])('%s is a typo of %s', (typed, meant) => expect(nearest(typed, KNOWN)).toBe(meant));

test.each(['log1p', 'std', 'median', 'tanh', 'cot', 'y', 'p.y', 'max_speed'])('%s is another word', (typed) =>
  expect(nearest(typed, KNOWN)).toBeUndefined(),
);

test.each(['var', 'median'])('for %s, the functions that there are get listed', async (name) => {
  const path = yaml(`populations: { p: { count: 1, variables: { x: 0 } } }\nstop: ${name}(p.x)`);
  expect(await refusal(path)).toMatch(/Known here: (?=.*\bmean\b)(?=.*\bsqrt\b)/);
});
