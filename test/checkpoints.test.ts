import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openCheckpoint } from '../coordinator/checkpoints/file.js';
import { CheckpointFolder } from '../coordinator/checkpoints/folder.js';
import { jobOf } from '../coordinator/checkpoints/stored-job.js';
import { openCpuTables } from '../src/backends/cpu/table-engine.js';
import { openGpuTables } from '../src/backends/gpu/table-engine.js';
import { openTablePartition } from '../src/backends/tables/partition.js';
import { systemClock } from '../src/timing/clock.js';
import { bytesIn } from '../src/wire/codecs.js';
import { check, outcome } from './support/properties.js';
import { richScenarios } from './support/random-models.js';
import {
  cli,
  COMMAND,
  hasGpu,
  inProcess,
  openedBy,
  run,
  runLoaded,
  scratchFolder,
  xml,
  yaml,
} from './support/run.js';
import { coupled, folded, independent, logged } from './support/small-swarms.js';
import { ci, membrane, op, cn, rule, system } from './support/xml.js';

/** Checkpoints of steps 5 and 7, and the digest of the same run's step 12. Never make these again. */
const FIXTURE = 'test/checkpoints/format-1/swarm';
const digest = 'db9850ca4faf0d156160865b2c7a99af';

const warn = () => undefined;
const freshPath = () => join(scratchFolder(), 'kept');
const namesIn = (path) => readdirSync(path).sort();

/** Runs some steps in this process, and gives the folder of its checkpoints. */
async function checkpointed(file, options, every) {
  const folder = await CheckpointFolder.create(freshPath(), warn);
  await run(file, { ...options, checkpoints: { folder, every, warn } }).finally(folder.close);
  return folder.path;
}

async function resumed(path, steps, options = {}) {
  const [folder, origin] = await CheckpointFolder.open(path, warn);
  return runLoaded(await jobOf(origin, { steps }), {
    ...options,
    checkpoints: { folder, origin, warn },
  }).finally(folder.close);
}

function resume(path, ...flags) {
  const { status, stdout, stderr } = cli(['resume', path, '--json', '--digest', ...flags]);
  return { status, stderr: stderr.replaceAll(`${dirname(path)}/`, ''), ...(stdout && JSON.parse(stdout)) };
}

function copyOf(path) {
  const copy = freshPath();
  cpSync(path, copy, { recursive: true });
  return copy;
}

