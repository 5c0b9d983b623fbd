// Trees over bodies that are hard to sort, on the CPU and on the GPU.
import { describe, expect, test } from 'vitest';
import {
  bodiesOf,
  errorsOf,
  pullsIn,
  READS,
  scenarioOf,
  sharesOfError,
  truePulls,
} from '../support/forces.js';
import { hasGpu, inProcess, run, yaml } from '../support/run.js';

describe.each(['cpu', 'gpu'])('on %s', (backend) => {
  const [options, testIfThere] = [{ backend, precision: 'f32' }, test.skipIf(backend === 'gpu' && !hasGpu)];

  testIfThere('a hundred thousand at one point, which a direct sum could not finish', async () => {
    const p = {
      count: 100_000,
      position: ['x', 'y', 'z'],
      variables: { x: 'id == 7', y: 0, z: 0, fx: 0, fy: 0, fz: 0, depth: 0 },
      forces: { pull: { mass: 1e-5, softening: 0.5 } },
      inputs: READS,
    };
    const pulls = pullsIn(
      (
        await run(yaml(JSON.stringify({ steps: 1, populations: { p } })), {
          ...options,
          agents: inProcess(2),
        })
      ).state,
    );
    const [near, far] = [1e-5 / 0.5, 1e-5 / Math.hypot(1, 0.5)];
    expect(pulls[0]).toEqual([expect.closeTo(far / 1.25, 8), 0, 0, expect.closeTo(-99_998 * near - far, 5)]);
    expect(pulls[7]).toEqual([
      expect.closeTo((-99_999 * far) / 1.25, 5),
      0,
      0,
      expect.closeTo(-99_999 * far, 5),
    ]);
  });

  testIfThere('two at one point without softening have no pull, and the others are right', async () => {
    const bodies = bodiesOf('uniform', 2500, 1);
    bodies[9] = [...bodies[8]];
    const pulls = pullsIn((await run(scenarioOf(bodies), options)).state);
    expect([...pulls.keys()].filter((id) => !pulls[id].every(Number.isFinite))).toEqual([8, 9]);
    expect(
      Math.max(...errorsOf(pulls.slice(10, 200), truePulls(bodies, bodies.slice(10, 200)))),
    ).toBeLessThan(1e-3);
  });

  testIfThere.each([
    ['metres and kilograms', 1e11, 1e27],
    ['masses whose sum overflows', 1e10, 1e36],
    ['an atom', 1e-10, 1e-19],
  ])('in the units of %s', async (_, length, mass) => {
    const bodies = bodiesOf('clustered', 2500, 2).map((body) =>
      body.map((value, field) => Math.fround(value * (field < 3 ? length : mass))),
    );
    expect(
      Math.max(...(await sharesOfError(bodies, { softening: length / 1000 }, [1e-3], options))),
    ).toBeLessThan(1);
  });

  testIfThere('a body so far out that its distance has no square', async () => {
    const bodies = bodiesOf('uniform', 2500, 3).with(0, [Math.fround(-1e30), 0, Math.fround(1e25), 1]);
    expect(Math.max(...(await sharesOfError(bodies, {}, [1e-3], options)))).toBeLessThan(1);
  });

  testIfThere('a body far out below the others leaves those to a tree', async () => {
    const bodies = bodiesOf('uniform', 12_000, 3).with(0, [-(2 ** 60), -(2 ** 60), -(2 ** 60), 1]);
    const [{ measured }] = (await run(scenarioOf(bodies, { error: 0.01, softening: 0.01 }), options)).forces;
    // A direct sum would leave only rounding.
    expect(measured.pull.rms).toBeGreaterThan(1e-3);
    expect(measured.pull.rms).toBeLessThan(1e-2);
  });

  testIfThere('a mass that is NaN reaches every body, on every agent', async () => {
    const p = {
      count: 2500,
      position: ['x', 'y'],
      variables: { x: 'uniform(0, 1)', y: 'uniform(0, 1)', f: 0 },
      forces: { pull: { mass: 'sqrt(if(id == 7, -1, 1))' } },
      inputs: { f: 'pull.x' },
    };
    const { state } = await run(yaml(JSON.stringify({ steps: 1, populations: { p } })), {
      ...options,
      agents: inProcess(3),
    });
    expect([...state.p['p.f'].keys()].filter((id) => !Number.isNaN(state.p['p.f'][id]))).toEqual([7]);
  });

  testIfThere('a grid on itself, with more agents than it has blocks', async () => {
    const p = {
      grid: [50, 44],
      variables: { q: 'sin(id)', f: 0 },
      forces: { pull: { mass: 'q' } },
      inputs: { f: 'pull.x' },
    };
    const path = yaml(JSON.stringify({ steps: 2, populations: { p } }));
    const { state, digest } = await run(path, options);
    const bodies = state.p['p.q'].map((q, id) => [id % 50, Math.floor(id / 50), 0, q]);
    expect(state.p['p.f'][1234]).toBeCloseTo(truePulls(bodies, [bodies[1234]])[0][0], 2);
    if (backend === 'cpu')
      expect((await run(path, { ...options, agents: inProcess(11) })).digest).toBe(digest);
  });
});
