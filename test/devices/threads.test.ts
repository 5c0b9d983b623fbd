import { expect, test } from 'vitest';
import { Team } from '../../src/devices/threads/team.js';
import { write } from '../support/run.js';

/** A team whose helpers run `body` for each item. The leader waits for one of them to begin. */
function teamWith(body, threads) {
  const helper = new URL('../../dist/src/devices/threads/helper.js', import.meta.url);
  const program = write({
    'helper.mjs': `import { helpTeam } from '${helper}';
      helpTeam(() => (order, { results, given }) => (item) => { given[0] = 1; ${body} });`,
  });
  const lead =
    (order, { results, given }) =>
    (item) => {
      while (given[0] === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      results[item] += order.text.length;
    };
  return Team.start(lead, threads, program, undefined);
}

test('every item of every job is done once, as the jobs outgrow their memory', async () => {
  const team = await teamWith('results[item] += order.text.length;', 4);
  for (let job = 1; job <= 200; job++) {
    const results = team.prepare([0], 2 + job * 11);
    results.fill(0);
    await team.run({ text: 'x'.repeat(job * 50) }, results.length);
    expect([...new Set(results)]).toEqual([job * 50]);
  }
  team.close();
});

test.each([
  ['throw new Error("broken")', /^thread 2 failed: broken$/],
  ['process.exit(0)', /^thread 2 ended$/],
])('a thread that does %s fails the job, and does not hang it', async (body, message) => {
  const team = await teamWith(body, 2);
  team.prepare([0], 10);
  await expect(team.run({ text: '' }, 10)).rejects.toThrow(message);
  team.close();
});

test('a thread that cannot start is reported', async () => {
  await expect(teamWith('(', 2)).rejects.toThrow('its 2 threads could not be started');
});
