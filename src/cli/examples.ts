// `vesicle examples`
import type { Command } from 'commander';
import { counted, printable, shellWord } from '../base/words.js';
import { showNotice } from './warnings.js';

async function examples(folder: string): Promise<void> {
  const { copyExamples } = await import('../output/example-files.js');
  const { copied, kept } = copyExamples(folder);
  for (const path of kept) showNotice(`${path} exists already, and is left as it is`);
  const [where, enter] = folder === '.' ? ['this folder', ''] : [folder, `cd ${shellWord(folder)} && `];
  const lines = [
    `Copied ${counted(copied.length, 'file')} into ${where}.`,
    `To try one: ${enter}vesicle run examples/two-membranes.xml`,
  ];
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));
}

export function addExamplesCommand(program: Command): void {
  program
    .command('examples')
    .description('copy the examples and cluster.yaml into a folder, and replace no file')
    .argument('[dir]', 'the folder, which is made if need be', '.')
    .action(examples);
}
