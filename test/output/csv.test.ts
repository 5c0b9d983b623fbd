import { expect, test } from 'vitest';
import { csvLine } from '../../src/output/csv.js';

test('no number is written as digits that a 64-bit integer cannot hold', () => {
  expect(csvLine([2 ** 53, 2 ** 63, -1e20, 1e21, -Infinity, NaN])).toBe(
    '9007199254740992,9.223372036854776e+18,-1e+20,1e+21,-inf,NaN\n',
  );
});
