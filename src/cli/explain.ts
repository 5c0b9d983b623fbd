// `vesicle explain`: what a run would be made of, without running it.
import { Option, type Command } from 'commander';
import { chooseBackend } from '../../coordinator/numerical/choose-backend.js';
import { estimateSeconds } from '../../coordinator/numerical/estimates.js';
import { mostStepsPerRound } from '../../coordinator/numerical/pacer.js';
import { splitByWeight } from '../../coordinator/numerical/split.js';
import type { BackendChoice } from '../../coordinator/placement.js';
import { InputError } from '../base/errors.js';
import {
  asSwarmJob,
  isActive,
  loadJob,
  stepsOf,
  type ActiveJob,
  type Job,
  type SwarmJob,
} from '../formats/numerical/load.js';
import { compile } from '../numerical/compiler/compile.js';
import type { Plan } from '../numerical/compiler/plan.js';
import { precisionOf } from '../run/settings.js';
import { addModelFlags, type ModelFlags } from './model-flags.js';
import { withWarnings } from './warnings.js';

interface ExplainFlags extends ModelFlags {
  readonly wgsl?: boolean;
  readonly wat?: boolean;
  readonly dot?: boolean;
  readonly rules?: boolean;
}

async function describeChoice(
  choose: (hasGpus: () => Promise<boolean>) => Promise<BackendChoice>,
): Promise<string> {
  const [without, withGpu] = await Promise.all(
    [false, true].map((hasGpus) => choose(() => Promise.resolve(hasGpus))),
  );
  const otherwise =
    withGpu.backend === without.backend ? '' : `, or ${without.backend} where there is no hardware GPU`;
  return `auto picks ${withGpu.backend}, since ${withGpu.why}${otherwise}.`;
}

async function describeAuto(plan: Plan, { swarm, steps }: SwarmJob): Promise<string[]> {
  if (steps === undefined) return ['What auto picks depends on the number of steps: pass --steps.'];
  const seconds = estimateSeconds(plan, steps, swarm.record?.every);
  return [await describeChoice((hasGpus) => chooseBackend(seconds, plan.agents.precision, hasGpus))];
}

async function activeText(job: ActiveJob, { rules }: ExplainFlags): Promise<string> {
  const [{ formatActiveExplanation, formatRules }, { chooseEngine, obstacleIn }, { runOf }] =
    await Promise.all([
      import('../output/active/explanation.js'),
      import('../../coordinator/active/demands.js'),
      import('../../coordinator/active/family.js'),
    ]);
  if (rules) return formatRules(job.system);
  const run = runOf(job);
  return formatActiveExplanation(job.system, [
    obstacleIn(job.system)
      ? 'Only reference can run it.'
      : 'reference, cpu and gpu all take its shape, and give the same result.',
    await describeChoice((hasGpus) => chooseEngine(run, stepsOf(job), hasGpus)),
  ]);
}

async function textOf(given: Job, flags: ExplainFlags): Promise<string> {
  const numerical = (['wgsl', 'wat', 'dot'] as const).find((flag) => flags[flag]);
  if (isActive(given) && !numerical) return activeText(given, flags);
  const job = asSwarmJob(given, `--${numerical}`);
  if (flags.rules) throw new InputError('--rules is for active membranes');
  const { swarm, folding } = job;
  if (flags.dot) return `${[...(await import('../output/numerical/dot.js')).dotLines(swarm)].join('\n')}\n`;
  if (flags.wgsl && flags.precision === 'f64') throw new InputError('--wgsl: WGSL has no f64');
  const plan = compile(swarm, flags.wgsl ? 'f32' : precisionOf(job, flags));
  if (flags.wgsl || flags.wat)
    return (await import('../output/numerical/kernels.js'))[flags.wgsl ? 'wgslOf' : 'watOf'](plan.agents);

  const counts = swarm.populations.map(({ count }) => count);
  return (await import('../output/numerical/explanation.js')).formatExplanation({
    swarm,
    folding,
    plan,
    mostStepsPerRound: mostStepsPerRound(plan, splitByWeight(counts, [1]), swarm.record?.every ?? Infinity),
    auto: await describeAuto(plan, job),
  });
}

async function explain(file: string, flags: ExplainFlags): Promise<void> {
  process.stdout.write(await textOf(await withWarnings((warn) => loadJob(file, flags, warn)), flags));
}

export function addExplainCommand(program: Command): void {
  addModelFlags(program.command('explain').description('show what a file is made of, and how it would run'))
    .optionsGroup('What to print instead:')
    .addOption(new Option('--wgsl', 'the kernels of the gpu backend').conflicts(['wat', 'dot']))
    .addOption(new Option('--wat', 'the kernels of the cpu backend').conflicts('dot'))
    .option('--dot', 'the graph of variables and programs, for Graphviz')
    .addOption(
      new Option('--rules', 'every rule of a P-Lingua file, with its ranges expanded').conflicts([
        'wgsl',
        'wat',
        'dot',
      ]),
    )
    .action(explain);
}
