import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { splitByWeight } from '../../coordinator/numerical/split.js';
import { Agent } from '../../node-agent/agent.js';
import { systemClock } from '../../src/base/timing/clock.js';
import { blockCountIn, blockCountOf, sizeOf } from '../../src/numerical/engines/blocks.js';
import { startInProcessAgents } from '../../src/run/in-process-agents.js';
import { simulatedAgents } from '../simulation/agents.js';
import { VirtualTime } from '../simulation/virtual-time.js';
import { outcome } from '../support/properties.js';
import { hasGpu, run, yaml } from '../support/run.js';
import { coupled } from '../support/small-swarms.js';

const counts = fc.array(fc.integer({ min: 1, max: 2 ** 32 - 1 }), { minLength: 1 });

test('a split covers every block once, and keeps to the weights over all populations', () => {
  const property = fc.property(
    counts,
    fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1 }),
    (counts, weights) => {
      const split = splitByWeight(
        counts.map((count) => ({ count })),
        weights,
      );
      split.forEach((ranges, population) => {
        expect([...ranges.map(({ first }) => first), blockCountOf(counts[population])]).toEqual([
          0,
          ...ranges.map(({ end }) => end),
        ]);
      });
      const perWeight = blockCountIn(split.flat()) / weights.reduce((a, b) => a + b);
      weights.forEach((weight, agent) => {
        const load = split.reduce((sum, ranges) => sum + sizeOf(ranges[agent]), 0);
        expect(Math.abs(load - weight * perWeight)).toBeLessThan(1.5);
      });
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('small populations go round the agents', () => {
  const holders = splitByWeight(Array(4).fill({ count: 1 }), [1, 1, 1]).map((ranges) =>
    ranges.findIndex((range) => sizeOf(range) > 0),
  );
  expect(holders.slice(0, 3).sort()).toEqual([0, 1, 2]);
});

describe('in virtual time, with 12 blocks', () => {
  const path = yaml(`steps: 150
skin: { variables: { m: 0 }, inputs: { m: mean(p.x) } }
populations: { p: { count: 3072, variables: { x: id }, inputs: { x: x / 2 + skin.m } } }`);

  async function runOn(settings, options = {}) {
    const clock = new VirtualTime();
    return clock.run(run(path, { agents: simulatedAgents(clock, settings), clock, ...options }));
  }

  test('an agent at half speed is left a third, after one move', async () => {
    const found = await runOn([{ blockMs: 10 }, { blockMs: 20 }]);
    expect([found.devices, found.time.moves.count]).toEqual([['8 blocks', '4 blocks'], 1]);
    expect(outcome(found)).toEqual(outcome(await run(path)));
  });

  test.each([
    ['the agents are alike', [{ blockMs: 10 }, { blockMs: 10.5 }], {}, [6, 6]],
    ['the weights are right', [{ blockMs: 10, weight: 3 }, { blockMs: 30 }], {}, [9, 3]],
    ['the split is to stay', [{ blockMs: 10 }, { blockMs: 20 }], { balance: 'weight' }, [6, 6]],
    ['the run is nearly over', [{ blockMs: 10 }, { blockMs: 20 }], { steps: 9 }, [6, 6]],
  ])('nothing moves when %s', async (_, settings, options, blocks) => {
    const { devices, time } = await runOn(settings, options);
    expect([devices, time.moves.count]).toEqual([blocks.map((count) => `${count} blocks`), 0]);
  });

  test('a move that does not fit is called off, and the run goes on', async () => {
    const found = await runOn([{ blockMs: 10, mostBlocks: 12 }, { blockMs: 20 }]);
    expect(found.notices).toEqual([expect.stringContaining('the split stays, for want of memory')]);
    expect([found.devices, found.digest]).toEqual([['6 blocks', '6 blocks'], (await run(path)).digest]);
  });

  test('agents that cannot hold what a lost one held end the run', async () => {
    let rounds = 0;
    const faultFor = (kind) => (kind === 'round' && ++rounds === 5 ? 'cut off' : undefined);
    await expect(runOn([{ mostBlocks: 8 }, { faultFor }])).rejects.toThrow(
      'the agents that are left cannot hold the swarm: agent 1 failed during a recovery: it has room for 8 blocks',
    );
  });
});

test.each(['cpu', ...(hasGpu ? ['gpu'] : [])])(
  'a move on %s keeps variables and parameters',
  async (backend) => {
    // The first agent's clock makes it look slow, and the coordinator's makes the run look long.
    const ticking = (stepMs, nowMs = 0) => ({ ...systemClock, nowMs: () => (nowMs += stepMs) });
    const agents = startInProcessAgents([new Agent(ticking(1e4)), new Agent(ticking(10))]);
    const path = coupled();
    const found = await run(path, { backend, agents, clock: ticking(100) });
    expect(found.time.moves.count).toBeGreaterThan(0);
    expect(outcome(found)).toEqual(outcome(await run(path, { backend })));
  },
);
