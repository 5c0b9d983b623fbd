// Opens a flat partition on the CPU's or the GPU's machine.
import { RuleBook } from '../../model/rule-book.js';
import type { ActivePartition, ActiveSetup } from '../engine.js';
import { demandSizeFor } from './contest.js';
import { FlatPartition } from './flat-engine.js';
import type { Machine } from './machine.js';
import { ruleTableOf, tallyStarts, type RuleTable } from './rule-table.js';

export async function openFlat<Memory>(
  setup: ActiveSetup,
  openMachine: (table: RuleTable, tallySize: number) => Promise<Machine<Memory>>,
): Promise<ActivePartition> {
  const book = new RuleBook(setup.rules);
  const table = ruleTableOf(setup, book);
  const stepTallySize = tallyStarts(table).charges + 9 * setup.labelCount;
  const machine = await openMachine(table, Math.max(stepTallySize, demandSizeFor(table.ruleCount)));
  return new FlatPartition(machine, book, table, stepTallySize);
}
