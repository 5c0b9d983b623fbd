// A run that is too large for one agent, or that is no batch's: all agents take it together, as `vesicle run` would.
import { InputError, LostAgentError, RunError, StepError } from '../../src/base/errors.js';
import { MAX_COUNT } from '../../src/base/limits.js';
import { stepsOf } from '../../src/formats/job.js';
import type { Communicator } from '../../src/wire/communicator.js';
import { Driver } from '../driver.js';
import type { Placement } from '../placement.js';
import type { RunResult } from '../result.js';
import type { Settings } from '../settings.js';
import { ENDINGS, failedRuns, type Finished } from './outcomes.js';
import type { LoneRun } from './subject.js';

export interface Lone {
  readonly communicator: Communicator;
  readonly settings: Settings;
  readonly load: () => Promise<LoneRun>;
  readonly placementFor: (own: LoneRun) => Promise<Placement>;
  readonly onResult: (result: RunResult) => void;
}

/** Gives nothing if it is interrupted. */
export async function runAlone(
  run: number,
  { communicator, settings, load, placementFor, onResult }: Lone,
): Promise<Finished | undefined> {
  const [runs, agentCount] = [Uint32Array.of(run), communicator.agents.length];
  try {
    const own = await load();
    const { job, dynamics } = own;
    const placement = await placementFor(own);
    const driver = new Driver({
      communicator,
      placement,
      dynamics,
      settings,
      steps: stepsOf(job),
      recordEvery: job.recorded.record && MAX_COUNT,
    });
    const result = await driver.run();
    onResult(result);
    if (driver.failures.length > 0) return failedRuns(runs, driver.failures[0].message, result.steps);
    if (result.ended === 'interrupted') return undefined;
    const values = own.valuesOf(result);
    return {
      runs,
      steps: Uint32Array.of(result.steps),
      endings: Uint32Array.of(ENDINGS.indexOf(result.ended)),
      names: [...values.keys()],
      values: Float64Array.from(values.values()),
      causes: [],
    };
  } catch (error) {
    // What a loss has caused is no fault of the run.
    const isOwn =
      error instanceof RunError &&
      !(error instanceof LostAgentError) &&
      communicator.agents.length === agentCount;
    if (!isOwn && !(error instanceof InputError)) throw error;
    return failedRuns(runs, error.message, error instanceof StepError ? error.step : 0);
  }
}
