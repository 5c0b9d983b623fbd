// One seed's story: a run that meets faults, and is resumed as often as it takes.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { CheckpointFolder } from '../../coordinator/checkpoints/folder.js';
import { LostAgentError } from '../../src/base/errors.js';
import { threefry } from '../../src/math/threefry.js';
import { RunFolder } from '../../src/output/run-folder.js';
import { CODEC_NAMES } from '../../src/wire/codecs.js';
import { history } from '../support/active.js';
import { jobIn, runLoaded, scratchFolder } from '../support/run.js';
import { filmOf } from '../support/views.js';
import { FATAL_FAULTS, LINK_FAULTS, PASSING_FAULTS, simulatedAgents } from './agents.js';
import { VirtualTime } from './virtual-time.js';

/** Of a fault, in a thousand requests. The rare kinds get more than their share. */
const CHANCES = {
  round: 20,
  lap: 10,
  load: 80,
  read: 40,
  write: 40,
  stage: 150,
  settle: 150,
  summarize: 80,
  links: 20,
  wants: 50,
  listen: 50,
  expect: 50,
  connect: 80,
  route: 50,
  halo: 4,
  migration: 3,
  births: 3,
  leaving: 5,
  bearing: 10,
  populate: 30,
  addRows: 600,
  readRows: 25,
  writeRows: 40,
  sample: 50,
  regions: 50,
  survey: 50,
  gather: 10,
  gatherRows: 3,
  step: 20,
  claim: 20,
  loadMembranes: 80,
  readMembranes: 20,
  insertMembranes: 30,
  keepMembranes: 30,
  hashMembranes: 100,
};

class Crash extends Error {}

/** Runs a job with its records in a folder, and gives all that must not depend on faults. */
export async function outcomeOf(job, out, options = {}) {
  const folder = new RunFolder(out, job, 'f64');
  // Frames end a round at every step, so only a swarm that does that anyway has them.
  const film = job.swarm?.skin.inputs.length ? filmOf(job) : undefined;
  try {
    const result = await (job.swarm ? runLoaded : history)(job, {
      watch: undefined,
      film,
      onBegin: () => folder.begin(),
      onRecords: (rows) => folder.append(rows),
      ...options,
    });
    const { digest, steps, ended, recorded = [], state, peakMembranes } = result;
    const files = ['record.csv', 'traces.csv'].map((name) => readFileSync(join(out, name), 'utf8'));
    const frames = film?.stills.map(({ bytes }) => Buffer.from(bytes).toString('base64'));
    return {
      result,
      outcome: JSON.stringify({
        digest,
        steps,
        ended,
        recorded: [...recorded],
        files,
        state,
        peakMembranes,
        frames,
      }),
    };
  } finally {
    folder.close();
  }
}

function damageNewest(path, pick) {
  const names = readdirSync(path).filter((name) => name.endsWith('.checkpoint'));
  if (names.length < 2) return false;
  const newest = join(path, names.sort((a, b) => parseInt(b.slice(5)) - parseInt(a.slice(5)))[0]);
  const bytes = readFileSync(newest);
  bytes[pick(bytes.length)] ^= 1 << pick(8);
  writeFileSync(newest, bytes.subarray(0, pick(4) === 0 ? pick(bytes.length) : undefined));
  return true;
}

/** The checkpoints to run with, and the job that they hold. */
async function checkpointsIn(path, job, every) {
  const warn = () => undefined;
  // A lock takes real time, and has tests of its own.
  const unlocked = { withLock: false };
  const opened = await CheckpointFolder.open(path, warn, unlocked).catch(() => undefined);
  if (opened) return [await jobIn(opened[1]), { folder: opened[0], origin: opened[1], every, warn }];
  rmSync(path, { recursive: true, force: true });
  return [job, { folder: await CheckpointFolder.create(path, warn, unlocked), every, warn }];
}

/** Gives the outcome, and a log of what happened on the way. */
export async function trial(seed, jobs) {
  let draws = 0;
  const pick = (below) => threefry(seed, 0, draws++, 0)[0] % below;
  const [root, time, log] = [scratchFolder(), new VirtualTime(), []];
  const which = pick(jobs.length);
  const every = pick(5) === 0 ? undefined : 1 + pick(9);

  for (let attempt = 0; ; attempt++) {
    const [job, checkpoints] = every
      ? await checkpointsIn(join(root, 'checkpoints'), jobs[which], every)
      : [jobs[which]];
    if (checkpoints?.origin) log.push('resume');
    const [doomed, suspected] = [new Set(), new Set()];
    let isRecovering = false;
    function faultFor(kind, name, peer) {
      // Later attempts are luckier, so that every story ends.
      // A link that has broken is likelier to break again.
      const chance = (CHANCES[kind] ?? 0) * (suspected.has(name) && suspected.has(peer) ? 5 : 1);
      if (pick(1000 * (attempt + 1)) >= chance) return undefined;
      if (peer) {
        for (const each of [name, peer]) suspected.add(each);
        log.push(`link fault in ${kind}`);
        return log[log.push(LINK_FAULTS[pick(LINK_FAULTS.length)]) - 1];
      }
      const faults = pick(2) === 0 ? FATAL_FAULTS : PASSING_FAULTS;
      const fault = faults[pick(faults.length)];
      if (faults === FATAL_FAULTS) doomed.add(name);
      log.push(
        fault,
        `${faults === FATAL_FAULTS ? 'fatal' : 'passing'} in ${isRecovering ? 'recovery' : kind}`,
      );
      return fault;
    }
    const settings = Array.from({ length: 1 + pick(5) }, () => ({
      blockMs: 1 + pick(60),
      weight: 1 + pick(3),
      faultFor,
      pick,
    }));

    const interrupt = new AbortController();
    const [endAt, ending] = [pick(20 * (attempt + 1) * 4), ['crash', 'interrupt'][pick(2)]];
    function onProgress(step) {
      isRecovering = false;
      if (step < endAt || interrupt.signal.aborted) return;
      log.push(ending);
      if (ending === 'crash') throw new Crash();
      interrupt.abort();
    }
    function onNotice(message) {
      const [, name] = /^(agent \d) (was lost|failed)/.exec(message) ?? [];
      const isForLink = message.includes('its link to');
      if (name) expect(isForLink ? suspected : doomed, message).toContain(name);
      if (isForLink) doomed.add(name);
      if (isForLink || message.startsWith('the link from'))
        log.push(isForLink ? 'dropped for its link' : 'link made anew');
      isRecovering ||= name !== undefined;
      log.push(`${time.nowMs()}: ${message}`);
    }

    try {
      const { result, outcome } = await time.run(
        outcomeOf(job, join(root, 'out'), {
          agents: simulatedAgents(time, settings),
          clock: time,
          codec: CODEC_NAMES[pick(8) === 0 ? 1 + pick(2) : 0],
          signal: interrupt.signal,
          checkpoints,
          onProgress,
          onNotice,
        }),
      );
      if (result.time.moves.count > 0) log.push('move');
      if (result.ended !== 'interrupted') {
        rmSync(root, { recursive: true });
        return { which, outcome, log };
      }
    } catch (error) {
      if (!(error instanceof Crash || error instanceof LostAgentError)) throw error;
      if (error instanceof LostAgentError) onNotice(error.message);
      if (error instanceof LostAgentError && !interrupt.signal.aborted)
        expect(doomed.size).toBe(settings.length);
    } finally {
      checkpoints?.folder.close();
    }
    if (every && pick(3) === 0 && damageNewest(join(root, 'checkpoints'), pick)) log.push('damage');
  }
}
