// `npm run bench [-- SECTION ... FILE.pli ...]`
import { availableParallelism, cpus } from 'node:os';
import { findGpu } from '../src/devices/gpu/registry.js';
import { activeMembranes } from './active.js';
import { autoChoice } from './auto.js';
import { browserPath } from './browser.js';
import { balance, checkpointCost, manyAgents } from './cluster.js';
import { spaceOnCpu } from './cpu-space.js';
import { cpuScaling, cpuSpeed } from './cpu-speed.js';
import { csvTables } from './csv-tables.js';
import { cmaEs, experimentsOnGpu, sweepOnCpu } from './experiments.js';
import { againstRebound, forcesOnCpu, forcesOnGpu } from './forces.js';
import { gpuAccuracy } from './gpu-accuracy.js';
import { spaceOnGpu } from './gpu-space.js';
import { gpuSpeed } from './gpu-speed.js';
import { gridsOnCpu, gridsOnGpu } from './grids.js';
import { links } from './links.js';
import { flatFiles, startUp, tables } from './plain-models.js';
import { costModel, timers, wire } from './profile.js';
import { playing, viewCost } from './views.js';

const { device } = await findGpu();

const hasGpu = device !== undefined && !device.isSoftware;

const words = process.argv.slice(2);
const files = words.filter((word) => word.endsWith('.pli'));

const SECTIONS: readonly { name: string; run: (hasGpu: boolean) => unknown; lacks?: string }[] = [
  { name: 'gpu-speed', run: gpuSpeed, lacks: hasGpu ? undefined : 'a hardware GPU' },
  { name: 'gpu-accuracy', run: gpuAccuracy, lacks: device ? undefined : 'a GPU adapter' },
  { name: 'cpu-speed', run: cpuSpeed },
  { name: 'cpu-scaling', run: cpuScaling },
  { name: 'gpu-grids', run: gridsOnGpu, lacks: hasGpu ? undefined : 'a hardware GPU' },
  { name: 'cpu-grids', run: gridsOnCpu },
  { name: 'gpu-space', run: () => spaceOnGpu(), lacks: hasGpu ? undefined : 'a hardware GPU' },
  { name: 'cpu-space', run: () => spaceOnCpu() },
  { name: 'gpu-forces', run: () => forcesOnGpu(), lacks: hasGpu ? undefined : 'a hardware GPU' },
  { name: 'cpu-forces', run: () => forcesOnCpu() },
  { name: 'rebound', run: () => againstRebound() },
  { name: 'view-cost', run: () => viewCost(), lacks: hasGpu ? undefined : 'a hardware GPU' },
  { name: 'player', run: playing, lacks: browserPath ? undefined : 'Chromium' },
  { name: 'gpu-experiments', run: () => experimentsOnGpu(), lacks: hasGpu ? undefined : 'a hardware GPU' },
  { name: 'cpu-experiments', run: () => sweepOnCpu() },
  { name: 'cma-es', run: () => cmaEs() },
  { name: 'links', run: links },
  { name: 'active', run: () => activeMembranes(hasGpu, files) },
  { name: 'flat-files', run: flatFiles },
  { name: 'tables', run: tables },
  { name: 'csv', run: csvTables },
  { name: 'start-up', run: startUp },
  { name: 'auto', run: autoChoice },
  { name: 'balance', run: balance, lacks: availableParallelism() >= 4 ? undefined : 'four cores' },
  { name: 'many-agents', run: manyAgents },
  { name: 'checkpoints', run: checkpointCost },
  { name: 'timers', run: timers },
  { name: 'wire', run: wire },
  {
    name: 'cost-model',
    run: costModel,
    lacks: availableParallelism() > 8 ? undefined : 'more than eight cores',
  },
];

const wanted = words.map((word) => (files.includes(word) ? 'active' : word));
const unknown = wanted.find((word) => !SECTIONS.some(({ name }) => name === word));
if (unknown) {
  console.error(
    `There is no section "${unknown}". The sections: ${SECTIONS.map(({ name }) => name).join(', ')}.`,
  );
  process.exit(2);
}

console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node.js ${process.versions.node}`);
console.log(`${device?.description ?? 'no GPU'}\n`);
for (const { name, run, lacks } of SECTIONS) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  if (lacks) console.log(`${name} is left out: it needs ${lacks}.\n`);
  else await run(hasGpu);
}
