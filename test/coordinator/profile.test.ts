import { availableParallelism } from 'node:os';
import { describe, expect, test } from 'vitest';
import { loadJob } from '../../bench/runs.js';
import { shapeOf } from '../../coordinator/numerical/profile/shapes.js';
import { breakEven, expectedLargest, predict } from '../../coordinator/profile/cost-model.js';
import { sharedAmong } from '../../coordinator/profile/profile.js';
import { Agent } from '../../node-agent/agent.js';
import { flagText } from '../../src/base/text.js';
import { PARTS, totalOf } from '../../src/base/timing/breakdown.js';
import { systemClock } from '../../src/base/timing/clock.js';
import { openGpu } from '../../src/devices/gpu/registry.js';
import { overridesOfFlags } from '../../src/formats/overrides.js';
import { parseBytesPerSecond, parseSeconds } from '../../src/formats/quantities.js';
import { loadSystem } from '../../src/library/load-system.js';
import { compile } from '../../src/numerical/compiler/compile.js';
import { openGpuPartition } from '../../src/numerical/engines/gpu/gpu-engine.js';
import { profilePage } from '../../src/output/html/profile-page.js';
import { wirePage } from '../../src/output/html/wire-page.js';
import {
  bulkTable,
  formatProfile,
  predictionTable,
  stepTable,
  verdictOf,
} from '../../src/output/profile-text.js';
import { formatWireStudy, wireVerdict } from '../../src/output/wire-text.js';
import { startInProcessAgents } from '../../src/run/in-process-agents.js';
import { profileJob } from '../../src/run/profile.js';
import { resolveSettings } from '../../src/run/settings.js';
import { expectedTripSeconds, studyWire } from '../../src/run/wire-study/study-wire.js';
import { fitOf } from '../../src/run/wire-study/wire-fit.js';
import { simulatedAgents } from '../simulation/agents.js';
import { VirtualTime } from '../simulation/virtual-time.js';
import { outcome } from '../support/properties.js';
import { cli, hasGpu, openedBy, run, yaml } from '../support/run.js';
import { coupled } from '../support/small-swarms.js';
import { withoutScript } from '../support/views.js';

const SWARM = yaml(`skin: { variables: { m: 0 }, inputs: { m: mean(p.x) } }
populations: { p: { count: 4096, variables: { x: id }, inputs: { x: x / 2 + skin.m } } }`);

/** More threads than cores. */
const OVERSUBSCRIBED = String(availableParallelism() + 1);

async function profileOf(path, options) {
  const system = await loadSystem(path, overridesOfFlags(options), () => undefined);
  const settings = await resolveSettings(system.job, options);
  return profileJob(system.job, await system.profiled(settings), settings, options);
}

