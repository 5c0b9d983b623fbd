// What the property tests share.
import fc from 'fast-check';
import { expect } from 'vitest';
import { run, yaml } from './run.js';

export const check = (arbitrary, numRuns, property) =>
  fc.assert(fc.asyncProperty(arbitrary, property), { seed: 20260, numRuns, endOnFailure: true });

export const distance = (a, b) => Math.abs(a - b) / Math.max(1, Math.abs(b));

/** All that may not depend on where and how a scenario ran. */
export const outcome = ({ digest, values, populations, records, state, steps }) => ({
  digest,
  values,
  populations,
  records,
  state,
  steps,
});

export async function expectOneOutcome(scenario, base, variants) {
  const path = yaml(JSON.stringify(scenario));
  const expected = outcome(await run(path, base));
  for (const variant of variants)
    expect(outcome(await run(path, { ...base, ...variant() }))).toEqual(expected);
}
