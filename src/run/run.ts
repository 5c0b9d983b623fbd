// Runs a job from start to end: the one place where a driver and its agents are put together.
import type { Checkpoints } from '../../coordinator/checkpoints/checkpointer.js';
import { Driver, type Observer } from '../../coordinator/driver.js';
import type { Dynamics, ReadFinal, RunState } from '../../coordinator/dynamics.js';
import { place } from '../../coordinator/placement.js';
import type { RunResult } from '../../coordinator/result.js';
import type { Settings } from '../../coordinator/settings.js';
import { tryEach } from '../base/errors.js';
import { MAX_COUNT } from '../base/limits.js';
import { stepsOf, type Job } from '../formats/job.js';
import { withAgents } from './agents.js';

export interface Run<State extends RunState, Final> extends Observer<State> {
  readonly job: Job;
  readonly dynamics: Dynamics<State, Final>;
  readonly settings: Settings;
  readonly checkpoints?: Checkpoints;
}

/** `finish` is called after the last step, while the agents still hold their partitions. */
export function runJob<State extends RunState, Final, Finished>(
  run: Run<State, Final>,
  finish: (result: RunResult & Final, read: ReadFinal<State>) => Promise<Finished>,
): Promise<Finished> {
  const { job, dynamics, settings, checkpoints } = run;
  const [steps, { every }] = [stepsOf(job), job.recorded.record ?? {}];
  return withAgents(settings, async (communicator) => {
    // An agent that fails this early ends the run, since it is the setup that needs mending.
    const placement = await place(
      communicator,
      dynamics.demands(steps),
      settings,
      checkpoints?.origin?.manifest,
    );
    const checkpointer =
      checkpoints &&
      new (await import('../../coordinator/checkpoints/checkpointer.js')).Checkpointer(
        job,
        await dynamics.snapshot(),
        placement,
        checkpoints,
        settings,
      );
    // With no one to take the rows, only the first and the last step are observed.
    const recordEvery = every && (run.onRecords || checkpoints ? every : MAX_COUNT);
    const driver = new Driver({ ...run, communicator, placement, steps, recordEvery, checkpointer });
    const result = await driver.run();
    const finished = finish(result, driver.readerAfter(result));
    await tryEach([() => finished, ...driver.failures.map((failure) => () => Promise.reject(failure))]);
    return finished;
  });
}
