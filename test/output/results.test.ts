// What a run writes replaces nothing that it should not, and what it replaces keeps its links and modes.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { prepareToWrite, writeWhole } from '../../src/base/files/write.js';
import { build, load } from '../../src/index.js';
import { namesIn } from '../support/checkpoints.js';
import { scratchFolder } from '../support/run.js';

const SCENARIO = {
  steps: 3,
  populations: { p: { count: 2, variables: { x: 0 }, inputs: { x: 'x + uniform(0, 1)' } } },
  record: { values: { total: 'sum(p.x)', far: '-1 / (step - 1)' } },
};

const read = (...parts) => readFileSync(join(...parts), 'utf8');
const contentsOf = (folder) => namesIn(folder).map((name) => [name, read(folder, name)]);
const modeOf = (path) => statSync(path).mode & 0o777;

test("a folder with another run's results is refused and left whole, unless they are to be overwritten", async () => {
  const out = scratchFolder();
  const first = await (await build(SCENARIO)).run({ out });
  const [before, other] = [contentsOf(out), await build(SCENARIO, { seed: 1 })];
  expect(before.map(([name]) => name)).toEqual(['record.csv', 'report.html', 'run.json', 'traces.csv']);
  expect(JSON.parse(read(out, 'run.json')).recorded).toEqual(first.recorded);
  expect(first.recorded).toEqual({ total: expect.any(Number), far: -0.5 });
  expect(read(out, 'record.csv')).toMatch(/^1,[\d.]+,-inf$/m);

  const onProgress = () => expect.fail('it has begun to step');
  await expect(other.run({ out, onProgress })).rejects.toThrow(
    /holds the results of another run\n.*--overwrite/,
  );
  expect(contentsOf(out)).toEqual(before);
  const second = await other.run({ out, overwrite: true });
  expect(JSON.parse(read(out, 'run.json')).recorded).toEqual(second.recorded);
  expect(second.recorded).not.toEqual(first.recorded);
});

test('a folder with other files is used, and one with the records of a killed run is not', async () => {
  const [system, out, killed] = [await build(SCENARIO), scratchFolder(), scratchFolder()];
  writeFileSync(join(out, 'notes.txt'), 'mine');
  await system.run({ out });
  expect(read(out, 'notes.txt')).toBe('mine');
  writeFileSync(join(killed, 'record.csv'), 'step,total\n0,0\n');
  await expect(system.run({ out: killed })).rejects.toThrow('holds the results of another run');
});

test.each(['out', 'state', 'cluster'])('an empty %s is refused', async (option) => {
  await expect((await build(SCENARIO)).run({ [option]: '' })).rejects.toThrow(
    `${option} must be a path, not an empty text`,
  );
  await expect(load('')).rejects.toMatchObject({
    kind: 'input',
    message: expect.stringContaining('an empty text'),
  });
});

describe.skipIf(process.platform === 'win32')('a file that is replaced', () => {
  const replace = async (path, text = 'new') => (
    prepareToWrite(path),
    writeWhole(path, (write) => write(text))
  );

  test('is the target of its link, also where that is not there yet', async () => {
    const folder = scratchFolder();
    mkdirSync(join(folder, 'disk'));
    symlinkSync('disk/target', join(folder, 'inner'));
    symlinkSync('inner', join(folder, 'link'));
    for (const text of ['first', 'second']) {
      await replace(join(folder, 'link'), text);
      expect([lstatSync(join(folder, 'link')).isSymbolicLink(), read(folder, 'disk/target')]).toEqual([
        true,
        text,
      ]);
    }
    expect(namesIn(join(folder, 'disk'))).toEqual(['target']);
  });

  test.each([0o600, 0o664])('keeps the mode %o, and is never more open on the way', async (mode) => {
    const folder = scratchFolder();
    const path = join(folder, 'file');
    writeFileSync(path, 'old');
    chmodSync(path, mode);
    await writeWhole(path, (write) => {
      write('new');
      expect(namesIn(folder).map((name) => modeOf(join(folder, name)))).toEqual([mode, mode]);
    });
    expect([modeOf(path), read(path)]).toEqual([mode, 'new']);
  });

  test('does so in a folder that is overwritten', async () => {
    const [system, out, kept] = [await build(SCENARIO), scratchFolder(), join(scratchFolder(), 'kept.json')];
    writeFileSync(kept, 'old', { mode: 0o600 });
    symlinkSync(kept, join(out, 'run.json'));
    await system.run({ out, overwrite: true });
    expect([
      lstatSync(join(out, 'run.json')).isSymbolicLink(),
      modeOf(kept),
      JSON.parse(read(kept)).steps,
    ]).toEqual([true, 0o600, 3]);
  });
});

describe.skipIf(!existsSync('/dev/full'))('on a full disk', () => {
  function fullFolder(...names) {
    const out = scratchFolder();
    for (const name of names) symlinkSync('/dev/full', join(out, name));
    return out;
  }

  test('every other output is still written, and each failure is told', async () => {
    const [out, state, notices] = [
      fullFolder('record.csv', 'run.json'),
      join(scratchFolder(), 'end.csv'),
      [],
    ];
    const running = (await build(SCENARIO)).run({
      out,
      state,
      backend: 'reference',
      onNotice: (each) => notices.push(each),
    });
    await expect(running).rejects.toMatchObject({
      kind: 'run',
      message: ['record.csv', 'run.json']
        .map((name) => `cannot write ${join(out, name)}: no space left on device`)
        .join('\n'),
    });
    expect(notices).toEqual([
      expect.stringContaining('record.csv: no space left on device; the run goes on'),
    ]);
    expect([read(state).split('\n').length, read(out, 'report.html')]).toEqual([
      4,
      expect.stringContaining('Ran 3 steps'),
    ]);
    expect(statSync('/dev/full').isCharacterDevice()).toBe(true);
  });

  test('a run with nothing else to write ends at once', async () => {
    const running = (await build(SCENARIO, { steps: 4e9 })).run({
      out: fullFolder('record.csv'),
      backend: 'reference',
    });
    await expect(running).rejects.toThrow('no space left on device');
  });

  test("one population's file does not keep the next from being written", async () => {
    const folder = fullFolder('end.p.csv');
    const system = await build({
      steps: 0,
      populations: { p: { count: 1, variables: { x: 1 } }, q: { count: 1, variables: { y: 2 } } },
    });
    await expect(system.run({ state: join(folder, 'end.csv') })).rejects.toThrow('end.p.csv: no space');
    expect(read(folder, 'end.q.csv')).toBe('id,q.y\n0,2\n');
  });
});
