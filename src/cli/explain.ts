// `vesicle explain`: what a run would be made of, without running it.
import { Option, type Command } from 'commander';
import { chooseBackend } from '../../coordinator/choose-backend.js';
import { estimateSeconds } from '../../coordinator/estimates.js';
import { mostStepsPerRound } from '../../coordinator/pacer.js';
import { splitByWeight } from '../../coordinator/split.js';
import { compile } from '../compiler/compile.js';
import type { Plan } from '../compiler/plan.js';
import { loadJob, type Job } from '../formats/load.js';
import { InputError } from '../model/errors.js';
import { precisionOf } from '../run/run-job.js';
import { addModelFlags, type ModelFlags } from './model-flags.js';
import { withWarnings } from './warnings.js';

interface ExplainFlags extends ModelFlags {
  readonly wgsl?: boolean;
  readonly wat?: boolean;
  readonly dot?: boolean;
}

async function describeAuto(plan: Plan, { swarm, steps }: Job): Promise<string[]> {
  if (steps === undefined) return ['What auto picks depends on the number of steps: pass --steps.'];
  const seconds = estimateSeconds(plan, steps, swarm.record?.every);
  const [without, withGpu] = await Promise.all(
    [false, true].map((hasGpus) =>
      chooseBackend(seconds, plan.agents.precision, () => Promise.resolve(hasGpus)),
    ),
  );
  const otherwise =
    withGpu.backend === without.backend ? '' : `, or ${without.backend} where there is no hardware GPU`;
  return [`auto picks ${withGpu.backend}, since ${withGpu.why}${otherwise}.`];
}

async function textOf(job: Job, flags: ExplainFlags): Promise<string> {
  const { swarm, folding } = job;
  if (flags.dot) return `${[...(await import('../report/dot.js')).dotLines(swarm)].join('\n')}\n`;
  if (flags.wgsl && flags.precision === 'f64') throw new InputError('--wgsl: WGSL has no f64');
  const plan = compile(swarm, flags.wgsl ? 'f32' : precisionOf(job, flags));
  if (flags.wgsl || flags.wat)
    return (await import('../report/kernels.js'))[flags.wgsl ? 'wgslOf' : 'watOf'](plan.agents);

  const counts = swarm.populations.map(({ count }) => count);
  return (await import('../report/explanation.js')).formatExplanation({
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
  addModelFlags(
    program.command('explain').description('show the populations, folding and coupling of a file'),
  )
    .optionsGroup('What to print instead:')
    .addOption(new Option('--wgsl', 'the kernels of the gpu backend').conflicts(['wat', 'dot']))
    .addOption(new Option('--wat', 'the kernels of the cpu backend').conflicts('dot'))
    .option('--dot', 'the graph of variables and programs, for Graphviz')
    .action(explain);
}
