// A backend trusts its plan, so forces that would reach outside its memory stop here.
import { checkKernel } from '../../kernel/kernel.js';
import type { AgentPlan } from '../compiler/plan.js';
import { cubesIn } from '../model/forces.js';
import { LEAST_FORCE_ERRORS, MAX_AXES, MAX_BOX_CUBES } from '../model/limits.js';
import { forcesIn, populationOf, ROLES } from './plan.js';
import { BODY_WIDTH } from './tree.js';

export function areForcesSound(plan: AgentPlan, population: number): boolean {
  const { populations, givenCount, precision } = plan;
  return forcesIn(plan).every((force) => {
    const [{ on, error, firstColumn }, sizes] = [force, force.box?.map(({ size }) => size)];
    if (on !== population) return true;
    const areKernelsSound = ROLES.every((role) => {
      const [holder, kernel] = [populations.at(populationOf(force, role)), force[role]];
      if (holder) checkKernel(kernel, holder.columnCount, givenCount);
      return holder?.sensing && kernel.outputs.length === BODY_WIDTH && kernel.storedColumns.length === 0;
    });
    return (
      areKernelsSound &&
      error >= LEAST_FORCE_ERRORS[precision] &&
      firstColumn + BODY_WIDTH <= populations[on].columnCount &&
      (!sizes || (sizes.length === MAX_AXES && Math.min(...sizes) > 0 && cubesIn(sizes) <= MAX_BOX_CUBES))
    );
  });
}
