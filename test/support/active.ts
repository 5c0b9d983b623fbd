// Runs of active membranes that keep every configuration.
import { loadJob, runActive } from '../../bench/runs.js';
import { openCpuMembranes } from '../../src/active/engines/cpu/machine.js';
import { openGpuMembranes } from '../../src/active/engines/gpu/machine.js';
import { ACTIVE_ENGINES } from '../../src/active/engines/open.js';
import { membranesOf } from '../../src/active/model/pieces.js';
import { CHARGE_SIGNS } from '../../src/active/model/system.js';
import { startInProcessAgents } from '../../src/run/in-process-agents.js';
import { agentWith, write } from './run.js';

export const pli = (body) => write({ 'm.pli': `@model<membrane_division>\ndef main() {\n${body}\n}\n` });

/** Cells compete for the skin's food. One that gets some divides, and one that has gone hungry for long dissolves. */
export const foraging = () =>
  pli(`@mu = [ [age{0}]'cell [age{0}]'cell ]'skin; @ms(skin) = sun, food*12;
    [sun --> sun, food*3]'skin;
    food []'cell --> +[meal];
    +[meal]'cell --> [fed] [fed];
    [age{k} --> age{k+1}]'cell : 0 <= k <= 3;
    +[age{k} --> age{0}]'cell : 0 <= k <= 4;
    [age{4}]'cell --> remains;
    [remains]'skin --> []remains;`);

export const loadActive = (path, overrides = {}) => loadJob(path, overrides, () => undefined);

/** So small that a few hundred membranes fill many chunks, and a contest takes every path. */
const TINY = { chunkWords: 1024, batchWords: 2048, fewMembranes: 3 };

export const tinyAgents = (count = 1, mostBytes = undefined) =>
  startInProcessAgents(
    Array.from({ length: count }, () => {
      const openActive = {
        ...ACTIVE_ENGINES,
        cpu: (setup) => openCpuMembranes(setup, TINY, mostBytes),
        gpu: (setup, timer) => openGpuMembranes(setup, timer, TINY),
      };
      return agentWith({ active: openActive });
    }),
  );

const multisetText = (objects, names) =>
  [...objects]
    .map(([object, count]) => names.objects[object] + (count > 1 ? `*${count}` : ''))
    .sort()
    .join(' ');

const membraneText = ({ label, charge, objects, children }, names) =>
  `${CHARGE_SIGNS[charge]}[${[multisetText(objects, names), ...children.map((child) => membraneText(child, names))].filter(Boolean).join(' ')}]${names.labels[label]}`;

/** As in `[a*2 +[b]2]1 c`, where c is in the environment. */
export const configurationText = (skin, environment, names) =>
  `${membraneText(skin, names)} ${multisetText(environment, names)}`.trim();

/** The result, with the configuration and the split after every step. */
export async function history(job, options = {}) {
  const [configurations, splits, notices] = [[], [], []];
  const result = await runActive(job, {
    backend: 'reference',
    digest: true,
    onNotice: (message) => notices.push(message),
    async watch({ done, skin, bulk, children: { counts } }) {
      const children = [];
      for await (const piece of bulk.pieces()) children.push(...membranesOf(piece));
      configurations[done] = configurationText({ ...skin.membrane, children }, skin.environment, job.system);
      splits[done] = [...counts];
    },
    ...options,
  });
  return { ...result, configurations, splits, notices };
}
