// `vesicle examples`. test/package/run tries the README's commands on what an installed package copies.
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contentsOf, folderOf } from '../support/folders.js';
import { cli } from '../support/run.js';

test('it copies the examples, their schemas and cluster.yaml into a new folder, where they run', () => {
  const cwd = join(folderOf({}), 'new/folder');
  expect(cli(['examples', cwd])).toMatchObject({ status: 0, stderr: '' });
  const copied = contentsOf(cwd);
  expect(Object.keys(copied)).toEqual(
    expect.arrayContaining(['examples/slurm/swarm.sbatch', 'schemas/scenario.schema.json']),
  );
  for (const [name, text] of Object.entries(copied)) expect(text).toBe(readFileSync(name, 'utf8'));
  const { stdout } = cli(['run', 'examples/replay.yaml', '--cluster', 'cluster.yaml', '--json'], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ steps: 80, agents: 2 });
});

test('it replaces no file, and names those that it leaves', () => {
  const own = { 'cluster.yaml': 'mine', 'examples/arena.yaml': 'mine too' };
  const cwd = folderOf(own);
  const { status, stderr } = cli(['examples'], { cwd });
  expect([status, stderr.match(/\S+(?= exists already)/g)]).toEqual([
    0,
    Object.keys(own).map((name) => join(name)),
  ]);
  expect(contentsOf(cwd)).toMatchObject({ ...own, 'examples/sat.pli': expect.any(String) });
});

test.skipIf(process.platform === 'win32')('it does not write through a link', () => {
  const cwd = folderOf({});
  symlinkSync('elsewhere', join(cwd, 'cluster.yaml'));
  expect([cli(['examples'], { cwd }).status, existsSync(join(cwd, 'elsewhere'))]).toEqual([0, false]);
});

test.each([
  ['', 'the path of DIR is empty'],
  ['taken', 'taken is a file'],
])('it refuses the folder %j, and writes nothing', (folder, message) => {
  const cwd = folderOf({ taken: 'mine' });
  expect(cli(['examples', folder], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
  expect(contentsOf(cwd)).toEqual({ taken: 'mine' });
});
