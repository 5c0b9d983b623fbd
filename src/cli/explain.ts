// `vesicle explain`: what a run would be made of, without running it.
import { Option, type Command } from 'commander';
import { overridesOfFlags } from '../formats/overrides.js';
import type { Listing } from '../library/family.js';
import { loadSystem } from '../library/load-system.js';
import { addModelFlags, type ModelFlags } from './model-flags.js';
import { withWarnings } from './warnings.js';

const LISTINGS: readonly Listing[] = ['wgsl', 'wat', 'dot', 'rules'];

async function explain(file: string, flags: ModelFlags & Partial<Record<Listing, boolean>>): Promise<void> {
  const system = await withWarnings((warn) => loadSystem(file, overridesOfFlags(flags), warn));
  process.stdout.write(
    await system.explain(
      flags.precision,
      LISTINGS.find((listing) => flags[listing]),
    ),
  );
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
