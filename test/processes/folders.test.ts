// Whose a folder is: its lock, and the results in it.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  lstatSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { copyOf, digest, FIXTURE, freshPath, namesIn, resume } from '../support/checkpoints.js';
import { eventually, start } from '../support/processes.js';
import { cli, COMMAND, scratchFolder, yaml } from '../support/run.js';

const WALK = yaml(`steps: 7
populations: { p: { count: 2, variables: { x: 0 }, inputs: { x: "x + uniform(0, 1)" } } }
record: { every: 2, values: { total: sum(p.x), far: 1 / (step - 2) }, traces: { p: { replicas: [0, 1] } } }`);

const read = (...parts) => readFileSync(join(...parts), 'utf8');

function walked(...flags) {
  const [kept, out] = [freshPath(), scratchFolder()];
  expect(cli(['run', WALK, '--checkpoint', kept, '--out', out, ...flags]).status).toBe(0);
  return { kept, out };
}

const refused = (words) => ({ status: 2, stderr: expect.stringContaining(words) });

describe('resume', () => {
  test("goes on in its own run's folder, however that run ended", () => {
    const [{ kept, out }, whole] = [walked(), walked('--steps', '30').out];
    const goesOn = (steps) =>
      expect(resume(kept, '--steps', steps, '--out', out)).toMatchObject({ status: 0, steps: Number(steps) });
    goesOn('9');
    // The checkpoints go on without the folder, whose last row was not due for a record.
    resume(kept, '--steps', '14');
    goesOn('15');
    // As a kill leaves it, and as release 0.1.0 spelt an infinity.
    rmSync(join(out, 'run.json'));
    truncateSync(join(out, 'traces.csv'), 100);
    writeFileSync(join(out, 'record.csv'), read(out, 'record.csv').replace('inf', 'Infinity'));
    goesOn('30');
    for (const name of ['record.csv', 'traces.csv']) expect(read(out, name)).toBe(read(whole, name));
  });

  test("keeps out of another's, also where that was killed", () => {
    const [{ kept }, { out }, longer] = [walked(), walked('--seed', '1'), walked('--steps', '20').out];
    const before = read(out, 'record.csv');
    expect(resume(kept, '--out', out)).toMatchObject(refused('holds the results of another run'));
    rmSync(join(out, 'run.json'));
    expect(resume(kept, '--out', out)).toMatchObject(refused('holds the results of another run'));
    expect(resume(kept, '--out', longer)).toMatchObject(refused('the results of a longer run'));
    expect(read(out, 'record.csv')).toBe(before);
    expect(resume(kept, '--out', out, '--overwrite').status).toBe(0);
    expect(read(out, 'record.csv')).not.toBe(before);
  });

  test('says in run.json that another release began the run', () => {
    const [kept, out] = [copyOf(FIXTURE), scratchFolder()];
    for (const steps of ['9', '12']) {
      resume(kept, '--steps', steps, '--out', out);
      expect(JSON.parse(read(out, 'run.json')).repeat).toMatchObject({
        exact: false,
        warning: expect.stringContaining('0.1.0 began'),
      });
    }
  });
});

test('no output replaces a checkpoint or a cluster file', () => {
  const [kept, fresh, link] = [copyOf(FIXTURE), freshPath(), join(scratchFolder(), 'end.csv')];
  symlinkSync(join(kept, 'records.bin'), link);
  for (const flags of [
    ['--timeline', join(kept, 'step-5.checkpoint')],
    ['--timeline', join(kept, 'step-12.checkpoint')],
    ['--timeline', link],
  ])
    expect(resume(kept, '--steps', '12', ...flags)).toMatchObject(refused('a file of checkpoints'));
  expect(cli(['run', WALK, '--checkpoint', fresh, '--timeline', join(fresh, 'records.bin')])).toMatchObject(
    refused('a file of checkpoints'),
  );
  const cluster = join(scratchFolder(), 'nodes');
  writeFileSync(cluster, 'nodes: [{ launch: local }]');
  expect(cli(['run', WALK, '--cluster', cluster, '--timeline', cluster])).toMatchObject(
    refused('is read too'),
  );
  expect(resume(kept, '--steps', '12').digest).toBe(digest);
});

test.each([
  ...['--out', '--state', '--timeline', '--checkpoint', '--cluster'].map((flag) => [['run', WALK, flag, '']]),
  [['resume', '']],
  [['convert', WALK, '']],
  [['cluster', 'init', '']],
  [['profile', WALK, '--html', '']],
])('an empty path is a usage error: %j', (words) => {
  const cwd = scratchFolder();
  expect(cli(words, { cwd })).toMatchObject(refused('is empty'));
  expect(namesIn(cwd)).toEqual([]);
});

