// A partition of which some populations are compiled and the others are run from tables.
import type { FloatArray } from '../../kernel/precision.js';
import { blockCountIn, type BlockRange } from './blocks.js';
import type { Launch, Partition, PartitionSetup } from './engine.js';

type Open = (setup: PartitionSetup) => Promise<Partition>;

const NO_BLOCKS: BlockRange = { first: 0, end: 0 };

/** Each of the two is opened only if it has blocks to hold. */
export async function openMixed(
  setup: PartitionSetup,
  isTabled: readonly boolean[],
  openCompiled: Open,
  openTabled: Open,
): Promise<Partition> {
  const [forCompiled, forTabled] = [false, true].map((kind) => ({
    ...setup,
    ranges: setup.ranges.map((range, population) => (isTabled[population] === kind ? range : NO_BLOCKS)),
  }));
  if (blockCountIn(forTabled.ranges) === 0) return openCompiled(forCompiled);
  if (blockCountIn(forCompiled.ranges) === 0) return openTabled(forTabled);

  const compiled = await openCompiled(forCompiled);
  const tabled = await openTabled(forTabled).catch((error: unknown) => {
    compiled.close();
    throw error;
  });
  const holderOf = (population: number): Partition => (isTabled[population] ? tabled : compiled);
  return {
    device: `${compiled.device}; ${tabled.device}`,
    async run(launches, given) {
      const results = new Map<Launch, FloatArray>();
      for (const holder of [compiled, tabled]) {
        const own = launches.filter(({ population }) => holderOf(population) === holder);
        (await holder.run(own, given)).forEach((values, rank) => results.set(own[rank], values));
      }
      return launches.flatMap((launch) => results.get(launch) ?? []);
    },
    summarize: (population, ...rest) => holderOf(population).summarize(population, ...rest),
    read: (population, ...rest) => holderOf(population).read(population, ...rest),
    write: (population, ...rest) => holderOf(population).write(population, ...rest),
    close: () => [compiled, tabled].forEach((holder) => holder.close()),
  };
}
