// Profiles a job: starts as many agents as its largest row needs, and ends them.
import { availableParallelism } from 'node:os';
import type { Profile } from '../../coordinator/profile/findings.js';
import { profileOn } from '../../coordinator/profile/profile.js';
import type { Comparison, Profiled } from '../../coordinator/profile/subject.js';
import type { Settings } from '../../coordinator/settings.js';
import { flagPlace, InputError } from '../base/errors.js';
import { MAX_LOCAL_AGENTS } from '../base/limits.js';
import { counted } from '../base/words.js';
import type { Job } from '../formats/job.js';
import { CODEC_NAMES } from '../wire/codecs.js';
import { withAgents } from './agents.js';

const USUAL_REPEATS = 3;
const MOST_USUAL_LOCAL_AGENTS = 4;

/** The powers of two below it, and itself. */
function countsUpTo(most: number): number[] {
  const counts: number[] = [];
  for (let count = 1; count < most; count *= 2) counts.push(count);
  return [...counts, most];
}

export async function profileJob(
  job: Job,
  profiled: Profiled,
  settings: Settings,
  wanted: Partial<Comparison>,
): Promise<Profile> {
  const { codecs = CODEC_NAMES, repeats = USUAL_REPEATS, network = {}, onStatus } = wanted;
  const asked = wanted.agentCounts?.toSorted((a, b) => a - b);
  const tooMany = (message: string): InputError =>
    new InputError(message, flagPlace('--agents', String(asked)));
  const localCount = asked?.at(-1) ?? Math.max(2, Math.min(MOST_USUAL_LOCAL_AGENTS, availableParallelism()));
  if (!settings.cluster && localCount > MAX_LOCAL_AGENTS)
    throw tooMany(`a host runs at most ${MAX_LOCAL_AGENTS} agents`);
  if (job.steps === 0)
    throw new InputError('a run of no steps has nothing to profile', undefined, 'Pass --steps N.');

  return withAgents(
    { ...settings, agents: settings.agents ?? localCount, codec: codecs[0] },
    (communicator) => {
      const { length } = communicator.agents;
      if (asked?.some((count) => count > length))
        throw tooMany(`the cluster has ${counted(length, 'agent')}`);
      const agentCounts = asked ?? countsUpTo(length);
      return profileOn(communicator, job, profiled, settings, {
        agentCounts,
        codecs,
        repeats,
        network,
        onStatus,
      });
    },
  );
}
