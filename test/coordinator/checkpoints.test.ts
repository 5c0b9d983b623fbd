import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openCheckpoint } from '../../coordinator/checkpoints/file.js';
import { CheckpointFolder } from '../../coordinator/checkpoints/folder.js';
import { systemClock } from '../../src/base/timing/clock.js';
import { openCpuTables } from '../../src/numerical/engines/cpu/cpu-tables.js';
import { openGpuTables } from '../../src/numerical/engines/gpu/gpu-tables.js';
import { openTablePartition } from '../../src/numerical/engines/tables/table-engine.js';
import { bytesIn } from '../../src/wire/codecs.js';
import { copyOf, digest, FIXTURE, freshPath, namesIn, resume, warn } from '../support/checkpoints.js';
import { check, outcome } from '../support/properties.js';
import { richScenarios } from '../support/random-models.js';
import {
  hasGpu,
  inProcess,
  jobIn,
  openedBy,
  run,
  runLoaded,
  scratchFolder,
  xml,
  yaml,
} from '../support/run.js';
import { coupled, folded, independent, logged } from '../support/small-swarms.js';
import { ci, cn, membrane, op, rule, system } from '../support/xml.js';

/** Runs some steps in this process, and gives the folder of its checkpoints. */
async function checkpointed(file, options, every) {
  const folder = await CheckpointFolder.create(freshPath(), warn);
  await run(file, { ...options, checkpoints: { folder, every, warn } }).finally(folder.close);
  return folder.path;
}

async function resumed(path, steps, options = {}) {
  const [folder, origin] = await CheckpointFolder.open(path, warn);
  return runLoaded(await jobIn(origin, steps), {
    ...options,
    checkpoints: { folder, origin, warn },
  }).finally(folder.close);
}

describe('a run that is resumed on other agents ends as if it had gone through', () => {
  const onCpuTables = (setup) => openTablePartition(setup, (shards) => openCpuTables(setup, shards));
  const onGpuTables = (setup, timer) =>
    openTablePartition(setup, (shards) => openGpuTables(setup, shards, timer));
  const places = [
    ['cpu', 'cpu', inProcess],
    ['tables on the CPU', 'cpu', (count) => openedBy(onCpuTables, count)],
    ['gpu', 'gpu', inProcess],
    ['tables on the GPU', 'gpu', (count) => openedBy(onGpuTables, count)],
  ];

  test.each(places.filter(([, backend]) => hasGpu || backend === 'cpu'))(
    'on %s',
    async (_, backend, agents) => {
      for (const file of [coupled(), folded(), logged()]) {
        const path = await checkpointed(file, { backend, steps: 4, agents: agents(2) });
        const whole = await run(file, { backend, steps: 9, agents: agents(1) });
        expect(outcome(await resumed(path, 9, { backend, agents: agents(3) }))).toEqual(outcome(whole));
      }
    },
  );

  test('for random scenarios', () =>
    check(
      fc.tuple(richScenarios, fc.nat(), fc.constantFrom('f32', 'f64')),
      8,
      async ([scenario, cut, precision]) => {
        const file = yaml(JSON.stringify(scenario));
        const whole = await run(file, { precision });
        const path = await checkpointed(
          file,
          { precision, steps: cut % (whole.steps + 1), agents: inProcess(3) },
          2,
        );
        expect(outcome(await resumed(path, scenario.steps, { agents: inProcess(2) }))).toEqual(
          outcome(whole),
        );
      },
    ));

  test('when a population is many pieces', async () => {
    const file = yaml(
      'populations: { p: { count: 400_000, variables: { a: id, b: 1, c: 2 }, inputs: { b: a + b * c } } }',
    );
    const path = await checkpointed(file, { backend: 'cpu', steps: 1, onFinished: undefined });
    expect(
      openCheckpoint(join(path, 'step-1.checkpoint')).manifest.populations[0].pieces.length,
    ).toBeGreaterThan(2);
    const { digest } = await run(file, { backend: 'cpu', steps: 2, onFinished: undefined });
    expect(
      (await resumed(path, 2, { backend: 'cpu', agents: inProcess(2), onFinished: undefined })).digest,
    ).toBe(digest);
  });
});

