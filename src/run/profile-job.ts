// Profiles a job: starts as many agents as its largest row needs, and ends them.
import { availableParallelism } from 'node:os';
import type { Profile } from '../../coordinator/profile/findings.js';
import { profileOn, type ProfileOptions } from '../../coordinator/profile/profile.js';
import { flagPlace, InputError } from '../base/errors.js';
import { MAX_COUNT, MAX_LOCAL_AGENTS } from '../base/limits.js';
import { counted } from '../base/words.js';
import type { Job } from '../formats/numerical/load.js';
import { CODEC_NAMES } from '../wire/codecs.js';
import { withAgents, type AgentOptions } from './agents.js';
import { precisionOf } from './settings.js';

const USUAL_REPEATS = 3;
const MOST_USUAL_LOCAL_AGENTS = 4;

export type ProfileJobOptions = Partial<Omit<ProfileOptions, 'mostSteps' | 'steps'>> &
  Pick<AgentOptions, 'cluster' | 'insecure' | 'agents' | 'clock'>;

/** The powers of two below it, and itself. */
function countsUpTo(most: number): number[] {
  const counts: number[] = [];
  for (let count = 1; count < most; count *= 2) counts.push(count);
  return [...counts, most];
}

export async function profileJob(job: Job, options: ProfileJobOptions = {}): Promise<Profile> {
  const { backend = 'auto', codecs = CODEC_NAMES, repeats = USUAL_REPEATS, network = {} } = options;
  const asked = options.agentCounts?.toSorted((a, b) => a - b);
  const tooMany = (message: string): InputError =>
    new InputError(message, flagPlace('--agents', String(asked)));
  const localCount = asked?.at(-1) ?? Math.max(2, Math.min(MOST_USUAL_LOCAL_AGENTS, availableParallelism()));
  if (!options.cluster && localCount > MAX_LOCAL_AGENTS)
    throw tooMany(`a host runs at most ${MAX_LOCAL_AGENTS} agents`);
  if (job.steps === 0)
    throw new InputError('a run of no steps has nothing to profile', undefined, 'Pass --steps N.');
  const precision = precisionOf(job, options);

  return withAgents(job, { agents: localCount, ...options, codec: codecs[0] }, (communicator) => {
    const { length } = communicator.agents;
    if (asked?.some((count) => count > length)) throw tooMany(`the cluster has ${counted(length, 'agent')}`);
    const lengths = { mostSteps: job.steps ?? MAX_COUNT, steps: job.overrides.steps };
    const settled = {
      backend,
      codecs,
      repeats,
      network,
      precision,
      agentCounts: asked ?? countsUpTo(length),
    };
    return profileOn(communicator, job, { ...options, ...settled, ...lengths });
  });
}
