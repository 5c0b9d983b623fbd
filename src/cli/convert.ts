// `vesicle convert`
import type { Command } from 'commander';
import { counted, printable } from '../base/words.js';
import { asSwarmJob, loadJob } from '../formats/numerical/load.js';
import { addModelFlags, type ModelFlags } from './model-flags.js';
import { withWarnings } from './warnings.js';

async function convert(file: string, target: string, flags: ModelFlags): Promise<void> {
  const { convertJob } = await import('../numerical/convert/convert.js');
  // None of its warnings may be left out, since each is something that the new file lacks.
  const { membranes, variables, programs } = await withWarnings(
    async (warn) =>
      convertJob(
        asSwarmJob(await withWarnings((early) => loadJob(file, { ...flags, fold: false }, early)), 'convert'),
        target,
        warn,
      ),
    Infinity,
  );
  const sizes = [
    counted(membranes, 'membrane'),
    counted(variables, 'variable'),
    counted(programs, 'program'),
  ];
  process.stdout.write(`${printable(target)}: ${sizes.join(', ')}\n`);
}

export function addConvertCommand(program: Command): void {
  const command = program
    .command('convert')
    .description('write a model or a swarm as one file for SimP or for PeP');
  addModelFlags(command, { isForStepping: false })
    .argument('<out>', 'the file to write (.xml or .pep)')
    .action(convert);
}