test('a resumed run needs neither its table nor its series, and cannot pass the end of that', async () => {
  const file = logged();
  const [path, whole] = [await checkpointed(file, { steps: 3 }), await run(file)];
  rmSync(dirname(file), { recursive: true });
  expect(resume(path, '--steps', '13')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('has 12 rows'),
  });
  const again = await resumed(path, 12);
  expect(outcome(again)).toEqual(outcome(whole));
  const kept = ({ job }) => job.csvFiles.map(({ path, sha256, text }) => [path, sha256, text]);
  expect(kept(again)).toEqual(kept(whole));
});

test('a run that has stopped stays stopped, unless --steps turns its stop variable off', async () => {
  const file = independent();
  expect(outcome(await resumed(await checkpointed(file, {}), 500))).toEqual(outcome(await run(file)));

  const counter = membrane('m', { n: 0, halt: 0 }, [
    rule(op('add', ci('n'), cn(1)), [[1, 'n']]),
    rule(ci('n'), [[1, 'halt']]),
  ]);
  const path = await checkpointed(
    xml(system(counter.replace('initialValue="0">halt', 'initialValue="0" stop="true">halt'))),
    {},
  );
  expect(await resumed(path)).toMatchObject({ ended: 'stop', steps: 2 });
  expect(await resumed(path, 5)).toMatchObject({ ended: 'steps', values: { 'm.n': 5 } });
});

test('a run that began on reference is resumed on cpu, which has the same bits, where that saves seconds', async () => {
  const path = await checkpointed(coupled(), { steps: 1 });
  expect((await resumed(path, 2, { backend: 'auto' })).backend).toBe('reference');
  expect((await resumed(path, 1e6, { backend: 'auto', signal: AbortSignal.abort() })).backend).toBe('cpu');
});

test('on a slow link, no piece takes so long that a heartbeat would be missed', async () => {
  let [nowMs, longestMs] = [0, 0];
  const agents = inProcess(1);
  const [{ link }] = agents.agents;
  const { receive } = link;
  link.receive = async () => {
    const frames = await receive();
    // At 100 kB a second.
    nowMs += bytesIn(frames) / 100;
    longestMs = Math.max(longestMs, bytesIn(frames) / 100);
    return frames;
  };
  const clock = { ...systemClock, nowMs: () => nowMs };
  await checkpointed(yaml('populations: { p: { count: 100_000, variables: { x: id } } }'), {
    steps: 0,
    agents,
    clock,
  });
  expect([nowMs > 16_000, longestMs < 1000]).toEqual([true, true]);
});

test('with no number of steps, there is a checkpoint every ten minutes', async () => {
  let nowMs = 0;
  const clock = { ...systemClock, nowMs: () => nowMs };
  const path = await checkpointed(coupled(), { clock, onProgress: (step) => (nowMs = step * 70_000) });
  expect(namesIn(path)).toEqual(['records.bin', 'step-18.checkpoint', 'step-20.checkpoint']);
});

describe('checkpoints of format 1', () => {
  test('give the digest and the records that they gave when they were made', () => {
    const out = scratchFolder();
    const result = resume(copyOf(FIXTURE), '--steps', '12', '--out', out, '--agents', '2');
    expect(result).toMatchObject({ status: 0, stderr: '', backend: 'cpu', precision: 'f32', digest });
    expect(result.timing.firstStep).toBe(7);
    expect(readFileSync(join(out, 'record.csv'), 'utf8')).toBe(`step,centre,food
0,0,1
2,2.9212992938359577,5
4,0.5489936614036559,9
6,1.3036435270309448,13
8,-2.4114188575744633,17
10,1.753999376296997,21
12,0.747624273300171,25
`);
  });

  test('with a table, a series and a random choice too', () => {
    expect(resume(copyOf('test/checkpoints/format-1/logged'), '--steps', '8').digest).toBe(
      '1ed4194de36ffa71d397a68352a71150',
    );
  });

  test('of a plain model too', () => {
    const { values } = resume(copyOf('test/checkpoints/format-1/plain'), '--steps', '3');
    expect(values).toEqual({ 'main.x1': 4, 'main.x2': 5, 'main.x3': 3, 'inner.y': 8 });
  });
});
