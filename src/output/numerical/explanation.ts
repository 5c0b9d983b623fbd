// What the compiler made of a file, for a person.
import { describeAuto } from '../../../coordinator/auto.js';
import { demandsOf } from '../../../coordinator/numerical/demands.js';
import { mostStepsPerRound } from '../../../coordinator/numerical/pacer.js';
import { splitByWeight } from '../../../coordinator/numerical/split.js';
import { listOf } from '../../base/suggest.js';
import { sum } from '../../base/sum.js';
import { counted, formatBytes, formatCount, formatTable, printable } from '../../base/words.js';
import type { SwarmJob } from '../../formats/numerical/load.js';
import { realBytesOf } from '../../kernel/precision.js';
import type { Downward, Upward } from '../../numerical/compiler/exchange.js';
import type { Folding } from '../../numerical/compiler/folding/fold.js';
import {
  realsPerReplica,
  type AgentPlan,
  type Plan,
  type PopulationPlan,
} from '../../numerical/compiler/plan.js';
import { kernelSizeOf, runsFromTables } from '../../numerical/engines/tables/needed.js';
import { columnName, formatExpression } from '../../numerical/model/spelling.js';
import type { Swarm } from '../../numerical/model/swarm.js';
import { sensingBackendOf } from '../../numerical/neighbours/backend.js';
import { hasSensing } from '../../numerical/neighbours/plan.js';
import { tallyOffsetsOf } from '../../numerical/roaming/tally.js';
import { neighbourLines } from './neighbour-lines.js';

function howItRuns(population: PopulationPlan, plan: AgentPlan): string {
  if (population.sensing)
    return { reference: 'interpreted', cpu: 'compiled; on the CPU only', gpu: 'compiled' }[
      sensingBackendOf(plan, 'gpu').backend
    ];
  if (runsFromTables(population, 'cpu')) return 'from tables';
  return runsFromTables(population, 'gpu') ? 'compiled; from tables on a GPU' : 'compiled';
}

function populationLines({ skin, populations }: Swarm, { agents }: Plan): string[] {
  const realBytes = realBytesOf(agents.precision);
  const rows = populations.map(({ name, count, variables, parameters, programs }, index) => {
    const plan = agents.populations[index];
    const counts = [
      count,
      variables.length,
      parameters.length,
      programs.length,
      kernelSizeOf(plan),
      realsPerReplica(plan) * realBytes,
    ];
    return [name, ...counts.map(formatCount), howItRuns(plan, agents)];
  });
  const header = [
    'population',
    'replicas',
    'variables',
    'own numbers',
    'programs',
    'instructions',
    'bytes a replica',
    'runs',
  ];
  const bytes = realBytes * sum(agents.populations.map((each) => each.count * realsPerReplica(each)));
  return [
    ...(rows.length > 0 ? formatTable([header, ...rows]) : []),
    `  The replicas take ${formatBytes(bytes)} in ${agents.precision}.`,
    `  The skin has ${counted(skin.variables.length, 'variable')} and ${counted(skin.programs.length, 'program')}.`,
  ];
}

function foldingLines({ populations }: Swarm, folding: Folding | undefined): string[] {
  if (!folding) return ['  A replicated model is not folded: its populations are as they were asked for.'];
  const { folded, unfolded } = folding;
  if (folded.length + unfolded.length === 0) return ['  The outermost membrane has no children to fold.'];
  return [
    ...folded.map((replicas, index) => {
      const names = listOf(replicas.map((children) => children.join(' with ')));
      return `  Folded into the ${counted(replicas.length, 'replica')} of ${populations[index].name}: ${names}.`;
    }),
    ...unfolded.flatMap(({ children, why }) => [`  Not folded: ${listOf(children)}.`, `    Why: ${why}.`]),
  ];
}

const valueBytes = (count: number): string => formatBytes(count * Float64Array.BYTES_PER_ELEMENT);

/** A roaming population's outputs go up as tallies, one set from each agent. */
function bytesUp({ populations }: AgentPlan, up: readonly Upward[]): string {
  const partial = (count: number): string =>
    `${valueBytes(count)} up for each of the few partial sums that it sends`;
  if (!populations.some(({ roaming }) => roaming)) return partial(up.length);
  const ofFixed = sum(populations.map(({ roaming, step }) => (roaming ? 0 : step.outputs.length)));
  const tallied = populations.flatMap(({ roaming, step }) => (roaming ? step.outputs : []));
  const tallies = `${valueBytes(tallyOffsetsOf(tallied)[tallied.length])} up as exact tallies`;
  return ofFixed > 0 ? `${tallies}, with ${partial(ofFixed)}` : tallies;
}

function couplingLines(
  swarm: Swarm,
  { exchange: { down, up }, skin, agents }: Plan,
  mostSteps: number,
): string[] {
  const downward = (item: Downward): string =>
    item.kind === 'variable'
      ? columnName(swarm.skin, item.index)
      : item.kind === 'living'
        ? `count(${swarm.populations[item.population].name})`
        : item.kind === 'share'
          ? `a share for ${columnName(swarm.populations[item.population], item.index)}`
          : 'the sum from which std measures';
  function upward(item: Upward, slot: number): string {
    const { name } = swarm.populations[item.population];
    switch (item.kind) {
      case 'shares':
        return `the shares of ${name} for ${columnName(swarm.skin, item.skinIndex)}`;
      case 'mark':
        return skin.lostMarkSlots.includes(slot)
          ? `whether any of ${name} has died with a NaN`
          : 'the mark of NaN';
      case 'astray':
        return `whether each position of ${name} is finite`;
      case 'aggregate':
        return skin.countSlots.includes(slot) ? `count(${name})` : formatExpression(item, swarm, swarm.skin);
    }
  }
  const waiting = [
    ...(down.length > 0 ? ['what goes down'] : []),
    ...(swarm.stop ? ['the end of the run'] : []),
  ];
  const rounds = skin.hasLookahead
    ? `up to ${formatCount(mostSteps)}, since the skin can run ahead of the replicas`
    : `1, since ${waiting.join(' or ')} depends on what comes up`;
  return [
    `  Down from the skin: ${listOf([...new Set(down.map(downward))]) || 'nothing'}.`,
    `  Up to the skin: ${listOf(up.map(upward)) || 'nothing'}.`,
    `  Steps a round: ${rounds}.`,
    `  Bytes a step: ${valueBytes(down.length)} down to each agent, and ${bytesUp(agents, up)}.`,
  ];
}

export async function formatExplanation({ swarm, folding, steps }: SwarmJob, plan: Plan): Promise<string> {
  const split = splitByWeight(plan.agents.populations, [1]);
  const auto =
    steps === undefined
      ? 'What auto picks depends on the number of steps: pass --steps.'
      : await describeAuto(demandsOf(swarm, plan, steps));
  const sections = [
    ['Populations', ...populationLines(swarm, plan)],
    ['Folding', ...foldingLines(swarm, folding)],
    [
      'Coupling',
      ...couplingLines(swarm, plan, mostStepsPerRound(plan, split, swarm.record?.every ?? Infinity)),
    ],
    ...(hasSensing(plan.agents) ? [['Neighbours', ...neighbourLines(swarm, plan)]] : []),
    ['Backend', `  ${auto}`],
  ];
  return `${sections.map((lines) => lines.map(printable).join('\n')).join('\n\n')}\n`;
}
