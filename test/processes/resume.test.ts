// `vesicle resume`, on whole and on damaged folders.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openCheckpoint } from '../../coordinator/checkpoints/file.js';
import { CheckpointFolder } from '../../coordinator/checkpoints/folder.js';
import { copyOf, digest, FIXTURE, freshPath, namesIn, resume, warn } from '../support/checkpoints.js';
import { cli, COMMAND, hasGpu, scratchFolder } from '../support/run.js';
import { coupled } from '../support/small-swarms.js';

function change(path, at) {
  const bytes = readFileSync(path);
  bytes[at % bytes.length] ^= 0x10;
  writeFileSync(path, bytes);
}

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
  const json = Buffer.from('{"format":5,"release":"9.0.0"}');
  const trailer = [Buffer.from([json.length, 0, 0, 0]), createHash('sha256').update(json).digest()];
  writeFileSync(join(path, 'step-9.checkpoint'), Buffer.concat([Buffer.from('VESICLE\n'), json, ...trailer]));
  expect(resume(path)).toEqual({
    status: 2,
    stderr:
      'vesicle: kept/step-9.checkpoint has format 5, and this release reads up to 4\nResume it with release 9.0.0 of Vesicle, or a later one.\n',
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
      const words = [process.execPath, COMMAND, 'resume', path, '--steps', '12', '--checkpoint-every', every];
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
  expect(resume(path, '--steps', '9', '--backend', 'gpu', '--gpu-api', 'webgpu').stderr).toMatch(
    /began on cpu or CUDA and continues on .+ cannot be repeated to the bit/,
  );
  expect(resume(path, '--steps', '12', '--gpu-api', 'webgpu', '--out', out).backend).toBe('gpu');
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
    () => ['resume', copyOf('test/checkpoints/format-1/plain'), '--backend', 'gpu', '--gpu-api', 'webgpu'],
    hasGpu ? 'the checkpoint is in f64' : 'no GPU adapter',
  ],
  [() => ['run', coupled(), '--checkpoint', copyOf(FIXTURE)], 'holds the checkpoints of an earlier run'],
  [() => ['run', coupled(), '--checkpoint-every', '5'], 'needs --checkpoint DIR'],
])('refuses bad usage %#', (words, message) => {
  expect(cli(words())).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
