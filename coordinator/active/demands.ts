// Which engine runs a system with active membranes. All give the same result, so it is a matter of shape and speed.
import { MAX_ENTRY_COUNT } from '../../src/active/engines/flat/machine.js';
import { cellsOf, MOST_CELLS } from '../../src/active/engines/flat/rule-table.js';
import { estimateWork, hasLargeCount } from '../../src/active/estimate.js';
import type { ActiveSystem } from '../../src/active/model/system.js';
import { InputError } from '../../src/base/errors.js';
import { formatCount } from '../../src/base/words.js';
import type { BackendChoice, Demands, FindGpus } from '../auto.js';
import type { ActiveRun } from './state.js';

/** In objects that are present, summed over the steps: from here on, a GPU repays its start. */
const GPU_WORK = 1e9;
/** In one step, for a run whose end is not in sight. Below it, a GPU waits for the host more than it works. */
const GPU_STEP_WORK = 1e6;
/** In a step, up to here the reference is as fast as any. */
const REFERENCE_STEP_WORK = 400;

/** Why the fast engines cannot run it. */
export function obstacleIn({ skin, rules, objects, labels }: ActiveSystem): string | undefined {
  const parent = skin.children.find(({ children }) => children.length > 0);
  if (parent)
    return `membrane ${labels[parent.label]} has membranes inside, and the fast engines take only a skin and its children`;
  const large = skin.children.find(hasLargeCount);
  if (large)
    return `membrane ${labels[large.label]} has more than ${formatCount(MAX_ENTRY_COUNT)} copies of an object`;
  const cells = cellsOf(rules, objects.length);
  if (cells <= MOST_CELLS) return undefined;
  return `its labels and charges times its objects make ${formatCount(cells)}, and the fast engines index ${formatCount(MOST_CELLS)}`;
}

export async function chooseEngine(
  run: ActiveRun,
  steps: number,
  findGpus: FindGpus,
): Promise<BackendChoice> {
  const obstacle = obstacleIn(run.system);
  if (obstacle) return { backend: 'reference', why: obstacle };
  const { work, mostInStep, isSampled, isWhole, hasLargeCounts } = estimateWork(run, steps, GPU_WORK);
  if (hasLargeCounts) return { backend: 'reference', why: 'its counts grow too large for the fast engines' };
  const mayGrow = run.system.rules.some(({ type }) => type === 'division') && (isSampled || !isWhole);
  if (mostInStep <= REFERENCE_STEP_WORK && !mayGrow)
    return { backend: 'reference', why: 'the system stays small' };
  if (work < GPU_WORK && (isWhole || mostInStep < GPU_STEP_WORK))
    return {
      backend: 'cpu',
      why: `${isWhole ? 'the run is' : 'its first steps are'} too small to gain from a GPU`,
    };
  return (await findGpus())
    ? { backend: 'gpu', why: 'the system grows large' }
    : { backend: 'cpu', why: 'there is no hardware GPU' };
}

export const demandsOf = (run: ActiveRun, steps: number): Demands => ({
  isExact: true,
  isForOneThread: false,
  choose: (findGpus) => chooseEngine(run, steps, findGpus),
  resumeOn: () => undefined,
  review(backend) {
    const obstacle = backend === 'reference' ? undefined : obstacleIn(run.system);
    if (!obstacle) return [];
    throw new InputError(
      `the ${backend} backend cannot run this system: ${obstacle}`,
      undefined,
      'Pass --backend reference.',
    );
  },
});
