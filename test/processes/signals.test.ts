// Real processes, real sockets and real signals.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { ENDLESS, expectRecovery, expectUndisturbed, filesIn, startRun } from '../support/endless-swarm.js';
import { alive, eventually } from '../support/processes.js';
import { cli, scratchFolder } from '../support/run.js';

let cluster;
beforeAll(() => {
  cluster = join(scratchFolder(), 'cluster.yaml');
  cli(['cluster', 'init', cluster]);
  const nodes = '[{ host: localhost, agents: 2 }, { host: 127.0.0.1 }]';
  writeFileSync(cluster, `keys: cluster-keys\ntimeouts: { silenceSeconds: 2 }\nnodes: ${nodes}`);
});

describe.skipIf(process.platform === 'win32')('no process is left, and no row is lost or doubled,', () => {
  const signalTo = (signal, which) => (run) => process.kill(which(run).id, signal);
  const anAgent = (run) => run.agents()[1];
  const aNode = (run) => run.started[0];

  test.each([
    [
      'a local agent gets SIGKILL',
      () => ['--agents', '3'],
      signalTo('SIGKILL', anAgent),
      /agent \d was lost .*: its process was ended by SIGKILL/,
      2,
    ],
    [
      "a node's agent gets SIGKILL",
      () => ['--cluster', cluster],
      signalTo('SIGKILL', anAgent),
      /agent 2 on localhost was lost .*: its process was ended by SIGKILL/,
      2,
    ],
    [
      "a node's agent gets SIGSTOP",
      () => ['--cluster', cluster],
      signalTo('SIGSTOP', anAgent),
      /agent 2 on localhost was lost .*: it stopped answering/,
      2,
    ],
    [
      'a node gets SIGKILL',
      () => ['--cluster', cluster],
      signalTo('SIGKILL', aNode),
      /agent 1 on localhost was lost/,
      1,
    ],
    [
      'a node gets SIGSTOP',
      () => ['--cluster', cluster],
      signalTo('SIGSTOP', aNode),
      /agent 1 on localhost was lost/,
      1,
    ],
    [
      'a node gets SIGTERM',
      () => ['--cluster', cluster],
      signalTo('SIGTERM', aNode),
      /its node got SIGTERM/,
      1,
    ],
  ])('when %s, and the others go on', async (_, flags, strike, why, agents) => {
    const run = await startRun(...flags());
    expect(run.agents()).toHaveLength(3);
    strike(run);
    const { stderr, lostAgents } = await expectRecovery(run, agents);
    expect([stderr, lostAgents.length]).toEqual([expect.stringMatching(why), 3 - agents]);
    await eventually(() => expect(alive(run.started)).toEqual([]));
  });

  test('when it is hung up on, as under nohup, and another run wants its folder', async () => {
    const run = await startRun('--agents', '2');
    run.child.stderr.destroy();
    process.kill(-run.child.pid, 'SIGHUP');
    expect(cli(['run', ENDLESS, '-n', '1', '--out', run.out])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('another run is writing'),
    });
    const [lost] = run.agents();
    process.kill(lost.id, 'SIGKILL');
    const rows = filesIn(run.out)[0].length;
    await eventually(() => expect(filesIn(run.out)[0].length).toBeGreaterThan(rows + 2000));
    run.child.kill('SIGTERM');
    const result = JSON.parse((await run.ended).stdout);
    expect(result.lostAgents).toHaveLength(1);
    expectUndisturbed(result, run.out);
  });

  test('when the last agent is lost, and the run is resumed as it says', async () => {
    const run = await startRun('--agents', '1');
    process.kill(run.agents()[0].id, 'SIGKILL');
    const { status, stdout, stderr } = await run.ended;
    const [, step, words] =
      /^vesicle: agent 1 was lost .*SIGKILL\nTo go on from step ([\d,]+): vesicle (.*)\n$/.exec(stderr);
    expect([status, stdout]).toEqual([1, '']);
    const steps = Number(step.replaceAll(',', '')) + 60;
    expectUndisturbed(JSON.parse(cli([...words.split(' '), '--steps', steps]).stdout), run.out);
  });

  test.each([
    ['local agents', () => ['--agents', '2']],
    ['nodes', () => ['--cluster', cluster]],
  ])('when the coordinator of %s gets SIGKILL, and the run is resumed', async (_, flags) => {
    const { child, started, out, kept } = await startRun(...flags());
    child.kill('SIGKILL');
    await eventually(() => expect(alive(started)).toEqual([]));
    const steps = 7 * filesIn(out)[0].split('\n').length + 60;
    const result = JSON.parse(
      cli(['resume', kept, '--steps', steps, '--agents', '3', '--json', '--digest', '--out', out]).stdout,
    );
    expect(result.timing.firstStep).toBeGreaterThanOrEqual(100);
    expectUndisturbed(result, out);
  });

  const toGroup =
    (signal) =>
    ({ child }) =>
      process.kill(-child.pid, signal);
  const toEach = ({ child, started }) =>
    [...started.map(({ id }) => id), child.pid].forEach((id) => process.kill(id, 'SIGTERM'));

  test.each([
    ['Ctrl-C', () => ['--agents', '2'], toGroup('SIGINT')],
    [
      'SIGTERM twice, as from timeout',
      () => ['--agents', '2'],
      (run) => (run.child.kill('SIGTERM'), setTimeout(toGroup('SIGTERM'), 5, run)),
    ],
    ['Ctrl-C in dev mode', () => [], toGroup('SIGINT')],
    ['Ctrl-C on a cluster', () => ['--cluster', cluster], toGroup('SIGINT')],
    ['SIGTERM to every process, as from a batch system', () => ['--cluster', cluster], toEach],
  ])('after %s, which gives the result and a checkpoint', async (_, flags, interrupt) => {
    const run = await startRun(...flags());
    const { secretKey } = JSON.parse(readFileSync(join(cluster, '../cluster-keys/agent.key'), 'utf8'));
    expect(run.started.map(({ line }) => line).join()).not.toContain(secretKey);
    interrupt(run);
    const { status, stdout, stderr } = await run.ended;
    const result = JSON.parse(stdout);
    expect([status, result.ended, alive(run.started)]).toEqual([130, 'interrupted', []]);
    expect(stderr.replaceAll(',', '')).toContain(`To go on from step ${result.steps}: vesicle resume`);
    expectUndisturbed(result, run.out);
  });
});
