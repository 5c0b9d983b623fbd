// A backend trusts its plan, so a skin or a chunk that would reach outside its memory stops here.
import { checkKernel } from '../../kernel/kernel.js';
import type { BatchPlan, Chunk } from './messages.js';

/** Of the values that come up from a step, and of those that are observed. */
export const slotCountsOf = ({ skin }: BatchPlan): [stepped: number, observed: number] => [
  skin.stepSlots.flat().length,
  skin.observeSlots.flat().length,
];

export function checkSkin(plan: BatchPlan): void {
  const [{ agents, skin, exchange, valueCount, keyCount, series, presets }, [stepped, observed]] = [
    plan,
    slotCountsOf(plan),
  ];
  const givenCounts = { initialize: 0, begin: stepped, end: stepped, record: observed };
  for (const name of ['initialize', 'begin', 'end', 'record'] as const)
    checkKernel(skin[name], skin.columnCount + valueCount + keyCount, givenCounts[name]);
  const isSound =
    [exchange.down.length, skin.begin.outputs.length].every((count) => count === agents.givenCount) &&
    skin.record.outputs.length > 0 &&
    series.every(
      ({ firstColumn, columnCount, values }) =>
        firstColumn + columnCount <= skin.columnCount && values.length > 0,
    ) &&
    agents.populations.every(
      ({ step, observe, count, columnCount }, population) =>
        skin.stepSlots[population].length === step.outputs.length &&
        skin.observeSlots[population].length === observe.outputs.length &&
        presets[population].values.length === count * presets[population].columns.length &&
        presets[population].columns.every((column) => column < columnCount),
    );
  if (!isSound) throw new Error('the plan of a batch is malformed');
}

/** `candidateCount` is of the agent's own. */
export function checkChunk({ valueCount, keyCount }: BatchPlan, chunk: Chunk, candidateCount: number): void {
  const { settings, firstCandidate, settingCount, keys, seedCount, runs } = chunk;
  const isSound =
    (settings
      ? settings.length === settingCount * valueCount
      : firstCandidate + settingCount <= candidateCount) &&
    keys.length === seedCount * keyCount &&
    !runs?.some((run) => run >= settingCount * seedCount);
  if (!isSound) throw new Error('a chunk of runs is malformed');
}