describe('a profile of agents whose block takes 10 ms, in virtual time,', async () => {
  const clock = new VirtualTime();
  const agents = simulatedAgents(clock, Array(4).fill({ blockMs: 10 }));
  const options = {
    agents,
    clock,
    backend: 'reference',
    agentCounts: [4, 1, 2],
    codecs: ['typed', 'json'],
    repeats: 2,
  };
  const profile = await clock.run(profileOf(SWARM, options));

  test('has a row for each combination, with its time, its speed-up and its phases', () => {
    const rows = profile.rows.map(
      ({ agents, codec, stepSeconds, speedUp, stepsPerRound, steps, phases, perAgent }) => [
        ...[agents, codec, perAgent.length, stepsPerRound],
        ...[1000 * stepSeconds.median, speedUp, (1000 * phases.compute) / steps].map(Math.round),
      ],
    );
    expect(rows).toEqual(
      [1, 2, 4].flatMap((count) =>
        ['typed', 'json'].map((codec) => [count, codec, count, 1, 160 / count, count, 160 / count]),
      ),
    );
  });

  test('moves the state up and down with each codec', () => {
    const [typed, json] = profile.rows;
    expect([typed.gather.values, typed.scatter.values]).toEqual([4096, 4096]);
    expect(typed.gather.bytesUp - 8 * 4096).toSatisfy((header) => header > 0 && header < 100);
    expect(typed.scatter.bytesDown).toBeGreaterThan(8 * 4096);
    expect(json.gather.bytesUp).toBeGreaterThan(typed.gather.bytesUp);
  });

  test('is fitted on 1 and 2, predicts 4, and finds that nothing is gained past a block for each node', () => {
    const { fittedOn, predictions } = profile.predicted;
    expect([fittedOn, predictions.map(({ nodes }) => nodes)]).toEqual([
      [1, 2],
      [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024],
    ]);
    // The coordinator's own cost is real time, and is left out here.
    const compute = predictions.map(
      ({ nodes, stepSeconds }) => stepSeconds - (nodes - 1) * profile.predicted.coordinatorSecondsPerNode,
    );
    expect(compute.slice(0, 5).map((seconds) => Math.round(1000 * seconds))).toEqual([80, 40, 20, 10, 10]);
  });

  test('says what was measured, and marks what is predicted', () => {
    const [measured, predicted] = verdictOf(profile);
    expect(measured).toMatch(
      /^Measured: on \d agents? with typed, this run is bound by compute \((99|100)% of a step\)/,
    );
    expect(predicted).toMatch(/^Predicted: on this machine's loopback .*a second node pays from about/);
    expect(formatProfile(profile)).toContain('Predicted, not measured');
  });

  test('gives each speed-up its baseline, and both tables a column against the same one', () => {
    const { rows, predicted } = profile;
    const about160ms = expect.closeTo(0.16, 2);
    expect([rows[3].baseline, predicted.baseline]).toEqual([
      { agents: 1, stepSeconds: rows[1].stepSeconds.median },
      { nodes: 1, stepSeconds: about160ms },
    ]);
    for (const { speedUp, stepSeconds } of predicted.predictions)
      expect(speedUp * stepSeconds).toBeCloseTo(predicted.baseline.stepSeconds, 9);

    // Two agents beat one, and lose to a node without a network.
    const baseline = { nodes: 1, stepSeconds: 0.04 };
    const costly = { ...profile, predicted: { ...predicted, baseline } };
    const { header, rows: cells } = stepTable(costly);
    expect([header.slice(3, 5), cells[2].slice(3, 5).map(parseFloat)]).toEqual([
      ['against 1 agent', 'against no network'],
      [expect.closeTo(2, 1), 0.5],
    ]);
    expect(predictionTable(costly).header).toContain('speed-up against no network');
    for (const text of [formatProfile(costly), profilePage(costly)])
      expect(text.replace(/\s+/g, ' ').match(/exchanges nothing: 40 ms a step/g)).toHaveLength(2);
  });

  test('shows every phase of the bulk paths', () => {
    expect(bulkTable(profile).header.slice(4)).toEqual([...PARTS.slice(0, -1), 'other']);
  });
});

test('the phases add up to their total on a host so busy that any moment may last long', async () => {
  let [nowMs, readings] = [0, 0];
  // The process is set aside for 50 ms at every seventh look at the clock.
  const clock = { ...systemClock, nowMs: () => (nowMs += ++readings % 7 === 0 ? 50 : 0.01) };
  const agents = startInProcessAgents([new Agent(clock), new Agent(clock)]);
  const options = { agents, clock, backend: 'reference', codecs: ['typed', 'json'], repeats: 3 };
  const { rows } = await profileOf(SWARM, { ...options, steps: 2 });
  const shares = rows
    .flatMap((row) => [row, row.scatter, row.gather])
    .flatMap(({ perAgent, seconds }) => perAgent.map((phases) => totalOf(phases) / seconds.median));
  expect(shares).toEqual(Array(18).fill(expect.closeTo(1, 9)));
});

test('agents that take turns on hardware are labelled', () => {
  const placed = (host, backend, threads, card) => [{}, { host, backend, threads, card, cores: 4 }];
  expect(
    [
      [placed('a', 'cpu', 2), placed('a', 'cpu', 2), placed('b', 'cpu', 4)],
      [placed('a', 'cpu', 2), placed('a', 'cpu', 3)],
      [placed('a', 'gpu', 4), placed('b', 'gpu', 4), placed('c', 'gpu', 4, 'x'), placed('c', 'gpu', 4, 'y')],
      [placed('a', 'gpu', 1), placed('a', 'gpu', 1)],
    ].map(sharedAmong),
  ).toEqual([[], ['cores'], [], ['gpu']]);
});

describe('the cost model', () => {
  // A step of the whole swarm takes 100 ms, and 1 ms more whatever its size.
  const sample = (share) => ({
    share,
    busySecondsPerStep: 0.001 + 0.1 * share,
    skinSecondsPerStep: 0,
    exchangeSecondsPerRound: 3e-4,
  });
  const network = { latencySeconds: 1e-4, bytesPerSecond: 1e9 };
  const costs = {
    samples: [1, 0.25, 1e-6].map(sample),
    network,
    secondsPerNode: 2e-5,
    jitter: 0,
    stepsPerRound: () => 1,
  };
  const shape = (nodes) => ({
    nodes,
    share: 1 / nodes,
    bytesPerStep: 100 * nodes,
    bytesPerRound: 0,
    summingSecondsPerStep: 0,
  });

  test.each([
    ['one node has no exchange', costs, 1, network, 101, 'compute'],
    ['ten share the work', costs, 10, network, 11 + 0.3 + 0.18 + 0.001, 'compute'],
    ['a thousand wait for the coordinator', costs, 1000, network, 1.1 + 0.3 + 19.98 + 0.1, 'coordinator'],
    [
      'a stated network takes the place of the measured',
      costs,
      10,
      { latencySeconds: 0.01, bytesPerSecond: 1e6 },
      11 + 0.1 + 20 + 0.18 + 1,
      'network',
    ],
    [
      'long rounds spread the exchange',
      { ...costs, stepsPerRound: () => 10 },
      10,
      network,
      11 + 0.03 + 0.018 + 0.001,
      'compute',
    ],
  ])('%s', (_, costs, nodes, network, ms, limit) => {
    expect(predict(costs, shape(nodes), network)).toEqual({
      stepSeconds: expect.closeTo(ms / 1000, 9),
      limit,
    });
  });

  test('finds the size from which a second node gains a tenth', () => {
    // 1 + 100 s = 1.1 (1.32 + 50 s)
    const size = breakEven(costs, [shape(1), shape(2)], network, { least: 1e-5, most: 1e4 });
    expect(size / (0.452 / 45)).toSatisfy((ratio) => ratio >= 1 && ratio < 1.2);
    expect(
      breakEven(costs, [shape(1), shape(2)], { ...network, latencySeconds: 1e4 }, { least: 1e-5, most: 1e4 }),
    ).toBeUndefined();
  });

  test('knows how much later the last of several is', () => {
    expect([1, 2, 10, 1000].map(expectedLargest)).toEqual(
      [0, 0.564, 1.539, 3.241].map((exact) => expect.toSatisfy((found) => Math.abs(found - exact) < 0.1)),
    );
  });

  test('takes shares and bytes from the plan', async () => {
    const plan = compile((await loadJob(SWARM, {})).swarm, 'f64');
    expect([4, 1024].map((nodes) => shapeOf(plan, nodes, 'typed').share)).toEqual([1 / 4, 1 / 16]);
    // One sum up and one value down for each, and a few bytes by which a header grows.
    expect(shapeOf(plan, 4, 'typed').bytesPerStep).toBeCloseTo(64, 0);
  });
});

describe('the wire', () => {
  const pointsOf = (counts) =>
    counts.flatMap((elements) =>
      Object.entries({ array: 1, rows: Math.sqrt(elements) }).map(([shape, arrays]) => {
        const [serialize, send] = [1e-6 + 2e-7 * elements, 5e-5 + 3e-9 * elements + 4e-6 * arrays];
        const size = { shape, bytes: 8 * elements, elements, arrays };
        return { ...size, serialize, deserialize: 0, send, seconds: serialize + send };
      }),
    );

  test.each([
    ['one size', [1]],
    ['two sizes', [1, 2 ** 20]],
    ['sizes that are all latency', [1, 16, 64, 4096]],
  ])('is not fitted on %s', (_, counts) => {
    expect(fitOf(pointsOf(counts))).toEqual({ sizes: counts.length, largestBytes: 8 * counts.at(-1) });
  });

  test('does not take the latency for a cost of size when it expects a trip', () => {
    const smaller = [8, 64].map((bytes) => ({ bytes, seconds: 1e-4 + 1e-8 * bytes }));
    expect([0, 1, 2].map((count) => expectedTripSeconds(smaller.slice(0, count), 512))).toEqual(
      [0, 2.0016e-4, 2.1024e-4].map((seconds) => expect.closeTo(seconds, 12)),
    );
  });

  test('has its costs found again from the times that they give', () => {
    const points = pointsOf([1, 64, 4096, 2 ** 20]);
    const near = (fixed, perElement, perArray) => ({
      fixed: expect.closeTo(fixed, 11),
      perElement: expect.closeTo(perElement, 13),
      perArray: expect.closeTo(perArray, 11),
    });
    expect(fitOf(points)).toMatchObject({
      serialize: near(1e-6, 2e-7, 0),
      deserialize: near(0, 0, 0),
      send: near(5e-5, 3e-9, 4e-6),
      error: expect.closeTo(0, 6),
    });
  });

  test('sets the codecs against sending, unless that was fitted at no cost', () => {
    const fit = (codec, coding, sending) => ({
      ...{ transport: 'tcp', curve: false, type: 'f64', codec, largestBytes: 2 ** 20 },
      ...{ serialize: { perElement: coding }, deserialize: { perElement: coding } },
      send: { perElement: sending },
    });
    const verdictFor = (sending) =>
      wireVerdict({
        fits: [fit('raw', 0, sending), fit('typed', 0, sending), fit('json', 1e-7, sending)],
        unfitted: [fit('msgpack')],
      });
    expect(verdictFor(4e-9)).toContain(
      'next to nothing with typed, 50x as much with json. There are too few sizes to fit msgpack.',
    );
    expect(verdictFor(0)).toBe(
      'The cost of sending an f64 over tcp was lost in the noise, so the codecs cannot be set against it.',
    );
  });

  test('is tried over every link, with every codec, type and shape', async () => {
    const study = await studyWire({ sizes: [8, 4096], repeats: 1, pointSeconds: 0, limitSeconds: Infinity });
    const links = process.platform === 'win32' ? 2 : 4;
    expect([study.points.length, study.unfitted.length, study.leftOut]).toEqual([
      links * 4 * 3 * 2 * 2,
      links * 4 * 3,
      0,
    ]);
    const rows = study.points.filter(
      ({ bytes, type, shape, curve, transport }) =>
        bytes === 4096 && type === 'f32' && shape === 'rows' && curve && transport === 'tcp',
    );
    expect(rows).toMatchObject(
      ['raw', 'typed', 'msgpack', 'json'].map((codec) => ({ codec, elements: 1024, arrays: 32 })),
    );
    expect(rows.map(({ wireBytes }) => Math.floor(wireBytes / 4096))).toEqual([1, 1, 2, 5]);
    for (const text of [formatWireStudy(study), withoutScript(wirePage(study))])
      expect(text).not.toMatch(/NaN|undefined/);
  });

  test('leaves out the trips that would pass the limit, and says that the rest are too few to fit', async () => {
    const links = [{ transport: 'tcp', curve: false }];
    const study = await studyWire({
      links,
      codecs: ['json'],
      sizes: [8, 4096],
      repeats: 1,
      pointSeconds: 0,
      limitSeconds: 1e-9,
    });
    expect(study).toMatchObject({
      leftOut: 12,
      points: Array(12).fill({ bytes: 8 }),
      fits: [],
      unfitted: Array(6).fill({ sizes: 1, largestBytes: 8 }),
    });
    for (const text of [formatWireStudy(study), withoutScript(wirePage(study))]) {
      expect(text).toMatch(/left\sout\s12\sothers.*too few sizes to fit the cost of sending/s);
      expect(text).toContain('No fit');
      expect(text).not.toMatch(/NaN|undefined|as much|could not be drawn/);
    }
  });
});

test.skipIf(!hasGpu)(
  "a GPU's timestamps move time from compute to transfer, and change no result",
  async () => {
    const shifts = [];
    const agents = openedBy(async (setup, timer) => {
      const { shift } = timer;
      timer.shift = (...given) => (shifts.push(given), shift.apply(timer, given));
      return openGpuPartition(setup, timer, await openGpu({ gpuApi: 'webgpu', timesKernels: true }));
    });
    const path = coupled();
    expect(outcome(await run(path, { backend: 'gpu', agents }))).toEqual(
      outcome(await run(path, { backend: 'gpu' })),
    );
    const device = await openGpu({ gpuApi: 'webgpu', timesKernels: true });
    if (device.hasTimestamps)
      expect(shifts).toContainEqual([expect.toSatisfy((ms) => ms > 0), 'compute', 'transfer']);
    device.close();
  },
);

test('times and rates are read with their units', () => {
  expect(['50us', '50 µs', '0.2ms', '1e-3s'].map((text) => parseSeconds(flagText('-', text), 'it'))).toEqual(
    [5e-5, 5e-5, 2e-4, 1e-3].map((each) => expect.closeTo(each, 12)),
  );
  expect(
    ['10Gbit/s', '10 Gbps', '1.25GB/s', '1MiB/s', '8b/s'].map((text) =>
      parseBytesPerSecond(flagText('-', text), 'it'),
    ),
  ).toEqual([1.25e9, 1.25e9, 1.25e9, 2 ** 20, 1]);
});

describe('vesicle profile', () => {
  test('--json has the promised fields, also on a cluster', () => {
    const flags = [
      '--cluster',
      'cluster.yaml',
      '--codec',
      'json',
      '--repeat',
      '1',
      '--steps',
      '4',
      '--latency',
      '1ms',
      '--bandwidth',
      '1MB/s',
    ];
    const { status, stdout } = cli([
      'profile',
      SWARM,
      '--json',
      '--backend',
      'cpu',
      '--threads',
      OVERSUBSCRIBED,
      ...flags,
    ]);
    const number = expect.any(Number);
    const [spread, phases] = [
      { median: number, min: number, max: number },
      Object.fromEntries(PARTS.map((part) => [part, number])),
    ];
    const timed = (agents) => ({
      seconds: spread,
      bytesUp: number,
      bytesDown: number,
      phases,
      perAgent: Array(agents).fill(phases),
    });
    const row = (agents) => ({
      ...{
        agents,
        codec: 'json',
        shared: ['cores'],
        steps: 4,
        stepSeconds: spread,
        speedUp: number,
        baseline: { agents: 1, stepSeconds: number },
        rounds: 4,
        stepsPerRound: 1,
      },
      ...timed(agents),
      scatter: { values: 4096, ...timed(agents) },
      gather: { values: 4096, ...timed(agents) },
    });
    expect([status, JSON.parse(stdout)]).toEqual([
      0,
      {
        ...{ format: 1, file: SWARM, backend: 'cpu', precision: 'f64', replicas: 4096, repeats: 1 },
        agents: [1, 2].map((rank) => ({
          name: `agent ${rank} on localhost`,
          device: expect.any(String),
          gpuTimestamps: false,
        })),
        rows: [row(1), row(2)],
        messages: Array(7).fill({ codec: 'json', bytes: number, seconds: number }),
        predicted: {
          ...{
            codec: 'json',
            fittedOn: [1, 2],
            coordinatorSecondsPerNode: number,
            assumptions: [],
            secondNodePaysFromReplicas: number,
          },
          baseline: { nodes: 1, stepSeconds: number },
          network: { latencySeconds: 0.001, bytesPerSecond: 1e6, stated: true, local: true },
          predictions: Array(10).fill({
            nodes: number,
            stepSeconds: number,
            speedUp: number,
            limit: expect.any(String),
          }),
        },
        verdict: expect.stringContaining('Predicted: on the stated network (1 ms one way, 1 MB/s)'),
      },
    ]);
  });

  test.each([
    ['a plain model', 'examples/two-membranes.xml'],
    ['a skin alone', yaml('steps: 3\nskin: { variables: { a: 1 }, programs: [a -> a] }')],
  ])('takes %s', (_, path) => {
    const { status, stdout } = cli(['profile', path, '--agents', '2', '--codec', 'typed', '--repeat', '1']);
    expect([status, stdout]).toEqual([0, expect.stringContaining('Predicted: ')]);
    expect(stdout).not.toMatch(/NaN|undefined|Infinity/);
    expect(stdout.replaceAll('\n', ' ')).toContain('it was fitted on a single number of agents');
  });

  test('says when a stop condition cut its runs short, and when its fit is of shared hardware', () => {
    const path = yaml('populations: { p: { count: 9, variables: { x: 0 } } }\nstop: step == 3');
    const flags = ['--backend', 'cpu', '--threads', OVERSUBSCRIBED, '--codec', 'typed', '--repeat', '1'];
    const { stdout, stderr } = cli(['profile', path, '--agents', '1,2', ...flags]);
    expect(stderr).toContain('the stop condition ended each timed run, after 3 steps');
    expect(stdout.replaceAll('\n', ' ')).toContain('Take this as rough: it was fitted on agents that share');
  });

  test.each([
    [[], 'name a model or a scenario to profile, or pass --wire'],
    [[SWARM, '--wire'], 'takes no file'],
    [['--wire', '--cluster', 'cluster.yaml'], '--cluster has no use with --wire'],
    [[SWARM, '--limit', '1s'], '--limit has no use without --wire'],
    [[SWARM, '--agents', '1,,2'], 'a number of agents must be a whole number'],
    [[SWARM, '--agents', '300'], 'a host runs at most 256 agents'],
    [[SWARM, '--agents', '3', '--cluster', 'cluster.yaml'], 'the cluster has 2 agents'],
    [[SWARM, '--codec', 'typed,jsn'], 'Did you mean "json"?'],
    [[SWARM, '--latency', '50'], 'the latency needs a number and a unit'],
    [[SWARM, '--bandwidth', '0GB/s'], 'must be above 0'],
    [[SWARM, '--steps', '0'], 'nothing to profile'],
    [[SWARM, '--html', SWARM], 'would be replaced'],
  ])('refuses bad usage %#', (words, message) => {
    expect(cli(['profile', ...words])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});

test('a profile does not repeat the notices of its timed runs', async () => {
  const path = yaml(`steps: 1200
populations: { p: { count: 1, variables: { x: 0 / 0 } } }
stop: max(p.x) > 1`);
  const notices = [];
  await profileOf(path, {
    ...{ steps: 1200, backend: 'reference', agentCounts: [1], codecs: ['typed'], repeats: 1 },
    agents: startInProcessAgents(),
    onNotice: (message) => notices.push(message),
  });
  expect(notices).toEqual([]);
});
