// What the sbatch example runs, by what earlier jobs have left. The cluster lab submits it to Slurm.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { contentsOf, folderOf } from '../support/folders.js';
import { scratchFolder } from '../support/run.js';

const RUN = 'run a.yaml --checkpoint checkpoints --cluster cluster.yaml --out results';

/** The script's `vesicle` prints its arguments. */
function submit(files) {
  const [cwd, programs] = [folderOf(files), scratchFolder()];
  writeFileSync(join(programs, 'vesicle'), '#!/bin/sh\necho "$*"', { mode: 0o755 });
  const env = { PATH: `${programs}:${process.env.PATH}` };
  const script = resolve('examples/slurm/swarm.sbatch');
  return { cwd, ...spawnSync('bash', [script, 'a.yaml'], { cwd, env, encoding: 'utf8' }) };
}

describe.skipIf(process.platform === 'win32')('the sbatch example', () => {
  const [own, other] = ['a.yaml\n', 'b.yaml\n'].map((text) => ({ 'arguments.txt': text }));
  const rows = { 'results/record.csv': 'step\n0\n' };
  const results = { ...rows, 'results/run.json': '{}' };
  const checkpoint = { 'checkpoints/step-5.checkpoint': '' };

  test.each([
    ['starts in a new folder', {}, RUN],
    ['starts again after a kill before the first checkpoint', { ...own, ...rows }, `${RUN} --overwrite`],
    [
      'goes on from a checkpoint',
      { ...own, ...results, ...checkpoint },
      'resume checkpoints --cluster cluster.yaml --out results',
    ],
  ])('%s', (_, files, words) => {
    const { cwd, status, stdout } = submit(files);
    expect([status, stdout]).toEqual([0, `${words}\n`]);
    expect(readFileSync(join(cwd, 'arguments.txt'), 'utf8')).toBe('a.yaml\n');
  });

  test.each([
    ['other arguments before the first checkpoint', { ...other, ...rows }, 'another run: b.yaml'],
    ['other arguments after it', { ...other, ...checkpoint }, 'another run: b.yaml'],
    ['results whose checkpoints are gone', { ...own, ...results }, 'has its results'],
    ['the rows of a run that it did not start', rows, 'those of another run'],
    ['the checkpoints of a run that it did not start', checkpoint, 'those of another run'],
  ])('refuses %s, and changes nothing', (_, files, message) => {
    const { cwd, status, stdout, stderr } = submit(files);
    expect([status, stdout, stderr]).toEqual([2, '', expect.stringContaining(message)]);
    expect(contentsOf(cwd)).toEqual(files);
  });
});
