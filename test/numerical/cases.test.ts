import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { overridesOfFlags } from '../../src/formats/overrides.js';
import { loadSystem } from '../../src/library/load-system.js';
import { runSystem } from '../../src/library/run-system.js';
import { resultObject } from '../../src/output/json.js';
import { hasGpu, inProcess } from '../support/run.js';

const casesIn = (folder) =>
  JSON.parse(readFileSync(`test/cases/${folder}expected.json`, 'utf8')).map((each) => ({
    ...each,
    args: each.args.with(0, folder + each.args[0]),
  }));

const cases = ['', 'neighbours/'].flatMap(casesIn);

function expectClose(actual, expected, tolerance, path = '') {
  if (typeof expected === 'object') {
    for (const key of Object.keys(expected))
      expectClose(actual[key], expected[key], tolerance, `${path}/${key}`);
  } else if (typeof expected === 'number') {
    expect(Math.abs(actual - expected), path).toBeLessThanOrEqual(
      tolerance * Math.max(1, Math.abs(expected)),
    );
  } else {
    expect(actual, path).toBe(expected);
  }
}

async function printed(file, options) {
  const system = await loadSystem(`test/cases/${file}`, overridesOfFlags(options), () => undefined);
  return resultObject(await runSystem(system, { ...options, agents: inProcess(2), warn: () => undefined }));
}

describe.each([
  ['reference', 'f64', 1e-9],
  ['reference', 'f32', 1e-3],
  ['cpu', 'f64', 1e-9],
  ['gpu', 'f32', 1e-3],
])('%s in %s', (backend, precision, tolerance) => {
  // The interpreter would take half a minute over the large ones.
  const suits = ({ isForF64, isLarge }) =>
    (!isForF64 || precision === 'f64') && !(isLarge && backend === 'reference');
  test.skipIf(backend === 'gpu' && !hasGpu).each(cases.filter(suits))(
    '$args.0',
    async ({ args: [file, , steps], expect: expected, tolerance: own = 0 }) => {
      const options = { backend, precision, steps: steps && Number(steps) };
      if (file === 'ring.yaml' && precision === 'f32') {
        // In step 8 an enzyme exceeds a variable by 1e-11, which f32 cannot see. So compare after step 7.
        const { values, populations } = await printed(file, { steps: 7 });
        return expectClose(await printed(file, { ...options, steps: 7 }), { values, populations }, tolerance);
      }
      expectClose(await printed(file, options), expected, Math.max(own, tolerance));
    },
  );
});
