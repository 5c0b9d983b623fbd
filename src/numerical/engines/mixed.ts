// A partition of which some populations are held apart from the others: those that run from tables, or that sense.
import type { FloatArray } from '../../kernel/precision.js';
import { blockCountIn, type BlockRange } from './blocks.js';
import type { Launch, Partition, PartitionSetup } from './engine.js';

type Open = (setup: PartitionSetup) => Promise<Partition>;

const NO_BLOCKS: BlockRange = { first: 0, end: 0 };

/** Each of the two is opened only if it has replicas to hold. Those that roam go with the ones apart. */
export async function openMixed(
  setup: PartitionSetup,
  isApart: readonly boolean[],
  openUsual: Open,
  openApart: Open,
): Promise<Partition> {
  const [forUsual, forApart] = [false, true].map((kind) => ({
    ...setup,
    ranges: setup.ranges.map((range, population) => (isApart[population] === kind ? range : NO_BLOCKS)),
  }));
  if (blockCountIn(forApart.ranges) === 0 && !setup.bands) return openUsual(forUsual);
  if (blockCountIn(forUsual.ranges) === 0) return openApart(forApart);

  const usual = await openUsual(forUsual);
  const apart = await openApart(forApart).catch((error: unknown) => {
    usual.close();
    throw error;
  });
  const holderOf = (population: number): Partition => (isApart[population] ? apart : usual);
  return {
    device: [...new Set([usual.device, apart.device])].join('; '),
    async run(launches, given) {
      const results = new Map<Launch, FloatArray>();
      for (const holder of [usual, apart]) {
        const own = launches.filter(({ population }) => holderOf(population) === holder);
        (await holder.run(own, given)).forEach((values, rank) => results.set(own[rank], values));
      }
      return launches.flatMap((launch) => results.get(launch) ?? []);
    },
    summarize: (population, ...rest) => holderOf(population).summarize(population, ...rest),
    read: (population, ...rest) => holderOf(population).read(population, ...rest),
    gather: (population, ...rest) => holderOf(population).gather(population, ...rest),
    write: (population, ...rest) => holderOf(population).write(population, ...rest),
    close: () => [usual, apart].forEach((holder) => holder.close()),
  };
}
