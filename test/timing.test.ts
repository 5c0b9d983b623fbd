import { expect, test } from 'vitest';
import { Pacer } from '../coordinator/pacer.js';
import { splitByWeight } from '../coordinator/split.js';
import { Agent } from '../node-agent/agent.js';
import { backends } from '../src/backends/open.js';
import { compile } from '../src/compiler/compile.js';
import { loadJob } from '../src/formats/load.js';
import { startInProcessAgents } from '../src/run/in-process-agents.js';
import { systemClock } from '../src/timing/clock.js';
import { run, yaml } from './support/run.js';

test("a kernel's time is compute, the coordinator's is skin, and neither is anything else", async () => {
  let nowMs = 0;
  const clock = { ...systemClock, nowMs: () => nowMs };
  async function reference(setup, timer) {
    const partition = await backends.open.reference(setup, timer);
    const original = partition.run.bind(partition);
    return Object.assign(partition, { run: (...given) => ((nowMs += 1000), original(...given)) });
  }
  const agents = startInProcessAgents([new Agent(clock, { ...backends, open: { reference } })]);
  const { time } = await run('examples/two-membranes.xml', {
    agents,
    clock,
    onProgress: () => (nowMs += 500),
  });
  expect(time.seconds).toBe(4.5);
  expect(time.agents).toEqual([
    { compute: 3, transfer: 0, serialize: 0, deserialize: 0, wait: 0, skin: 1.5 },
  ]);
});

test('a round is bounded in steps, in time and in bytes', async () => {
  const stepsAfter = async (count, tookMs) => {
    const text = `steps: 1\nskin: { variables: { s: 0 } }\npopulations: { p: { count: ${count}, programs: [1 -> skin.s] } }`;
    const { swarm } = await loadJob(yaml(text), {}, () => undefined);
    const pacer = new Pacer(compile(swarm, 'f32'), splitByWeight([count], [1]), Infinity);
    pacer.learn(1, tookMs);
    return pacer.steps;
  };
  expect(await stepsAfter(1, 0)).toBe(4096);
  expect(await stepsAfter(1, 10)).toBe(20);
  expect(await stepsAfter(1, 5000)).toBe(1);
  expect(await stepsAfter(2 ** 26, 0)).toBe(8);
});