function change(path, at) {
  const bytes = readFileSync(path);
  bytes[at % bytes.length] ^= 0x10;
  writeFileSync(path, bytes);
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

describe('vesicle resume', () => {
  test('needs none of the files of the run, keeps the last two, and mends the records in their folder', () => {
    const [file, path, out, whole] = [coupled(), freshPath(), scratchFolder(), scratchFolder()];
    const expected = JSON.parse(
      cli(['run', file, '--json', '--digest', '--seed', '3', '--backend', 'cpu', '--out', whole]).stdout,
    );
    cli([
      'run',
      file,
      '--seed',
      '3',
      '--steps',
      '11',
      '--checkpoint',
      path,
      '--checkpoint-every',
      '4',
      '--backend',
      'cpu',
      '--out',
      out,
    ]);
    expect(namesIn(path)).toEqual(['records.bin', 'step-11.checkpoint', 'step-8.checkpoint']);
    rmSync(dirname(file), { recursive: true });

    expect(resume(path, '--steps', '20', '--out', out)).toMatchObject({
      status: 0,
      steps: 20,
      digest: expected.digest,
    });
    expect(namesIn(path)).toEqual(['records.bin', 'step-16.checkpoint', 'step-20.checkpoint']);
    for (const name of ['record.csv', 'traces.csv'])
      expect(readFileSync(join(out, name), 'utf8')).toBe(readFileSync(join(whole, name), 'utf8'));
    const repeatOf = (folder) => JSON.parse(readFileSync(join(folder, 'run.json'), 'utf8')).repeat;
    expect(repeatOf(out)).toEqual({ ...repeatOf(whole), exact: true });
    expect(resume(path)).toMatchObject({ status: 0, steps: 20, digest: expected.digest });
  });

  test('with --checkpoint leaves the folder as it is', () => {
    const [path, other] = [copyOf(FIXTURE), freshPath()];
    expect(resume(path, '--steps', '12', '--checkpoint', other, '--checkpoint-every', '99').digest).toBe(
      digest,
    );
    expect(namesIn(other)).toEqual(['records.bin', 'step-12.checkpoint', 'step-7.checkpoint']);
    for (const name of namesIn(FIXTURE))
      expect(readFileSync(join(path, name))).toEqual(readFileSync(join(FIXTURE, name)));
  });

  test('notices a change of any byte, and a cut anywhere', () => {
    const [original, path] = [readFileSync('test/checkpoints/format-1/plain/step-1.checkpoint'), freshPath()];
    const property = fc.property(fc.nat(original.length - 1), fc.boolean(), (at, isCut) => {
      writeFileSync(path, original);
      if (isCut) truncateSync(path, at);
      else change(path, at);
      expect(() => openCheckpoint(path)).toThrow(
        /cut short|does not begin|missing or changed|fail their checksum/,
      );
    });
    fc.assert(property, {
      seed: 1,
      numRuns: 300,
      examples: [
        [0, false],
        [0, true],
        [original.length - 1, false],
        [original.length - 34, false],
      ],
    });
  });

  test('names a damaged checkpoint, and uses the one before it', () => {
    const path = copyOf(FIXTURE);
    change(join(path, 'step-7.checkpoint'), 5000);
    expect(resume(path, '--steps', '12', '--checkpoint-every', '99')).toMatchObject({
      digest,
      timing: { firstStep: 5 },
      stderr: expect.stringMatching(
        /^vesicle: warning: kept\/step-7.checkpoint is damaged, and is passed over: .* checksum\n$/,
      ),
    });
    expect(namesIn(path)).toEqual(['records.bin', 'step-12.checkpoint', 'step-5.checkpoint']);
  });

  test('does likewise where the last records are damaged', () => {
    const path = copyOf(FIXTURE);
    truncateSync(join(path, 'records.bin'), readFileSync(join(path, 'records.bin')).length - 1);
    expect(resume(path, '--steps', '12')).toMatchObject({
      digest,
      timing: { firstStep: 5 },
      stderr: expect.stringContaining('records.bin'),
    });
  });

  test('goes on without damaged records, and destroys neither them nor those of the first run', () => {
    const [path, out] = [copyOf(FIXTURE), scratchFolder()];
    change(join(path, 'records.bin'), 9);
    const damaged = readFileSync(join(path, 'records.bin'));
    expect(resume(path, '--steps', '12', '--out', out)).toMatchObject({
      digest,
      stderr: expect.stringContaining('lacks its first records'),
    });
    const record = readFileSync(join(out, 'record.csv'), 'utf8');
    expect(record.match(/^\d+/gm)).toEqual(['8', '10', '12']);
    expect(readFileSync(join(path, 'records.bin.1'))).toEqual(damaged);
    expect(resume(path, '--out', out).status).toBe(0);
    const whole = scratchFolder();
    resume(copyOf(FIXTURE), '--out', whole);
    const kept = readFileSync(join(whole, 'record.csv'), 'utf8');
    expect(resume(path, '--out', whole)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('would be lost'),
    });
    expect(readFileSync(join(whole, 'record.csv'), 'utf8')).toBe(kept);
  });

  test('refuses a later format, and does not take it for damage', () => {
    const path = copyOf(FIXTURE);
    const json = Buffer.from('{"format":3,"release":"9.0.0"}');
    const trailer = [Buffer.from([json.length, 0, 0, 0]), createHash('sha256').update(json).digest()];
    writeFileSync(
      join(path, 'step-9.checkpoint'),
      Buffer.concat([Buffer.from('VESICLE\n'), json, ...trailer]),
    );
    expect(resume(path)).toEqual({
      status: 2,
      stderr:
        'vesicle: kept/step-9.checkpoint has format 3, and this release reads up to 2\nResume it with release 9.0.0 of Vesicle, or a later one.\n',
    });
  });

  test.skipIf(process.platform === 'win32')(
    'on a disk that takes no more gives the result, says so, and leaves the checkpoints whole',
    () => {
      for (const [every, hasResult] of [
        ['9', false],
        ['99', true],
      ]) {
        const path = copyOf(FIXTURE);
        const words = [
          process.execPath,
          COMMAND,
          'resume',
          path,
          '--steps',
          '12',
          '--checkpoint-every',
          every,
        ];
        const { status, stdout, stderr } = spawnSync('sh', ['-c', 'ulimit -f 4; exec "$@"', 'sh', ...words], {
          encoding: 'utf8',
        });
        expect([status, stdout.includes('Ran 12 steps')]).toEqual([1, hasResult]);
        expect(stderr).toMatch(
          /^vesicle: cannot write \S+step-\d+.checkpoint: file too large\nTo go on from step 7: vesicle resume \S+kept --steps 12\n$/,
        );
        expect(namesIn(path)).toEqual(namesIn(FIXTURE));
        expect(resume(path, '--steps', '12')).toMatchObject({ digest, stderr: '' });
      }
    },
  );

  test.skipIf(!hasGpu)('on a device that rounds otherwise says that the run cannot be repeated', () => {
    const [path, out] = [copyOf(FIXTURE), scratchFolder()];
    expect(resume(path, '--steps', '9', '--backend', 'gpu').stderr).toMatch(
      /began on cpu and continues on .+ cannot be repeated to the bit/,
    );
    expect(resume(path, '--steps', '12', '--out', out).backend).toBe('gpu');
    expect(JSON.parse(readFileSync(join(out, 'run.json'), 'utf8')).repeat.exact).toBe(false);
  });

  test.skipIf(process.platform === 'darwin')('keeps out of a folder that another run has', async () => {
    const path = copyOf(FIXTURE);
    const [folder] = await CheckpointFolder.open(path, warn);
    expect(resume(path)).toEqual({
      status: 2,
      stderr: 'vesicle: another run is using kept for its checkpoints\n',
    });
    folder.close();
  });

  test.each([
    [() => ['resume', freshPath()], 'no such file or directory'],
    [() => ['resume', scratchFolder()], 'holds no checkpoint'],
    [() => ['resume', copyOf(FIXTURE), '--steps', '3'], '--steps 3: the checkpoint is at step 7 already'],
    [
      () => ['resume', copyOf('test/checkpoints/format-1/plain'), '--backend', 'gpu'],
      'the checkpoint is in f64',
    ],
    [() => ['run', coupled(), '--checkpoint', copyOf(FIXTURE)], 'holds the checkpoints of an earlier run'],
    [() => ['run', coupled(), '--checkpoint-every', '5'], 'needs --checkpoint DIR'],
  ])('refuses bad usage %#', (words, message) => {
    expect(cli(words())).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});
