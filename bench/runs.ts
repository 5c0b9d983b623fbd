// Loads and runs a system in this process, with its state at hand. The tests use these too.
import { activeDynamics, runOf } from '../coordinator/active/dynamics.js';
import { MembraneReader } from '../coordinator/active/reader.js';
import type { ActiveResult } from '../coordinator/active/result.js';
import type { ActiveState } from '../coordinator/active/state.js';
import type { Checkpoints } from '../coordinator/checkpoints/checkpointer.js';
import type { Observer } from '../coordinator/driver.js';
import { SwarmReader } from '../coordinator/numerical/reader.js';
import type { SwarmResult } from '../coordinator/numerical/result.js';
import type { SwarmState } from '../coordinator/numerical/state.js';
import type { Settings } from '../coordinator/settings.js';
import type { Warn } from '../src/base/errors.js';
import type { ActiveJob } from '../src/formats/active/load.js';
import type { Job } from '../src/formats/job.js';
import type { SwarmJob } from '../src/formats/numerical/load.js';
import { overridesOfFlags, type OverrideFlags } from '../src/formats/overrides.js';
import { loadSystem } from '../src/library/load-system.js';
import { numericalSystem } from '../src/library/numerical/system.js';
import { runJob } from '../src/run/run.js';
import { resolveSettings, type Asked } from '../src/run/settings.js';

type Hooks<State, Reader> = Asked &
  Observer<State> & {
    readonly checkpoints?: Checkpoints;
    readonly onFinished?: (reader: Reader) => Promise<void>;
  };

export const loadJob = async (
  path: string,
  flags: OverrideFlags,
  warn: Warn = () => undefined,
): Promise<Job> => (await loadSystem(path, overridesOfFlags(flags), warn)).job;

export const loadSwarm = (path: string, flags: OverrideFlags): Promise<SwarmJob> =>
  loadJob(path, flags) as Promise<SwarmJob>;

const settingsOf = (
  job: Job,
  { checkpoints, ...asked }: Asked & { checkpoints?: Checkpoints },
): Promise<Settings> => resolveSettings(job, asked, checkpoints?.origin?.manifest.precision);

export async function runSwarm(
  job: SwarmJob,
  hooks: Hooks<SwarmState, SwarmReader> & { stopOnNan?: boolean } = {},
): Promise<SwarmResult> {
  const [system, settings] = [numericalSystem(job), await settingsOf(job, hooks)];
  const { dynamics } = await system.prepare(settings, { stopOnNan: hooks.stopOnNan, warn: () => undefined });
  return runJob({ ...hooks, job, dynamics, settings }, async (result, read) => {
    await hooks.onFinished?.(new SwarmReader(result, job.swarm, read));
    return result;
  }).catch(async (error: unknown) => {
    throw await system.explainError(error, settings);
  });
}

export async function runActive(
  job: ActiveJob,
  hooks: Hooks<ActiveState, MembraneReader> & { maxMembranes?: number } = {},
): Promise<ActiveResult> {
  const [dynamics, settings] = [activeDynamics(runOf(job, hooks.maxMembranes)), await settingsOf(job, hooks)];
  return runJob({ ...hooks, job, dynamics, settings }, async (result, read) => {
    await hooks.onFinished?.(new MembraneReader(result, read));
    return result;
  });
}
