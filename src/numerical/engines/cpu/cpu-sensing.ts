// Sensing on the `cpu` backend. A kernel sees one memory, so each section has its own, with its blocks, links and planes.
import { checkHostMemory, threadsFor } from '../../../base/host/host.js';
import { programPath } from '../../../base/package.js';
import { sum } from '../../../base/sum.js';
import { Team } from '../../../devices/threads/team.js';
import { assemble } from '../../../devices/wasm/assemble.js';
import { allocate, LARGEST_MEMORY_BYTES } from '../../../devices/wasm/memory.js';
import { FLOAT_ARRAYS, realBytesOf, type FloatArray } from '../../../kernel/precision.js';
import type { AgentPlan } from '../../compiler/plan.js';
import {
  gatherPlanes,
  otherSide,
  pack,
  resultOffsetsOf,
  unpack,
  type Copies,
  type SensingEngine,
} from '../../neighbours/engine.js';
import { frameOf, sectionsOf, writeLinks, type Section } from '../../neighbours/sections.js';
import { spansOf } from '../../neighbours/spans.js';
import { roamersOf } from '../../roaming/plan.js';
import { blockCountIn, blockCountOf, sizeOf } from '../blocks.js';
import { stateBytes, type PartitionSetup } from '../engine.js';
import { hostForces } from '../host-forces.js';
import { CpuCrowds } from './cpu-crowds.js';
import { partitionOf } from './cpu-engine.js';
import { headerBytesOf, WORD_BYTES } from './crowd-arena.js';
import { aligned, blockBytesOf, scratchesOf, type SectionLayout, type Stretch } from './memories.js';
import { pieceCountOf, sweepWork, type SpanOrder, type SweepSetup } from './sweep-work.js';
import { renderWat } from './wat-module.js';

const PAGE_BYTES = 4096;
/** A piece is long enough to repay handing it out, and short enough that each thread gets several. */
const MOST_PIECE_BLOCKS = 32;
const PIECES_FOR_A_THREAD = 8;

/** `start` is where a memory's own contents begin. */
function layOutSection(
  plan: AgentPlan,
  section: Section,
  start: number,
  memory = 0,
): SectionLayout & { stretches: Stretch[] } {
  const realBytes = realBytesOf(plan.precision);
  let next = start;
  const take = (bytes: number): number => (next += aligned(bytes)) - aligned(bytes);
  const frames = plan.populations.map((_, population) =>
    take(frameOf(plan, section, population).length * WORD_BYTES),
  );
  const stretches = section.ranges.map((range, population) => {
    const blockBytes = blockBytesOf(plan, population);
    return { ...range, population, memory, blockBytes, address: take(sizeOf(range) * blockBytes) };
  });
  const [links, values] = [take(section.linkWords * WORD_BYTES), take(section.linkValues * realBytes)];
  // A processor takes a load to depend on a recent store that has the same place in its page, so the sides lie half a page apart.
  const sideBytes = (Math.ceil((section.planeLength * realBytes) / PAGE_BYTES) + 0.5) * PAGE_BYTES;
  return {
    frames,
    stretches,
    links,
    values,
    windows: section.windows,
    sides: [take(sideBytes), take(sideBytes)],
    bytes: next,
  };
}

export async function openCpuSensing(
  given: PartitionSetup,
  memoryBytes = LARGEST_MEMORY_BYTES,
): Promise<SensingEngine> {
  checkHostMemory(given, stateBytes(given));
  const [{ plan, ranges }, Reals] = [given, FLOAT_ARRAYS[given.plan.precision]];
  const roamers = given.bands ? roamersOf(plan) : [];
  const rowBlocks = roamers.map((population) =>
    blockCountOf(plan.populations[population].roaming?.idCount ?? 0),
  );
  const threads = threadsFor(given, blockCountIn(ranges) + sum(rowBlocks));
  const { text, constantBytes } = renderWat(
    plan,
    [...ranges.keys()].filter((index) => sizeOf(ranges[index]) > 0 || roamers.includes(index)),
  );
  const { scratches, start } = scratchesOf(plan, { constantBytes, threads });
  const sections = sectionsOf(given, {
    bytesOf: (section) => layOutSection(plan, section, start).bytes,
    mostBytes: memoryBytes,
    holder: 'a WebAssembly memory',
  });
  const layouts = sections.map((section, memory) => layOutSection(plan, section, start, memory));
  checkHostMemory(given, sum(layouts.map(({ bytes }) => bytes)));

  const memories = layouts.map(({ bytes, frames, links, values }, rank) => {
    const [memory, section] = [
      given.bands ? allocate(bytes + headerBytesOf(plan), memoryBytes) : allocate(bytes),
      sections[rank],
    ];
    frames.forEach((frame, population) =>
      new Uint32Array(memory.buffer, frame).set(frameOf(plan, section, population)),
    );
    writeLinks(section, new Uint32Array(memory.buffer, links), new Reals(memory.buffer, values));
    return memory;
  });
  const sides: FloatArray[][] = [0, 1].map((side) =>
    layouts.map(
      (layout, rank) => new Reals(memories[rank].buffer, layout.sides[side], sections[rank].planeLength),
    ),
  );
  const layout = { memories, scratches, stretches: layouts.flatMap(({ stretches }) => stretches) };
  const setup: SweepSetup = {
    plan,
    ranges,
    layout,
    sections: layouts,
    hasCrowds: !!given.bands,
    module: await assemble(text),
  };
  const team = await Team.start(sweepWork(setup, 0), threads, programPath('sweep-thread'), setup);

  // A block that loops over all replicas, or searches, takes long enough by itself.
  const mostPieceBlocks = plan.populations.some(
    ({ sensing }) => sensing?.everyone.length || sensing?.searches.length,
  )
    ? 1
    : MOST_PIECE_BLOCKS;
  function workOn(order: Omit<SpanOrder, 'pieceBlocks'>): Promise<void> {
    const pieceBlocks = Math.min(
      mostPieceBlocks,
      Math.ceil(blockCountIn(order.spans) / threads / PIECES_FOR_A_THREAD),
    );
    return team.run(
      { ...order, pieceBlocks },
      sum(order.spans.map((span) => pieceCountOf(span, pieceBlocks))),
    );
  }
  let routes: Record<'outgoing' | 'incoming', Copies> = { outgoing: [], incoming: [] };
  return {
    ...partitionOf(setup, team),
    ...hostForces('cpu', given),
    sections,
    crowds:
      given.bands &&
      new CpuCrowds(
        given,
        { memory: memories[0], header: layouts[0].bytes, mostBytes: memoryBytes, threads },
        team,
      ),
    copy: (task, side) => workOn({ spans: spansOf(sections), side, task }),
    route: (outgoing, incoming) => Promise.resolve(void (routes = { outgoing, incoming })),
    pack: (side, length) => Promise.resolve(pack(sides[side], routes.outgoing, new Reals(length))),
    gatherPlanes: (side, parts) => Promise.resolve(gatherPlanes(sides[side], parts)),
    async sweep({ spans, side: first, firstStep, steps, given: values, halo }) {
      if (halo) unpack(sides[first], routes.incoming, halo);
      const results = team.prepare(values, steps * resultOffsetsOf(plan, spans)[spans.length]);
      for (let turn = 0, side = first; turn < steps; turn++, side = otherSide(side))
        await workOn({ spans, side, task: { step: firstStep + turn, turn } });
      return results;
    },
  };
}
