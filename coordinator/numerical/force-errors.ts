// The error of each force in the last step, on a sample of its targets, against a direct sum in f64.
import { CapacityError } from '../../src/base/errors.js';
import { addedUp } from '../../src/base/sum.js';
import { rootMeanOf, squaresOf } from '../../src/numerical/forces/calibration.js';
import { MEASURE } from '../../src/numerical/forces/messages.js';
import { BODY_WIDTH } from '../../src/numerical/forces/tree.js';
import { readsPotential, usedForces } from '../../src/numerical/model/reads.js';
import type { Swarm } from '../../src/numerical/model/swarm.js';
import type { Communicator } from '../../src/wire/communicator.js';
import type { ForceResult } from './result.js';

async function measuredOf(
  communicator: Communicator,
  force: number,
  withPotential: boolean,
): Promise<ForceResult['measured']> {
  const replies = await communicator.broadcast(MEASURE, { force });
  const parts = replies.flatMap((reply) => reply.parts ?? []);
  if (parts.length < replies.length) return undefined;
  const [
    {
      typical,
      isDirect,
      exact: { length },
    },
  ] = parts;
  const [summed, exact] = (['summed', 'exact'] as const).map((key) => {
    parts.forEach((part, agent) => communicator.expectLength(agent, part[key], length));
    return addedUp(parts.map((part) => part[key]));
  });
  // A pull that has no finite value has no error either.
  const targets = Array.from({ length: length / BODY_WIDTH }, (_, target) => {
    const [got, truth] = [summed, exact].map((pulls) =>
      pulls.subarray(BODY_WIDTH * target, BODY_WIDTH * (target + 1)),
    );
    return { got, truth };
  }).filter(({ truth }) => truth.every(Number.isFinite));
  const [pull, potential] = [0, 1].map((part) => {
    const scale = Math.max(typical[part], rootMeanOf(targets.map(({ truth }) => squaresOf(truth)[part])));
    const squares = targets.map(({ got, truth }) => squaresOf(got, truth)[part]);
    const shareOf = (size: number): number => (size === 0 ? 0 : Number((size / scale).toPrecision(3)));
    return { rms: shareOf(rootMeanOf(squares)), largest: shareOf(Math.sqrt(Math.max(0, ...squares))) };
  });
  return targets.length > 0
    ? { isDirect, sampled: targets.length, pull, ...(withPotential && { potential }) }
    : undefined;
}

export async function measureForces(
  communicator: Communicator,
  { populations }: Swarm,
): Promise<ForceResult[]> {
  const results: ForceResult[] = [];
  for (const own of populations)
    for (const { name, error, firstColumn } of usedForces(own)) {
      // A run that has only just fitted its memory keeps its result.
      const measured = await measuredOf(communicator, results.length, readsPotential(own, firstColumn)).catch(
        (cause: unknown) => {
          if (cause instanceof CapacityError) return undefined;
          throw cause;
        },
      );
      results.push({ name: `${own.name}.${name}`, error, measured });
    }
  return results;
}
