// Finds, in each step, the strictness at which a force meets its error. A few targets are walked at several levels, and
// the strictest stands for the truth. It starts afresh each time, so that the result depends on the bodies alone.
import { sum } from '../../base/sum.js';
import type { Box } from '../roaming/boxes.js';
import { MOST_LEVELS } from './engine.js';
import { AXES } from './expansion.js';
import { power, type Method } from './method.js';
import { BODY_WIDTH, LAX, MASS, type Bodies, type Strictness } from './tree.js';

/** Of the pull, and of the potential. */
export type Sizes = readonly [pull: number, potential: number];

/** Of so many targets. A probe costs about as much as twenty of those. */
export const probeCountOf = (targetCount: number): number => (targetCount < 2 ** 16 ? 64 : 128);

/** Probes tell the error only roughly. So it adds so many standard errors to their mean square, and aims at this share. */
const STANDARD_ERRORS = 2;
const AIM = 0.65;

/** At each level a node must be so many times as far away as at the last. */
const FARTHER = 1.2;

/** The least tolerance, as a share of the error that is allowed. What is left of an error there is rounding. */
const TIGHTEST = 1e-4;

/** Of the error that is allowed, as a first tolerance. With these, one round is mostly enough. */
const FIRST_SHARES = { open: 0.45, box: 1 };

const MOST_ROUNDS = 8;

/** One close pair among the probes would make all forces seem large. So the largest few count as the next one. */
const OUTLIERS = 3;

/** What a typical source gives at the mean spacing. Errors are measured against this where the forces cancel. */
export function typicalSizesOf(
  sample: Bodies,
  count: number,
  bounds: Box,
  { softening, ewald, force }: Method,
): Sizes {
  const masses = new Float64Array(sample.ids.length);
  for (let body = 0; body < masses.length; body++)
    masses[body] = Math.abs(sample.values[BODY_WIDTH * body + MASS]);
  const side = ewald
    ? ewald.box.reduce((product, { size }) => product * power(size, 1 / 3), 1)
    : Math.max(...AXES.map((axis) => bounds[2 * axis + 1] - bounds[2 * axis]));
  const spacing = side / power(count, 1 / force.axisCount);
  const square = spacing * spacing + softening * softening;
  const potential = masses.sort()[masses.length >> 1] / Math.sqrt(square);
  return [(potential * spacing) / square || 0, potential < Infinity ? potential : 0];
}

/** The squares of the sizes of a pull, or of its difference from another. */
export function squaresOf(
  pull: ArrayLike<number>,
  other: ArrayLike<number> = new Float64Array(BODY_WIDTH),
): Sizes {
  let square = 0;
  for (let axis = 0; axis < 3; axis++) square += (pull[axis] - other[axis]) * (pull[axis] - other[axis]);
  return [square, (pull[3] - other[3]) * (pull[3] - other[3])];
}

export const rootMeanOf = (squares: readonly number[]): number =>
  squares.length > 0 ? Math.sqrt(sum(squares) / squares.length) : 0;

function upperRootMeanOf(squares: readonly number[]): number {
  const mean = sum(squares) / squares.length;
  const scatter = rootMeanOf(squares.map((each) => (each / mean - 1) * (each / mean - 1))) || 0;
  return Math.sqrt(mean * (1 + (STANDARD_ERRORS * scatter) / Math.sqrt(squares.length)));
}

/** `excess` has, for the two loosest levels, the error over that which is aimed at. */
function judge(
  pulls: Float64Array,
  typical: Sizes,
  { error, readsPotential }: Method['force'],
): { allowed: Sizes; excess: number[] } {
  const probes = Array.from({ length: pulls.length / BODY_WIDTH / MOST_LEVELS }, (_, probe) =>
    Array.from({ length: MOST_LEVELS }, (__, level) =>
      pulls.subarray(BODY_WIDTH * (MOST_LEVELS * probe + level)),
    ),
  ).filter((levels) => levels.every((pull) => Number.isFinite(sum(squaresOf(pull)))));
  const [pull, potential] = typical.map((least, part) => {
    if (part > 0 && !readsPotential) return Infinity;
    const squares = probes.map((levels) => squaresOf(levels[MOST_LEVELS - 1])[part]).sort((a, b) => b - a);
    const largest = squares[Math.min(OUTLIERS, squares.length - 1)];
    return error * Math.max(least, rootMeanOf(squares.map((each) => Math.min(each, largest))));
  });
  const excess = [0, 1].map((level) =>
    Math.max(
      ...[pull, potential].map(
        (allowed, part) =>
          upperRootMeanOf(probes.map((levels) => squaresOf(levels[level], levels[MOST_LEVELS - 1])[part])) /
            (AIM * allowed) || 0,
      ),
    ),
  );
  return { allowed: [pull, potential], excess };
}

/** `probe` gives [probe][level][pull], for the probes of all agents. */
export async function calibrate(
  method: Method,
  typical: Sizes,
  probe: (strictness: readonly Strictness[]) => Promise<Float64Array>,
): Promise<Strictness> {
  const ratio = power(FARTHER, method.expansion.order + 3);
  const levels = Array.from({ length: MOST_LEVELS }, (_, level) => power(ratio, -level));
  // A lax walk is enough to tell how large the forces are.
  const { allowed } = judge(await probe(levels.map(() => LAX)), typical, method.force);
  // No single node may use more than all of the error. That also guards the targets that are unlike any probe.
  const strictnessAt = (share: number): Strictness => {
    const [pull, potential] = allowed.map((each) => (each > 0 ? method.strictnessOf(share * each) : 0));
    return [pull, potential];
  };
  let share = FIRST_SHARES[method.ewald ? 'box' : 'open'];
  for (let round = 0; round < MOST_ROUNDS && share > TIGHTEST; round++) {
    const first = share;
    const { excess, ...found } = judge(
      await probe(levels.map((level) => strictnessAt(first * level))),
      typical,
      method.force,
    );
    // Where forces cancel, the lax walk's own error made them seem larger.
    const most = Math.min(
      ...allowed.map((each, part) => (each > 0 && each < Infinity ? found.allowed[part] / each : 1)),
      1,
    );
    if (excess[0] > 1 && excess[1] > 1) {
      // An error falls about as the tolerance does.
      share *= levels[1] / excess[1];
      continue;
    }
    if (excess[0] > 1) share *= levels[1] * power(ratio, (1 - excess[1]) / (excess[0] - excess[1]));
    return strictnessAt(Math.max(TIGHTEST, Math.min(share, most)));
  }
  return strictnessAt(Math.max(TIGHTEST, share));
}
