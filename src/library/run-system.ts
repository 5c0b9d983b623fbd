// One run of a system with all its outputs, for the library and the command alike.
import type { Checkpoints } from '../../coordinator/checkpoints/checkpointer.js';
import { Film } from '../../coordinator/film.js';
import { flagPlace, InputError, RunError } from '../base/errors.js';
import { stepsOf, type Job } from '../formats/job.js';
import type { Outcome } from '../output/outcome.js';
import { Outputs } from '../output/outputs.js';
import { runJob } from '../run/run.js';
import { resolveSettings } from '../run/settings.js';
import type { LoadedSystem, RunRequest } from './family.js';
import { refuseModelName } from './load-system.js';

/** It makes a folder, so it waits until all else is known to be sound. */
async function openCheckpoints(job: Job, request: RunRequest): Promise<Checkpoints | undefined> {
  const { checkpoint: path, checkpointEvery, origin, out, warn } = request;
  if (path === undefined) return undefined;
  const { CheckpointFolder } = await import('../../coordinator/checkpoints/folder.js');
  if (!origin) return { folder: await CheckpointFolder.create(path, warn), every: checkpointEvery, warn };

  const { folder, checkpoint } = origin;
  if (out !== undefined && job.recorded.record && !folder.hasFirstRecord(checkpoint))
    warn({
      message: 'the checkpoint lacks its first records, so the files will lack them too',
      place: flagPlace('--out', out),
    });
  const every = checkpointEvery ?? checkpoint.manifest.every;
  if (path === folder.path) return { folder, origin: checkpoint, every, warn };
  const other = await CheckpointFolder.create(path, warn);
  return { folder: other, origin: await other.adopt(folder, checkpoint), every, warn };
}

export async function runSystem(system: LoadedSystem, request: RunRequest): Promise<Outcome> {
  const [{ job }, { startMs = performance.now(), origin, onRecords }] = [system, request];
  // A run that cannot be is refused before any folder is made.
  stepsOf(job);
  if (request.stateVariables && request.state === undefined)
    throw new InputError('--state-variables needs --state FILE, which says where they go');
  refuseModelName('--timeline', request.timeline);
  const settings = await resolveSettings(job, request, origin?.checkpoint.manifest.precision);
  const prepared = await system.prepare(settings, request);
  const earlier = origin && {
    records: () => origin.folder.recordsOf(origin.checkpoint, job.recorded),
    firstFrame: origin.folder.firstFrameOf(origin.checkpoint),
  };
  // Checkpoints keep frames as they keep records: a resumed run may be the first to show them.
  const camera =
    request.watch || (request.out ?? request.checkpoint) !== undefined
      ? await prepared.camera?.()
      : undefined;
  const film = camera && new Film(camera, stepsOf(job));
  const outputs = await Outputs.prepare(job, settings, request, { ...prepared, film }, earlier);
  let checkpoints: Checkpoints | undefined;
  try {
    checkpoints = await openCheckpoints(job, request);
    if (checkpoints) request.onCheckpoints?.(checkpoints);
    const [{ dynamics, tracer }, audience] = [prepared, outputs.pages?.live];
    if (audience) settings.notify(`To watch the run: ${audience.address}`);
    return await runJob(
      {
        ...{ job, dynamics, settings, checkpoints, film, audience, timeline: outputs.timeline?.spans },
        watch: tracer && ((state) => tracer.watch(state)),
        nextWatched: tracer?.steps.nextNeeded,
        onProgress: request.onProgress,
        onBegin: () => outputs.begin(),
        onRecords:
          outputs.takesRecords || onRecords ? (rows) => (outputs.append(rows), onRecords?.(rows)) : undefined,
      },
      async (result, read) => {
        const totalSeconds = (performance.now() - startMs) / 1000;
        const outcome = Object.assign(prepared.reportOf({ result, read }), { job, result, totalSeconds });
        request.onOutcome?.(outcome);
        await outputs.write(outcome);
        return outcome;
      },
    );
  } catch (error) {
    const explained = await system.explainError(error, settings, origin !== undefined);
    if (explained instanceof RunError) await outputs.showFailure(explained.message);
    throw explained;
  } finally {
    outputs.close();
    checkpoints?.folder.close();
  }
}
