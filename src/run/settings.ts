// What a job and the options of its run say together.
import type { CheckpointOptions } from '../../coordinator/checkpoints/checkpointer.js';
import { CapacityError, InputError, NoDeviceError } from '../base/errors.js';
import type { BackendName } from '../devices/backends.js';
import type { Cluster } from '../formats/cluster/cluster.js';
import { isActive, type Job } from '../formats/numerical/load.js';
import type { Precision } from '../kernel/precision.js';

export interface Settings {
  readonly backend?: BackendName | 'auto';
  readonly precision?: Precision;
  readonly cluster?: Cluster;
  readonly checkpoints?: CheckpointOptions;
}

export function precisionOf(job: Job, options: Settings): Precision {
  // Counts are whole numbers on every backend.
  if (isActive(job)) return 'f64';
  const inFile = job.precision;
  const { backend = 'auto', precision, cluster, checkpoints } = options;
  const stored = checkpoints?.origin?.manifest.precision;
  const asked = stored ?? precision ?? inFile?.value;
  const onGpu = backend === 'auto' ? cluster?.groups.find((group) => group.backend === 'gpu') : undefined;
  if (backend !== 'gpu' && !onGpu) return asked ?? 'f64';
  if (asked !== 'f64') return 'f32';
  throw new InputError(
    `${onGpu ? 'the gpu backend' : '--backend gpu'} computes in f32, and ${stored ? 'the checkpoint is in f64' : 'f64 was asked for'}`,
    onGpu?.place ?? (precision || stored ? undefined : inFile?.place),
    stored ? 'Pass --backend cpu.' : 'Pass --precision f32, or choose another backend.',
  );
}

/** What cannot even be loaded was asked for wrongly. */
export function asInputError(error: unknown, job: Job, options: Settings): unknown {
  if (error instanceof NoDeviceError) {
    const fix = '"vesicle doctor" says why, and what to install. With --backend cpu, the run needs no GPU.';
    return new InputError(
      `${options.backend === 'gpu' ? '--backend gpu' : 'the gpu backend'}: ${error.message}`,
      undefined,
      fix,
    );
  }
  if (!(error instanceof CapacityError) || isActive(job)) return error;
  const message = `the swarm is too big: ${error.message}`;
  if (options.checkpoints?.origin)
    return new InputError(message, undefined, 'Resume it on more or larger nodes.');
  const [largest] = job.swarm.populations.toSorted(
    (a, b) => b.count * b.variables.length - a.count * a.variables.length,
  );
  const fix = `Use fewer replicas${precisionOf(job, options) === 'f64' ? ', or --precision f32, which takes half the memory' : ''}.`;
  return new InputError(message, largest?.countPlace, fix);
}
