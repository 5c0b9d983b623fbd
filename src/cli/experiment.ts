// `vesicle sweep` and `vesicle evolve`
import { Option, type Command } from 'commander';
import { EXPERIMENT_LIMITS, METHODS, type ExperimentFlags } from '../formats/experiment.js';
import { overridesOfFlags } from '../formats/overrides.js';
import { addModelFlags, repeatable, wholeFlag, type ModelFlags } from './model-flags.js';
import { addAgentFlags, type RunFlags } from './run-flags.js';

type Flags = ModelFlags & RunFlags & Partial<ExperimentFlags>;

function addExperiment(
  program: Command,
  command: ExperimentFlags['command'],
  description: string,
  values: string,
): Command {
  return addModelFlags(program.command(command).description(description))
    .optionsGroup('What to vary:')
    .option(
      '--vary <name=values>',
      `any name that --set takes, with ${values} or a list such as 16,32 (repeatable)`,
      repeatable,
    )
    .option(
      '--seeds <n>',
      'repeat each setting with n seeds (default: 1)',
      wholeFlag('--seeds', 'the number of seeds', 1, EXPERIMENT_LIMITS.runs),
    )
    .action(async (path: string, flags: Flags) => {
      const { vary = [], seeds = 1, minimize, maximize, method, population, generations } = flags;
      const { executeExperiment } = await import('./execute-experiment.js');
      await executeExperiment(
        { path, overrides: overridesOfFlags(flags) },
        { command, vary, seeds, minimize, maximize, method, population, generations },
        flags,
      );
    });
}

function addKeeping(command: Command, files: string): void {
  addAgentFlags(command)
    .optionsGroup('What to keep:')
    .option('--json', 'print the result as one JSON object')
    .option('--out <dir>', `write ${files} and report.html`)
    .option('--overwrite', 'replace other results in the folder of --out')
    .option('--checkpoint <dir>', 'keep each run that has ended there, for "vesicle resume"');
}

export function addExperimentCommands(program: Command): void {
  addKeeping(
    addExperiment(
      program,
      'sweep',
      'run every combination of some values, with many seeds',
      'LOW:HIGH:POINTS',
    ),
    'runs.csv, summary.csv',
  );
  const evolve = addExperiment(
    program,
    'evolve',
    'search for the setting with the best mean of a recorded value',
    'LOW:HIGH, LOW:HIGH:POINTS',
  )
    .optionsGroup('How to search:')
    .option('--minimize <name>', 'the recorded value to make least')
    .option('--maximize <name>', 'or the one to make greatest')
    .addOption(
      new Option('--method <method>', '(default: cma-es where all names have ranges)').choices(METHODS),
    )
    .option(
      '--population <n>',
      'the candidates of a generation (default: 4 + 3 ln(names) for cma-es, 100 for genetic)',
      wholeFlag('--population', 'the number of candidates', 4, EXPERIMENT_LIMITS.settings),
    )
    .option(
      '--generations <n>',
      '(default: 100)',
      wholeFlag('--generations', 'the number of generations', 1, EXPERIMENT_LIMITS.generations),
    );
  addKeeping(evolve, 'generations.csv, best.json');
}