describe.skipIf(process.platform === 'win32')('with pipes and signals', () => {
  test('a pipe is written to, and stays one', async () => {
    const pipe = join(scratchFolder(), 'end.csv');
    execFileSync('mkfifo', [pipe]);
    const { ended } = start(['run', WALK, '-n', '0', '--state', pipe]);
    expect(execFileSync('cat', [pipe], { encoding: 'utf8' })).toBe('id,p.x\n0,0\n1,0\n');
    expect([(await ended).status, lstatSync(pipe).isFIFO()]).toEqual([0, true]);
  });

  test('standard output takes a file after the result, and its own failure costs no file', () => {
    const [log, state] = ['log', 'end.csv'].map((name) => join(scratchFolder(), name));
    const into = (target, ...flags) =>
      spawnSync('sh', ['-c', 'exec "$@" >"$0"', target, process.execPath, COMMAND, 'run', WALK, ...flags], {
        encoding: 'utf8',
      });
    into(log, '--timeline', '/dev/stdout');
    expect(read(log)).toMatch(/Ran 7 steps[^]*traceEvents/);
    if (!existsSync('/dev/full')) return;
    expect(into('/dev/full', '--state', state)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('cannot write to standard output'),
    });
    expect(read(state)).toContain('id,p.x');
  });

  async function holding() {
    const [kept, out] = [freshPath(), scratchFolder()];
    const first = start([
      'run',
      WALK,
      '-n',
      '4e9',
      '--backend',
      'reference',
      '--checkpoint',
      kept,
      '--checkpoint-every',
      '500',
      '--out',
      out,
    ]);
    await eventually(() => expect(namesIn(kept).join()).toMatch(/\.checkpoint(,|$)/));
    return { kept, out, first };
  }

  const lastStepIn = (kept) =>
    Math.max(...namesIn(kept).map((name) => Number(/^step-(\d+).checkpoint$/.exec(name)?.[1] ?? 0)));

  test('a live run keeps its folders, also from another network namespace', async () => {
    const { kept, out } = await holding();
    const apart = spawnSync('unshare', ['-n', 'true']).status === 0 ? ['unshare', '-n'] : [];
    const other = (...words) => {
      const [program, ...rest] = [...apart, process.execPath, COMMAND, ...words];
      return spawnSync(program, rest, { encoding: 'utf8' });
    };
    expect(other('resume', kept)).toMatchObject(refused('another run is using'));
    expect(other('run', WALK, '--out', out, '--overwrite')).toMatchObject(refused('another run is writing'));
  });

  test("a killed run's lock is taken over, by one of two that try", async () => {
    const { kept, first } = await holding();
    first.child.kill('SIGKILL');
    await first.ended;
    // As on a host whose clock is behind.
    utimesSync(join(kept, '.checkpoints.lock'), new Date(0), new Date(0));
    const [step, both] = [lastStepIn(kept), [start(['resume', kept]), start(['resume', kept])]];
    const loser = await Promise.race(both.map(({ ended }) => ended));
    expect(loser.stderr).toMatch(/another run is using|lost its lock/);
    await eventually(() => expect(lastStepIn(kept)).toBeGreaterThan(step));
  });

  test('a command that is refused leaves a suspended run its folders', async () => {
    const { kept, out, first } = await holding();
    first.child.kill('SIGSTOP');
    const others = [
      ['--checkpoint', kept],
      ['--out', out],
    ].map((flags) => start(['run', WALK, ...flags]).ended);
    expect(await Promise.all(others)).toMatchObject([refused('an earlier run'), refused('another run')]);
    const step = lastStepIn(kept);
    first.child.kill('SIGCONT');
    await eventually(() => expect(lastStepIn(kept)).toBeGreaterThan(step + 1000));
    await eventually(() => expect(existsSync(join(kept, '.checkpoints.lock'))).toBe(true));
    expect(cli(['resume', kept])).toMatchObject(refused('another run is using'));
  });

  test("resume keeps out of a killed run's folder, though the rows that it knows are alike", async () => {
    const [kept, out] = [freshPath(), scratchFolder()];
    cli(['run', WALK, '--seed', '1', '--steps', '0', '--checkpoint', kept]);
    const other = start(['run', WALK, '--steps', '4e9', '--backend', 'reference', '--out', out]);
    await eventually(() => expect(read(out, 'record.csv')).toContain('\n4,'));
    other.child.kill('SIGKILL');
    await other.ended;
    expect(resume(kept, '--steps', '4e9', '--out', out)).toMatchObject(refused('the results of another run'));
  });

  test('a run that wakes to find its folders taken writes no more', async () => {
    const { kept, out, first } = await holding();
    first.child.kill('SIGSTOP');
    const steps = String(lastStepIn(kept) + 100_000);
    const second = await start(['resume', kept, '--steps', steps, '--checkpoint-every', '1e6', '--out', out])
      .ended;
    expect(second.status).toBe(0);
    const contents = () =>
      [kept, out].map((folder) => namesIn(folder).map((name) => [name, read(folder, name)]));
    const before = contents();
    first.child.kill('SIGCONT');
    expect(await first.ended).toMatchObject({ status: 1, stderr: expect.stringContaining('lost its lock') });
    expect(contents()).toEqual(before);
  });

  async function tracedIntoHead(...flags) {
    const child = spawn(process.execPath, [COMMAND, 'run', WALK, '--trace', '--backend', 'cpu', ...flags]);
    child.stdout.once('data', () => child.stdout.destroy());
    return (await once(child, 'close'))[0];
  }

  test('a trace that no one reads ends the run, unless that has more to write', async () => {
    expect(await tracedIntoHead('-n', '4e9')).toBe(0);
    const [state, expected] = [1, 2].map(() => join(scratchFolder(), 'end.csv'));
    expect(await tracedIntoHead('-n', '1e6', '--state', state)).toBe(0);
    cli(['run', WALK, '-n', '1e6', '--state', expected]);
    expect(read(state)).toBe(read(expected));
  });
});
