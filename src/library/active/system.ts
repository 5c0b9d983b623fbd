// A P system with active membranes, for the library and the command.
import { STORED_MEMBRANES } from '../../../coordinator/active/checkpoint-format.js';
import { demandsOf, obstacleIn } from '../../../coordinator/active/demands.js';
import { activeDynamics, runOf } from '../../../coordinator/active/dynamics.js';
import { MembraneReader } from '../../../coordinator/active/reader.js';
import type { FinalMembranes } from '../../../coordinator/active/result.js';
import type { ActiveState } from '../../../coordinator/active/state.js';
import { describeAuto } from '../../../coordinator/auto.js';
import { storedState } from '../../../coordinator/checkpoints/file.js';
import type { Settings } from '../../../coordinator/settings.js';
import { flagPlace, InputError } from '../../base/errors.js';
import { readActiveJob, type ActiveJob } from '../../formats/active/load.js';
import { stepsOf } from '../../formats/job.js';
import { activeReport } from '../../output/active/report.js';
import { TracedSteps } from '../../output/trace-choice.js';
import type { LoadedSystem, LoadSystem, PreparedRun, RunRequest } from '../family.js';

/** A run looks for traps in no more. */
const MOST_QUICKLY_SEEN_RULES = 20_000;

async function prepare(
  job: ActiveJob,
  { notify }: Settings,
  request: RunRequest,
): Promise<PreparedRun<ActiveState, FinalMembranes>> {
  const { state, stateVariables, tracing, origin } = request;
  if (request.precision === 'f32')
    notify('the precision has no effect: active membranes count in whole numbers');
  if (request.stopOnNan) notify('--stop-on-nan has no effect: active membranes count in whole numbers');
  if (tracing?.replicas)
    throw new InputError(
      'active membranes have no replicas',
      flagPlace('--trace-replicas', tracing.replicas[0]),
    );
  const tracer =
    tracing &&
    new (await import('../../output/active/trace.js')).ActiveTracer(job.system, new TracedSteps(tracing));
  const stateFile =
    state === undefined
      ? undefined
      : (await import('../../output/active/state-file.js')).membraneFile(state, job.system, stateVariables);
  const maxMembranes =
    request.maxMembranes ?? (origin && storedState(origin.checkpoint, STORED_MEMBRANES).maxMembranes);
  return {
    dynamics: activeDynamics(runOf(job, maxMembranes)),
    statePaths: stateFile?.paths ?? [],
    tracer,
    reportOf: ({ result, read }) => activeReport(new MembraneReader(result, read), stateFile),
  };
}

async function explain(job: ActiveJob, listsRules: boolean): Promise<string> {
  const { formatActiveExplanation, formatRules } = await import('../../output/active/explanation.js');
  if (listsRules) return formatRules(job.system);
  return formatActiveExplanation(job.system, [
    obstacleIn(job.system)
      ? 'Only reference can run it.'
      : 'reference, cpu and gpu all take its shape, and give the same result.',
    await describeAuto(demandsOf(runOf(job), stepsOf(job))),
  ]);
}

export const loadActive: LoadSystem = (path, overrides, problems, origin) => {
  const job = readActiveJob(path, overrides, problems, origin?.texts);
  const refuse = (what: string): Promise<never> =>
    Promise.reject(new InputError(`${what} is for numerical systems, and ${path} has active membranes`));
  const system: LoadedSystem<ActiveState, FinalMembranes> = {
    job,
    length: overrides.steps,
    traps: async (isQuick) =>
      isQuick && job.system.rules.length > MOST_QUICKLY_SEEN_RULES
        ? []
        : (await import('../../active/traps.js')).ruleTrapsOf(job.system, job.choice),
    prepare: (settings, request) => prepare(job, settings, request),
    explainError: (error) => Promise.resolve(error),
    async profiled() {
      const { activeSubject } = await import('../../../coordinator/active/profile.js');
      const run = runOf(job);
      return {
        demands: (steps) => demandsOf(run, steps),
        subject: (profiling) => activeSubject(run, profiling),
      };
    },
    explain: (_, listing) =>
      listing && listing !== 'rules' ? refuse(`--${listing}`) : explain(job, listing === 'rules'),
    convert: () => refuse('convert'),
    open: () => refuse('open'),
    variant: (_, __, objective) =>
      objective
        ? refuse('evolve')
        : Promise.resolve({
            job,
            hasDraws: job.seed !== undefined,
            size: job.system.rules.length,
            demands: () => demandsOf(runOf(job), stepsOf(job)),
          }),
    loneRun: () =>
      Promise.resolve({
        job,
        dynamics: activeDynamics(runOf(job)),
        valuesOf: ({ environment }) => environment,
      }),
    saveData: () => Promise.resolve({}),
  };
  return Promise.resolve(system);
};
